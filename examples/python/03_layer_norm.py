"""Layer norm over rows of any length: loops that carry tiles, a helper, and f16 summed in f32."""

import torch

import tilewright as tw

ROWS, COLUMNS = 8, 256


# A jit function that a kernel calls is inlined. `pad` fills the lanes past the end of a row.
@tw.jit
def load(x: tw.Tensor, row: int, column: int) -> tw.LocalTensor:
    return tw.copy_in(x, [row, column], [ROWS, COLUMNS], pad_value=0).to(tw.float32)


@tw.jit
def layer_norm(
    x: tw.Tensor, weight: tw.Tensor, bias: tw.Tensor, out: tw.Tensor, epsilon: float = 1e-5
) -> None:
    row, length = tw.block_idx() * ROWS, x.shape[1]

    total = tw.zeros([ROWS, 1], tw.float32)
    for column in tw.range(0, length, COLUMNS):
        total += load(x, row, column).sum(1, keep_dims=True)
    mean = total / length

    squares = tw.zeros([ROWS, 1], tw.float32)
    for column in tw.range(0, length, COLUMNS):
        # A pad lane would add the mean's square. These are 1 inside the row, and 0 past its end.
        inside = tw.where(tw.arange(COLUMNS) < length - column, 1.0, 0.0)
        centred = (load(x, row, column) - mean) * inside
        squares += (centred * centred).sum(1, keep_dims=True)
    scale = tw.rsqrt(squares / length + epsilon)

    for column in tw.range(0, length, COLUMNS, unroll_factor=2):
        normal = (load(x, row, column) - mean) * scale
        y = normal * tw.copy_in(weight, [column], [COLUMNS]) + tw.copy_in(bias, [column], [COLUMNS])
        tw.copy_out(y.to(out.dtype), out, [row, column])


def main() -> None:
    x = (torch.randn(60, 1000) + 5).half()
    weight, bias = torch.randn(2, 1000).half()
    out = torch.empty_like(x)

    layer_norm[tw.ceildiv(len(x), ROWS)](x, weight, bias, out)

    expected = torch.layer_norm(x.double(), [1000], weight.double(), bias.double())
    torch.testing.assert_close(out, expected.half(), atol=1e-3, rtol=2e-3)
    print("layer norm matches PyTorch")


if __name__ == "__main__":
    main()
