"""A linear layer in one kernel: the bias and the activation are applied before the store."""

from collections.abc import Callable

import torch

import tilewright as tw

TILE, DEPTH = 64, 64


@tw.jit
def gelu(x: tw.LocalTensor) -> tw.LocalTensor:
    return 0.5 * x * (1 + tw.erf(x * 0.5**0.5))


# A function is a constant like any other, and each one gets a kernel of its own.
@tw.jit
def linear(
    x: tw.Tensor,
    weight: tw.Tensor,
    bias: tw.Tensor,
    out: tw.Tensor,
    activation: tw.ConstExpr[Callable[[tw.LocalTensor], tw.LocalTensor]],
) -> None:
    across = tw.ceildiv(out.shape[1], TILE)
    row, column = tw.block_idx() // across * TILE, tw.block_idx() % across * TILE
    total = tw.zeros_acc([TILE, TILE], tw.float32, bias=tw.copy_in(bias, [column], [TILE]))
    for k in tw.range(0, x.shape[1], DEPTH, unroll_factor=2):
        left = tw.copy_in(x, [row, k], [TILE, DEPTH])
        tw.matmul_acc(total, left, tw.copy_in(weight, [column, k], [TILE, DEPTH]).T)
    # relu and the cast happen as the result leaves the cube core. For gelu, the compiler hands the
    # tile to a vector core.
    tw.copy_out(activation(total).to(out.dtype), out, [row, column])


def main() -> None:
    x, weight = torch.randn(100, 200).half(), (torch.randn(150, 200) / 14).half()
    bias = torch.randn(150)
    out = torch.empty(100, 150, dtype=torch.float16)
    blocks = tw.ceildiv(100, TILE) * tw.ceildiv(150, TILE)
    product = x.double() @ weight.double().T + bias

    for activation, reference in ((tw.relu, torch.relu), (gelu, torch.nn.functional.gelu)):
        linear[blocks](x, weight, bias, out, activation)
        torch.testing.assert_close(out, reference(product).half(), atol=1e-3, rtol=2e-3)
    print("the linear layer matches PyTorch")


if __name__ == "__main__":
    main()
