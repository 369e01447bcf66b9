"""relu(x + y) * scale as a PyTorch operator, with a backward kernel, under torch.compile."""

import torch

import tilewright as tw
from tilewright.torch import custom_op

TILE = 2048


@tw.jit
def my_tile(pointer: tw.GlobalAddress, size: int) -> tw.LocalTensor:
    return tw.copy_in(tw.global_tensor(pointer, [size]), [tw.block_idx() * TILE], [TILE])


@tw.jit
def forward_kernel(
    x: tw.GlobalAddress, y: tw.GlobalAddress, out: tw.GlobalAddress, size: int, scale: float
) -> None:
    result = tw.relu(my_tile(x, size) + my_tile(y, size)) * scale
    tw.copy_out(result, tw.global_tensor(out, [size]), [tw.block_idx() * TILE])


@tw.jit
def backward_kernel(
    grad: tw.GlobalAddress,
    x: tw.GlobalAddress,
    y: tw.GlobalAddress,
    out: tw.GlobalAddress,
    size: int,
    scale: float,
) -> None:
    result = tw.where(my_tile(x, size) + my_tile(y, size) > 0, my_tile(grad, size) * scale, 0)
    tw.copy_out(result, tw.global_tensor(out, [size]), [tw.block_idx() * TILE])


# The function allocates the result and launches the kernel. PyTorch reads its annotations.
@custom_op("tutorial::add_relu_mul")
def add_relu_mul(x: torch.Tensor, y: torch.Tensor, scale: float) -> torch.Tensor:
    torch._check(x.shape == y.shape, lambda: "x and y must have one shape")
    out = x.new_empty(x.shape)
    forward_kernel[tw.ceildiv(x.numel(), TILE)](x, y, out, x.numel(), scale)
    return out


# This takes the result's gradient and the arguments, and returns a gradient for each tensor.
@add_relu_mul.backward
def add_relu_mul_backward(
    grad: torch.Tensor, x: torch.Tensor, y: torch.Tensor, scale: float
) -> tuple[torch.Tensor, torch.Tensor]:
    out = x.new_empty(x.shape)
    backward_kernel[tw.ceildiv(x.numel(), TILE)](grad, x, y, out, x.numel(), scale)
    return out, out.clone()


def main() -> None:
    x, y, grad = (torch.randn(50, 100, requires_grad=True) for _ in range(3))
    compiled = torch.compile(lambda x, y: add_relu_mul(x, y, 1.5), fullgraph=True)

    result, expected = compiled(x, y), torch.relu(x + y) * 1.5

    torch.testing.assert_close(result, expected)
    torch.testing.assert_close(
        torch.autograd.grad(result, (x, y), grad), torch.autograd.grad(expected, (x, y), grad)
    )
    print("the operator and its gradients match PyTorch")


if __name__ == "__main__":
    main()
