"""Rearranging the lanes of tiles. A negative axis counts from the end."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Sequence
from typing import Any

from .._errors import CompileError
from .._native import record
from . import values
from ._context import CUBE, VECTOR, compute, current, note_use, part, require_every_side
from .enums import DistribMode, TensorLocation, member
from .values import Extents, Index, LocalTensor, Operand


def _rearranged(call: Callable[..., Any], source: LocalTensor, *arguments: Any) -> LocalTensor:
    return LocalTensor(compute(call, source, *arguments), source.location)


def _axes(op: str, axes: list[int], rank: int) -> set[int]:
    chosen = {axis % rank for axis in axes if -rank <= axis < rank}
    if len(chosen) != len(axes):
        raise CompileError(f"{op}: expected different axes from 0 to {rank - 1}, got {axes}")
    return chosen


def reshape(input: LocalTensor, *shape: Extents) -> LocalTensor:
    """The same lanes, in row-major order, in another shape. One extent may be -1."""
    source, extents = values.tile("reshape", input), values.spread("reshape", "the shape", shape)
    rest = -math.prod(extents)
    if extents.count(-1) == 1 and rest > 0 and source.size % rest == 0:
        extents[extents.index(-1)] = source.size // rest
    return _rearranged(record.reshape, source, extents)


def ravel(input: LocalTensor) -> LocalTensor:
    """The lanes in one row."""
    return reshape(values.tile("ravel", input), -1)


def expand_dims(input: LocalTensor, *axis: Extents) -> LocalTensor:
    """Inserts axes of extent 1, at these positions of the result."""
    given = values.spread("expand_dims", "an axis", axis)
    rank = values.tile("expand_dims", input).rank + len(given)
    new, old = _axes("expand_dims", given, rank), iter(input.shape)
    return reshape(input, [1 if position in new else next(old) for position in range(rank)])


def squeeze(input: LocalTensor, *axis: Extents) -> LocalTensor:
    """Removes these axes of extent 1, or all such. A tile keeps at least one axis."""
    shape = values.tile("squeeze", input).shape
    ones = {position for position, extent in enumerate(shape) if extent == 1}
    gone = _axes("squeeze", values.spread("squeeze", "an axis", axis), len(shape)) or ones
    if gone - ones:
        raise CompileError(
            f"squeeze: expected extent 1 on axis {min(gone - ones)}, got {values.describe(input)}"
        )
    return reshape(input, [e for position, e in enumerate(shape) if position not in gone] or [1])


def transpose(input: LocalTensor, *axis: Extents) -> LocalTensor:
    """Axis i of the result is axis `axis[i]` of the input. By default, swaps the last two."""
    order = values.spread("transpose", "an axis", axis)
    return _rearranged(record.transpose, values.tile("transpose", input), order)


def broadcast_to(input: Operand, *shape: Extents) -> LocalTensor:
    """Repeats a scalar, or the axes of extent 1 of a tile."""
    source = values.operand("broadcast_to", input)
    if not isinstance(source, LocalTensor):
        source = values.cast(source, values.lane_dtype(source))
    extents = values.spread("broadcast_to", "the shape", shape)
    return LocalTensor(compute(record.broadcast, source, extents))


def broadcast_shapes(*shapes: Sequence[int]) -> tuple[int, ...]:
    """The shape to which all of these broadcast. It works on the host too."""
    given = [values.constants("broadcast_shapes", "a shape", shape) for shape in shapes]
    columns = [
        set(axis) - {1} for axis in itertools.zip_longest(*map(reversed, given), fillvalue=1)
    ]
    if any(len(extents) > 1 for extents in columns):
        raise CompileError(f"cannot broadcast {' and '.join(map(str, given))} together")
    return tuple(max(extents, default=1) for extents in reversed(columns))


def broadcast_tensors(*tensors: LocalTensor) -> tuple[LocalTensor, ...]:
    """The tiles, each broadcast to their common shape."""
    shape = broadcast_shapes(*(values.tile("broadcast_tensors", each).shape for each in tensors))
    return tuple(broadcast_to(each, shape) for each in tensors)


def concat(*inputs: LocalTensor | Sequence[LocalTensor], dim: int = 0) -> LocalTensor:
    """Joins tiles along an axis."""
    given = inputs[0] if len(inputs) == 1 and isinstance(inputs[0], Sequence) else inputs
    tiles = [values.tile("concat", each) for each in given]
    axis = values.constant("concat", "the axis", dim)
    return LocalTensor(compute(record.concat, tiles, axis, on=VECTOR))


def reindex(src: LocalTensor, index: LocalTensor) -> LocalTensor:
    """`src.ravel()[index]`, with the shape of the index. An index outside gives 0."""
    tiles = values.tile("reindex", src), values.tile("reindex", index)
    return LocalTensor(compute(record.reindex, *tiles, on=VECTOR))


def copy(
    src: LocalTensor,
    offsets: Sequence[Index] | None = None,
    shape: Sequence[int] | None = None,
    location: TensorLocation | str | None = None,
    distrib: DistribMode | None = None,
    *,
    split: DistribMode | None = None,
) -> LocalTensor:
    """The part of a tile that starts at the offsets, by default all of it.

    With `cv_ratio=2`, `distrib` splits it between the vector sub-blocks, or joins their tiles.
    `split` is an older name for it.
    """
    source = values.tile("copy", src)
    place = source.location if location is None else member(TensorLocation, location)
    starts = values.indices("copy", "an offset", [0] * src.rank if offsets is None else offsets)
    extents = values.constants("copy", "the shape", source.shape if shape is None else shape)
    is_whole = all(isinstance(start, int) and start == 0 for start in starts)
    if not is_whole or len(starts) != source.rank or tuple(extents) != source.shape:
        source = _rearranged(record.slice, source, starts, extents)
    if distrib is not None or split is not None:
        source = _distributed(source, member(DistribMode, distrib or split))
    moved = LocalTensor(source._parts, place)
    note_use(source, moved._home)
    return moved


def _distributed(source: LocalTensor, mode: DistribMode) -> LocalTensor:
    if mode in (DistribMode.FullVec0, DistribMode.FullVec1):
        side = VECTOR[mode == DistribMode.FullVec1]
        return LocalTensor(compute(lambda handle: handle, source, on=(side,)))

    context = current()
    context.uses_cube = True
    if not context.has_sides:
        raise CompileError(f"copy: {mode.name} needs two vector sub-blocks; pass cv_ratio=2")
    if source.rank != 2:
        raise CompileError(f"copy: {mode.name} needs 2 axes, got {values.describe(source)}")
    axis = int(mode in (DistribMode.SplitByN, DistribMode.JoinByN))
    if mode in (DistribMode.JoinByM, DistribMode.JoinByN):
        require_every_side(f"copy: {mode.name}")
        return LocalTensor(compute(record.concat, [part(source, side) for side in VECTOR], axis))

    if source.shape[axis] % 2 != 0:
        raise CompileError(
            f"copy: {mode.name} needs an even extent on axis {axis}, got {values.describe(source)}"
        )
    whole = compute(lambda handle: handle, source, on=CUBE)[0]
    half = [extent // 2 if i == axis else extent for i, extent in enumerate(source.shape)]
    second = [half[0], 0] if axis == 0 else [0, half[1]]
    low, high = record.slice(whole, [0, 0], half), record.slice(whole, second, half)
    return LocalTensor((low, low, high))
