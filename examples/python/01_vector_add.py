"""Vector add: the parts of every kernel, run on the model of an Ascend core."""

import torch

import tilewright as tw


# Every block runs this function. An array arrives as an address, and `size` as a run-time number.
# A ConstExpr is known when the kernel is compiled, as the shape of a tile must be.
@tw.jit
def add(
    x_ptr: tw.GlobalAddress,
    y_ptr: tw.GlobalAddress,
    out_ptr: tw.GlobalAddress,
    size: int,
    tile: tw.ConstExpr[int],
) -> None:
    x = tw.global_tensor(x_ptr, [size])
    y = tw.global_tensor(y_ptr, [size])
    out = tw.global_tensor(out_ptr, [size])
    # The blocks take turns at the tiles. With two buffers, one tile loads while another is added.
    for start in tw.range(tw.block_idx() * tile, size, tw.block_num() * tile, unroll_factor=2):
        total = tw.copy_in(x, [start], [tile]) + tw.copy_in(y, [start], [tile])
        # What lies past the end of `out` is not written, so any size works.
        tw.copy_out(total, out, [start])


def main() -> None:
    # Without this line, kernels run on the cpu at full speed.
    tw.set_platform(tw.Backend.Model, tw.Platform.Ascend950PR_9599)
    x, y = torch.randn(8192), torch.randn(8192)
    out = torch.empty_like(x)

    report = add[16](x, y, out, x.numel(), tile=128)

    torch.testing.assert_close(out, x + y)
    print(report.summary())


if __name__ == "__main__":
    main()
