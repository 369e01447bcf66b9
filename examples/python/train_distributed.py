"""Trains a small model that uses the operator of the last tutorial, on several processes.

    torchrun --nproc-per-node 2 --master-addr 127.0.0.1 examples/python/train_distributed.py

Each rank compiles the kernels at its first step, or loads them if another was quicker: they share
one cache folder, and need no lock.
"""

import copy
import importlib
from collections.abc import Callable

import torch
import torch.distributed as dist
from torch import nn

add_relu_mul = importlib.import_module("06_pytorch_op").add_relu_mul

Activation = Callable[[torch.Tensor, torch.Tensor, float], torch.Tensor]


class Network(nn.Module):  # type: ignore[misc]
    def __init__(self, activation: Activation) -> None:
        super().__init__()
        self.left, self.right, self.head = nn.Linear(8, 64), nn.Linear(8, 64), nn.Linear(64, 1)
        self.activation = activation

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return self.head(self.activation(self.left(x), self.right(x), 0.5))


def train(model: nn.Module, x: torch.Tensor, steps: int = 50) -> list[float]:
    losses = []
    for _ in range(steps):
        model.zero_grad()
        loss = nn.functional.mse_loss(model(x), x.abs().mean(1, keepdim=True))
        loss.backward()
        with torch.no_grad():
            for parameter in model.parameters():
                parameter -= 0.1 * parameter.grad
        losses.append(loss.item())
    return losses


def main() -> None:
    dist.init_process_group("gloo")
    rank, ranks = dist.get_rank(), dist.get_world_size()
    torch.manual_seed(0)
    data = torch.randn(ranks, 128, 8)
    model = Network(add_relu_mul)
    plain = copy.deepcopy(model)
    plain.activation = lambda x, y, scale: torch.relu(x + y) * scale

    losses = train(nn.parallel.DistributedDataParallel(model), data[rank])

    # Plain PyTorch, in one process and on all the data, must end with the same weights.
    train(plain, data.flatten(0, 1))
    torch.testing.assert_close(model.state_dict(), plain.state_dict(), atol=1e-4, rtol=1e-4)
    print(f"rank {rank}: the loss fell from {losses[0]:.3f} to {losses[-1]:.3f}\n", end="")
    dist.destroy_process_group()


if __name__ == "__main__":
    main()
