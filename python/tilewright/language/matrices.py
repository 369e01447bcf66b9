"""Matrix products."""

from __future__ import annotations

from collections.abc import Sequence

from .._native import record
from ..errors import CompileError
from . import values
from ._context import CUBE, compute, current
from .dtypes import DataType, element_of, float32, int32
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
    """`input @ other + bias`, in float32 for floats and in int32 for integers.

    `hf32` first rounds float32 factors to HF32.
    """
    start = None
    if bias is not None:
        shape = [values.tile("matmul", input).shape[0], values.tile("matmul", other).shape[-1]]
        is_float = input.dtype.is_float() or other.dtype.is_float()
        start = zeros_acc(shape, float32 if is_float else int32, bias=bias)
    return _product("matmul", input, other, start, hf32)


def matmul_acc(
    acc: LocalTensor, input: LocalTensor, other: LocalTensor, *, hf32: bool = False
) -> None:
    """Adds `input @ other` to the accumulator, in place."""
    if values.tile("matmul_acc", acc)._may_be:
        raise CompileError(
            "matmul_acc: which accumulator this is gets decided only when the kernel runs; call "
            "matmul_acc in each arm of the branch, or assign `acc = acc + a @ b`"
        )
    acc._write(_product("matmul_acc", input, other, acc, hf32))
