"""Matrix products."""

from __future__ import annotations

from collections.abc import Sequence

from .._errors import CompileError
from .._native import record
from . import shapes, values
from ._context import CUBE, compute, current
from .dtypes import DataType, element_of, float8_e8m0fnuz, float32, float64, int32
from .enums import TensorLocation
from .values import LocalTensor


def _product(
    op: str, input: LocalTensor, other: LocalTensor, start: LocalTensor | None, hf32: bool
) -> LocalTensor:
    current().uses_cube = True
    factors = [values.tile(op, input), values.tile(op, other)]
    if hf32:
        factors = [
            LocalTensor(compute(record.unary, "hf32", each), each.location)
            if each.dtype == float32
            else each
            for each in factors
        ]
    return LocalTensor(compute(record.matmul, *factors, start, on=CUBE), TensorLocation.L0C)


def zeros_acc(
    shape: Sequence[int], dtype: DataType = float32, *, bias: LocalTensor | None = None
) -> LocalTensor:
    """An accumulator for `matmul_acc`. Each row starts as the bias, or as zeros."""
    extents = values.constants("zeros_acc", "the shape", shape)
    if bias is None:
        return LocalTensor(compute(record.full, extents, 0, element_of(dtype)), TensorLocation.L0C)
    row = values.tile("the bias", bias).to(dtype)
    return LocalTensor(compute(record.broadcast, row, extents, on=CUBE), TensorLocation.L0C)


def matmul(
    input: LocalTensor, other: LocalTensor, bias: LocalTensor | None = None, *, hf32: bool = False
) -> LocalTensor:
    """`input @ other + bias`, in int32 for integers, float64 for float64, and else float32.

    `hf32` first rounds float32 factors to HF32.
    """
    start = None
    if bias is not None:
        shape = [values.tile("matmul", input).shape[0], values.tile("matmul", other).shape[-1]]
        dtype = float32 if input.dtype.is_float() or other.dtype.is_float() else int32
        start = zeros_acc(
            shape, float64 if float64 in (input.dtype, other.dtype) else dtype, bias=bias
        )
    return _product("matmul", input, other, start, hf32)


def matmul_acc(
    acc: LocalTensor, input: LocalTensor, other: LocalTensor, *, hf32: bool = False
) -> None:
    """Adds `input @ other` to the accumulator, in place."""
    places = [values.tile("matmul_acc", each).location for each in (acc, other)]
    if places == [TensorLocation.L0A, TensorLocation.L0C]:
        # AscTile's early order has the accumulator last.
        acc, input, other = other, acc, input
    if acc._may_be:
        raise CompileError(
            "matmul_acc: which accumulator this is gets decided only when the kernel runs; call "
            "matmul_acc in each arm of the branch, or assign `acc = acc + a @ b`"
        )
    acc._write(_product("matmul_acc", input, other, acc, hf32))
    if acc._name:
        acc._take_name(acc._name)


def bind_scale(input: LocalTensor, scale: LocalTensor) -> LocalTensor:
    """A float8 factor of a matmul times its scales, one for every 32 lanes along K, in bfloat16.

    Scales are `float8_e8m0fnuz`, or its bits as 8-bit integers. For an M x K factor their shape is
    `[M, K / 32]`, and for a K x N one `[K / 32, N]`. Packed for the cube unit, it is
    `[M / 16, K / 64, 16, 2]`, or the same with N. Quotients are rounded up.
    """
    factor, scales = values.tile("bind_scale", input), values.tile("bind_scale", scale)
    if scales.rank == 4 and factor.rank == 2:
        scales = _unpack_scales(factor, scales)
    if scales.dtype.is_int() and scales.dtype.bitwidth == 8:
        scales = LocalTensor(compute(record.bitcast, scales, float8_e8m0fnuz._element))
    return LocalTensor(compute(record.bind_scale, factor, scales), factor.location)


def _unpack_scales(factor: LocalTensor, packed: LocalTensor) -> LocalTensor:
    """Both factors pack their scales alike, so the shapes may not tell which one this is."""
    rows, columns = factor.shape
    sides = {TensorLocation.L0A: (rows, columns), TensorLocation.L0B: (columns, rows)}
    stated = [each.location for each in (factor, packed) if each.location in sides][:1]
    expected = {
        side: (-(-sides[side][0] // 16), -(-sides[side][1] // 64), 16, 2)
        for side in stated or sides
    }
    fitting = [side for side, shape in expected.items() if shape == packed.shape]
    if not fitting:
        choices = " or ".join(f"{list(shape)} in {side.name}" for side, shape in expected.items())
        raise CompileError(
            f"bind_scale: expected packed scales of shape {choices} for {values.describe(factor)}, "
            f"got {list(packed.shape)}"
        )
    if len(fitting) > 1:
        raise CompileError(
            f"bind_scale: these scales suit {values.describe(factor)} as either factor; copy it to "
            "L0A if it is the left one, or to L0B"
        )
    lines, depth = sides[fitting[0]]
    table = packed.transpose(0, 2, 1, 3).reshape(16 * packed.shape[0], 2 * packed.shape[1])
    table = shapes.copy(table, [0, 0], [lines, -(-depth // 32)])
    return table if fitting[0] == TensorLocation.L0A else table.T
