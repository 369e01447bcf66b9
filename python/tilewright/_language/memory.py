"""Global memory. Lanes outside a tensor read the pad value and write nothing."""

from __future__ import annotations

import types
from collections.abc import Sequence
from typing import Any, NoReturn

from .._errors import CompileError
from .._native import record
from . import values
from ._context import CUBE, VECTOR, Parts, Sides, Value, compute, current, perform
from .dtypes import DataType, float8_e8m0fnuz, int1, int8
from .enums import TensorLocation, member
from .values import Index, LocalTensor, Operand, PlainValue, Scalar

_BITS_OF_SCALE_1 = 127


class GlobalAddress(Value):
    """An array argument as a pointer to its first element. `pointer + n` skips n elements."""

    def __init__(self, parts: Parts, dtype: DataType, offset: Index = 0) -> None:
        self._parts = parts
        self._offset = offset
        self.dtype = dtype

    def __add__(self, count: Index) -> GlobalAddress:
        count = values.index("add", "the step of a pointer", count)
        at_start = isinstance(self._offset, int) and self._offset == 0
        return GlobalAddress(self._parts, self.dtype, count if at_start else self._offset + count)

    __radd__ = __add__

    def __sub__(self, count: Index) -> GlobalAddress:
        return self + -values.index("sub", "the step of a pointer", count)

    def __repr__(self) -> str:
        return f"GlobalAddress(dtype={self.dtype})"


class RuntimeShape(tuple[Any, ...]):
    """The sizes of a tensor, each a Python int or a run-time scalar."""

    def is_dynamic_dim(self, index: int) -> bool:
        return isinstance(self[index], PlainValue)

    def is_static(self) -> bool:
        return not any(isinstance(size, PlainValue) for size in self)


class GlobalTensor(Value):
    """An array in global memory, which tiles are copied from and to."""

    def __init__(
        self,
        parts: Parts,
        dtype: DataType,
        shape: Sequence[Index],
        base: GlobalAddress | None = None,
    ) -> None:
        self._parts = parts
        self._base = base
        self.dtype = dtype
        self.shape = RuntimeShape(shape)
        self.rank = len(shape)

    def __getitem__(self, index: object) -> NoReturn:
        raise CompileError(
            "a tensor has no subscripts; read it with copy_in(tensor, offsets, shape)"
        )

    def __repr__(self) -> str:
        return f"{type(self).__name__}(dtype={self.dtype}, rank={self.rank})"


class Tensor(GlobalTensor):
    """Annotates a parameter that takes an array with its own shape and strides.

    `Tensor[float32]` also states the dtype. In the kernel it is a `GlobalTensor`.
    """

    def __class_getitem__(cls, dtype: DataType) -> types.GenericAlias:
        return types.GenericAlias(cls, dtype)


def global_tensor(
    base: GlobalAddress, shape: Sequence[Index], l2_cache: bool = True
) -> GlobalTensor:
    """The memory at a pointer as a dense row-major tensor, which must fit the array."""
    if not isinstance(base, GlobalAddress):
        current()  # An array gets here when @jit is forgotten, which is the thing to say.
        hint = "; it is a tensor already" if isinstance(base, GlobalTensor) else ""
        raise CompileError(f"global_tensor: expected a pointer, got {values.describe(base)}{hint}")
    sizes = values.indices("global_tensor", "a size", shape)
    return GlobalTensor(compute(record.view, base, base._offset, sizes), base.dtype, sizes, base)


def _tensor(op: str, value: object) -> GlobalTensor:
    if not isinstance(value, GlobalTensor):
        current()
        is_pointer = isinstance(value, GlobalAddress)
        hint = "; give it a shape with global_tensor(pointer, shape)" if is_pointer else ""
        raise CompileError(f"{op}: expected a global tensor, got {values.describe(value)}{hint}")
    return value


def _clipped(
    op: str, tensor: GlobalTensor, starts: list[Index], shape: Sequence[int], real_shape: Any
) -> GlobalTensor:
    if real_shape is None:
        return tensor
    counts = values.indices(op, "a count in real_shape", real_shape, len(shape))
    pairs = list(zip(counts, shape, strict=True))
    if any(isinstance(count, int) and count > extent for count, extent in pairs):
        raise CompileError(f"{op}: real_shape {counts} exceeds the tile's shape {list(shape)}")
    if all(isinstance(count, int) and count == extent for count, extent in pairs):
        return tensor
    return GlobalTensor(compute(record.clip, tensor, starts, counts), tensor.dtype, tensor.shape)


def _pad(op: str, value: Scalar | None) -> Scalar:
    return 0 if value is None else values.scalar(op, value)


def _default_pad(dtype: DataType, shape: Sequence[int], location: TensorLocation) -> int:
    """0, but for scales that are packed for the cube unit, which AscTile pads with a scale of 1."""
    on_cube = location in (TensorLocation.L1, TensorLocation.L0A, TensorLocation.L0B)
    if not on_cube or len(shape) != 4 or tuple(shape[2:]) != (16, 2):
        return 0
    if dtype == float8_e8m0fnuz:
        return 1
    return _BITS_OF_SCALE_1 if dtype.is_int() and dtype.bitwidth == 8 else 0


