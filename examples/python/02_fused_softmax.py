"""Softmax in one pass over memory: reductions, padding, and arrays with strides."""

import torch

import tilewright as tw


# A Tensor brings its shape and strides along, so a slice or a transpose needs no copy.
@tw.jit
def softmax_rows(
    x: tw.Tensor, out: tw.Tensor, rows: tw.ConstExpr[int], width: tw.ConstExpr[int]
) -> None:
    for row in tw.range(tw.block_idx() * rows, x.shape[0], tw.block_num() * rows, unroll_factor=2):
        # Lanes past the end of a row take the pad value, and exp(-inf) adds nothing to the sum.
        tile = tw.copy_in(x, [row, 0], [rows, width], pad_value=float("-inf"))
        powers = tw.exp(tile - tile.max(1, keep_dims=True))
        tw.copy_out(powers / powers.sum(1, keep_dims=True), out, [row, 0])


def softmax(x: torch.Tensor) -> torch.Tensor:
    out = torch.empty_like(x)
    # Rounding the width up lets similar shapes share a compiled kernel.
    width = 64 * tw.ceildiv(x.shape[1], 64)
    # None launches a block for each core.
    softmax_rows[None](x, out, max(4096 // width, 1), width)
    return out


def main() -> None:
    x = 3 * torch.randn(250, 200)
    for view in (x, x[::2, 7:105], x.T):
        torch.testing.assert_close(softmax(view), view.double().softmax(1).float())
    print("softmax matches PyTorch")


if __name__ == "__main__":
    main()
