"""Matmul on the cube core, with the tile sizes chosen by trying them."""

import torch

import tilewright as tw


# The model picks by estimated cycles, and the cpu by the clock.
@tw.autotune({"tile": 64, "depth": 64}, {"tile": 128, "depth": 64}, {"tile": 128, "depth": 128})
@tw.jit
def matmul(
    a: tw.Tensor, b: tw.Tensor, c: tw.Tensor, tile: tw.ConstExpr[int], depth: tw.ConstExpr[int]
) -> None:
    across = tw.ceildiv(c.shape[1], tile)
    for index in tw.range(tw.block_idx(), tw.ceildiv(c.shape[0], tile) * across, tw.block_num()):
        row, column = index // across * tile, index % across * tile
        total = tw.zeros_acc([tile, tile], tw.float32)
        # Past the end of K both tiles hold zeros, which add nothing.
        for k in tw.range(0, a.shape[1], depth, unroll_factor=2):
            left = tw.copy_in(a, [row, k], [tile, depth])
            right = tw.copy_in(b, [k, column], [depth, tile])
            tw.matmul_acc(total, left, right)
        tw.copy_out(total, c, [row, column])


def main() -> None:
    a, b = torch.randn(250, 300).half(), torch.randn(300, 200).half()
    c = torch.empty(250, 200)

    matmul[4](a, b, c)

    torch.testing.assert_close(c.double(), a.double() @ b.double(), atol=1e-3, rtol=1e-4)
    print("matmul matches PyTorch, with", matmul.results[0].config)


if __name__ == "__main__":
    main()