def copy_in(
    src: GlobalTensor,
    offsets: Sequence[Index],
    shape: Sequence[int] | None = None,
    location: TensorLocation | str = TensorLocation.Auto,
    *,
    real_shape: Sequence[Index] | None = None,
    pad_value: Scalar | None = None,
) -> Any:
    """The tile whose first lane is at the offsets, or with no shape one element.

    Lanes outside the tensor, or beyond `real_shape`, get `pad_value` or 0.
    """
    tensor, pad = _tensor("copy_in", src), _pad("copy_in", pad_value)
    starts = values.indices("copy_in", "an offset", offsets, tensor.rank)
    if shape is None:
        return PlainValue(compute(record.load_scalar, tensor, starts, pad))
    extents = values.constants("copy_in", "the shape", shape)
    place = member(TensorLocation, location)
    if pad_value is None:
        pad = _default_pad(tensor.dtype, extents, place)
    tensor = _clipped("copy_in", tensor, starts, extents, real_shape)
    return LocalTensor(compute(record.load, "load", tensor, starts, extents, pad), place)


def _stored(op: str, src: Any, dtype: DataType) -> tuple[Operand, Sides]:
    """The value as it is written, and the sides that write it."""
    value = values.operand(op, src)
    if not isinstance(value, LocalTensor):
        return values.cast(value, dtype), VECTOR
    sides = CUBE if value.location == TensorLocation.L0C else VECTOR
    if value.size == 1:
        return value.to(dtype).ravel(), sides
    # AscTile's bool is an int8, and NumPy's is our mask.
    return (value.to(dtype) if {value.dtype, dtype} == {int1, int8} else value), sides


def copy_out(
    src: Operand,
    dst: GlobalTensor,
    offsets: Sequence[Index],
    *,
    real_shape: Sequence[Index] | None = None,
) -> None:
    """Writes a tile, or its `real_shape` first lanes, with its first lane at the offsets.

    A scalar or a tile of one lane is cast to the tensor's dtype. Any other tile must have it.
    """
    tensor = _tensor("copy_out", dst)
    starts = values.indices("copy_out", "an offset", offsets, tensor.rank)
    value, sides = _stored("copy_out", src, tensor.dtype)
    if isinstance(value, LocalTensor) and value.size > 1:
        if real_shape is not None and value.rank > tensor.rank == 1:
            raise CompileError(
                f"copy_out: expected a tile of one axis with real_shape, got "
                f"{values.describe(value)}; ravel it"
            )
        tensor = _clipped("copy_out", tensor, starts, value.shape, real_shape)
    perform(record.store, tensor, starts, value, on=sides)


def _atomic(op: str, src: Operand, dst: GlobalTensor, offsets: Sequence[Index]) -> None:
    name = f"atomic_{op}"
    starts = values.indices(name, "an offset", offsets, _tensor(name, dst).rank)
    value, sides = _stored(name, src, dst.dtype)
    perform(record.atomic, op, dst, starts, value, on=sides)


def atomic_add(src: Operand, dst: GlobalTensor, offsets: Sequence[Index]) -> None:
    """A `copy_out` that adds to each element, atomically."""
    _atomic("add", src, dst, offsets)


def atomic_max(src: Operand, dst: GlobalTensor, offsets: Sequence[Index]) -> None:
    """A `copy_out` that keeps the larger of each lane and its element, atomically."""
    _atomic("max", src, dst, offsets)


def atomic_min(src: Operand, dst: GlobalTensor, offsets: Sequence[Index]) -> None:
    """A `copy_out` that keeps the smaller of each lane and its element, atomically."""
    _atomic("min", src, dst, offsets)


def _rows(
    op: str, tensor: GlobalTensor, offsets: Sequence[Index], dim: int, count: Index | None
) -> tuple[list[Index], Index | None]:
    axis = values.constant(op, "dim", dim)
    if not -tensor.rank <= axis < tensor.rank:
        raise CompileError(f"{op}: expected a dim from 0 to {tensor.rank - 1}, got {axis}")
    starts = values.indices(op, "an offset", offsets, axis % tensor.rank + 1)
    return starts, None if count is None else values.index(op, "num_indices", count)


def gather(
    src: GlobalTensor,
    offsets: Sequence[Index],
    dim: int,
    index: LocalTensor,
    check_bounds: bool = True,
    num_indices: Index | None = None,
    pad_value: Scalar | None = None,
) -> LocalTensor:
    """The tile whose row i is `src[*offsets[:dim], offsets[dim] + index[i]]`.

    Rows are padded to a multiple of 32 bytes. That slack, rows outside the tensor and rows from
    `num_indices` on get `pad_value` or 0. Bounds are always checked.
    """
    starts, count = _rows("gather", _tensor("gather", src), offsets, dim, num_indices)
    row = values.constants("gather", "each size after dim", src.shape[len(starts) :])
    if row:
        row[-1] += -row[-1] % (32 // src.dtype.sizeof())
    rest = values.tile("gather", index), row, count, _pad("gather", pad_value)
    return LocalTensor(compute(record.gather_rows, src, starts, *rest, on=VECTOR))


def scatter(
    src: LocalTensor,
    dim: int,
    index: LocalTensor,
    dst: GlobalTensor,
    offsets: Sequence[Index],
    check_bounds: bool = True,
    num_indices: Index | None = None,
) -> None:
    """The reverse of `gather`. Of rows with equal indices, the last wins."""
    starts, count = _rows("scatter", _tensor("scatter", dst), offsets, dim, num_indices)
    tiles = values.tile("scatter", index), values.tile("scatter", src)
    perform(record.scatter_rows, dst, starts, *tiles, count)
