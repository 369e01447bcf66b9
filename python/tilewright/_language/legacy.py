"""AscTile's earlier spellings, and those of its names that have no meaning here."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NoReturn

from .._errors import CompileError
from . import shapes, values
from .blocks import block_idx, block_num
from .elementwise import ceildiv
from .enums import DistribMode, TensorLocation
from .memory import GlobalTensor, copy_in, copy_out, global_tensor
from .values import Index, LocalTensor, Operand

SplitMode = DistribMode
TileLocation = TensorLocation
Tile = LocalTensor
tensor = global_tensor
get_block_idx, get_block_num = block_idx, block_num
number = values.cast


def _offsets(op: str, offsets: Any, tile_id: Any, shape: Any) -> Any:
    if (offsets is None) == (tile_id is None):
        raise CompileError(f"{op}: expected either `offsets` or `tile_id`")
    if offsets is not None:
        return offsets
    extents = values.constants(op, "the shape", shape)
    numbers = values.indices(op, "a tile_id", tile_id, len(extents))
    return [number * extent for number, extent in zip(numbers, extents, strict=True)]


def load(
    tensor: GlobalTensor,
    shape: Sequence[int] | None = None,
    *,
    offsets: Sequence[Index] | None = None,
    tile_id: Sequence[Index] | None = None,
    **options: Any,
) -> Any:
    """`copy_in`, at offsets or at a position that is counted in tiles."""
    return copy_in(tensor, _offsets("load", offsets, tile_id, shape), shape, **options)


def store(
    value: Operand,
    tensor: GlobalTensor,
    *,
    offsets: Sequence[Index] | None = None,
    tile_id: Sequence[Index] | None = None,
    **options: Any,
) -> None:
    """`copy_out`, at offsets or at a position that is counted in tiles."""
    starts = _offsets("store", offsets, tile_id, getattr(value, "shape", None))
    copy_out(value, tensor, starts, **options)


if TYPE_CHECKING:
    copy = shapes.copy
else:

    @functools.wraps(shapes.copy)
    def copy(*arguments, **keywords):
        # The early order is `copy(tile, shape, offsets=...)`.
        if len(arguments) == 2 and "offsets" in keywords and "shape" not in keywords:
            return shapes.copy(arguments[0], shape=arguments[1], **keywords)
        return shapes.copy(*arguments, **keywords)


def num_tiles(tensor: GlobalTensor, axis: int, shape: Sequence[int]) -> Any:
    """How many tiles of this shape cover the tensor along an axis."""
    return ceildiv(tensor.shape[axis], shape[axis])


def buffer(tensor: LocalTensor, id: int) -> LocalTensor:
    """The tile itself. The compiler decides which tiles share a buffer."""
    return values.tile("buffer", tensor)


def _refused(name: str, reason: str) -> Callable[..., NoReturn]:
    def function(*arguments: Any, **keywords: Any) -> NoReturn:
        raise CompileError(f"{name} is not supported: {reason}")

    function.__name__ = function.__qualname__ = name
    function.__doc__ = f"Refused: {reason}."
    return function


_RAW = "it needs Huawei's compiler for raw Ascend C; write this part with tile operations"
inline = _refused("inline", _RAW)
inline_vf = _refused("inline_vf", _RAW)
to_asc = _refused("to_asc", _RAW)
from_asc = _refused("from_asc", _RAW)
