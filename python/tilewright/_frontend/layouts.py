"""How a Python value that differs between paths passes through a loop or branch.

A layout says which parts of the value are the same on every path, and which travel as scalars and
tiles. `join` widens it to take one more value.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from .._language import (
    DataType,
    GlobalAddress,
    GlobalTensor,
    LocalTensor,
    PlainValue,
    TensorLocation,
    full,
    global_tensor,
    values,
)
from .._language._context import Parts, groups
from .._language.dtypes import BY_ELEMENT, element_of
from .._language.values import Missing, Numeric, describe
from .._native import record

#: The value of a variable on a path that never reads it.
UNUSED: Any = object()

_LITERAL, _SCALAR, _TILE = range(3)  # The library's Form.


class Fixed(NamedTuple):
    """The same object on every path."""

    value: Any


class Carried(NamedTuple):
    """A scalar, whose shape is empty, or a tile."""

    dtype: DataType
    shape: tuple[int, ...]
    differs_by_side: bool
    lane_dtype: DataType
    location: TensorLocation


class Group(NamedTuple):
    """A tuple, list, pointer or tensor: `like` with other items."""

    like: Any
    items: tuple[Layout, ...]


Layout = Fixed | Carried | Group


def same(a: Any, b: Any) -> bool:
    if a is b:
        return True
    if isinstance(a, tuple) and type(a) is type(b):
        return len(a) == len(b) and all(map(same, a, b))
    if isinstance(a, int) and isinstance(b, int):
        return a == b and isinstance(a, bool) == isinstance(b, bool)
    return isinstance(a, float | str | DataType | range) and repr(a) == repr(b)


def join(layout: Layout, value: Any) -> Layout:
    """Gives `layout` itself if that takes the value already."""
    if isinstance(layout, Fixed) and (same(layout.value, value) or is_lost(layout)):
        return layout
    if isinstance(value, Missing):
        return Fixed(value)
    if isinstance(layout, Fixed) and layout.value is UNUSED:
        return _rebuilt(value)
    if value is UNUSED:
        rebuilt = _rebuilt(layout.value) if isinstance(layout, Fixed) else layout
        return layout if isinstance(rebuilt, Fixed) else rebuilt

    if isinstance(layout, Fixed) and (items := _items(layout.value)) is not None:
        layout = Group(layout.value, tuple(map(Fixed, items)))
    if isinstance(layout, Group):
        return _join_items(layout, value)
    return _join_numbers(layout, value)


def is_exact(layout: Layout, value: Any) -> bool:
    """Whether the value is a run-time one that the layout carries with no conversion."""
    if not isinstance(layout, Carried) or not isinstance(value, Numeric):
        return False
    return _carried(value)[:4] == layout[:4]


def is_lost(layout: Layout) -> bool:
    return isinstance(layout, Fixed) and isinstance(layout.value, Missing)


def _rebuilt(value: Any) -> Layout:
    """The layout of a value that was made on one path, and so is not visible after it."""
    if isinstance(value, Numeric):
        return _carried(value)
    items = _items(value)
    return Fixed(value) if items is None else Group(value, tuple(map(_rebuilt, items)))


def _items(value: Any) -> tuple[Any, ...] | None:
    if isinstance(value, list | tuple):
        return tuple(value)
    if isinstance(value, GlobalAddress):
        return (value._offset,)
    if isinstance(value, GlobalTensor) and value._base is not None:
        return (value._base._offset, *value.shape)
    return None


def _array(value: Any) -> Any:
    pointer = value._base if isinstance(value, GlobalTensor) else value
    return pointer._parts[0] if isinstance(pointer, GlobalAddress) else None


def _join_items(layout: Group, value: Any) -> Layout:
    items = _items(value)
    if items is None or len(items) != len(layout.items):
        return _conflict(layout, value)
    if _array(value) is not _array(layout.like):
        return Fixed(Missing("is one of two arrays; copy from or to each in a branch of its own"))
    joined = tuple(map(join, layout.items, items))
    is_unchanged = all(new is old for new, old in zip(joined, layout.items, strict=True))
    return layout if is_unchanged else Group(layout.like, joined)


def _carried(value: Any) -> Carried:
    if isinstance(value, LocalTensor):
        varies = len(groups(value)) > 1
        return Carried(value.dtype, value.shape, varies, value.dtype, value.location)
    lanes = values.lane_dtype(value)
    if isinstance(value, PlainValue):
        return Carried(value.dtype, (), len(groups(value)) > 1, lanes, TensorLocation.Auto)
    return Carried(lanes, (), False, lanes, TensorLocation.Auto)


def _is_number(value: Any) -> bool:
    return isinstance(value, Numeric | int | float) or getattr(value, "ndim", None) == 0


def _join_numbers(layout: Fixed | Carried, value: Any) -> Layout:
    if not _is_number(value) or (isinstance(layout, Fixed) and not _is_number(layout.value)):
        return _conflict(layout, value)
    value = values.operand("a loop or branch", value)
    first = (
        values.operand("a loop or branch", layout.value) if isinstance(layout, Fixed) else layout
    )
    a, b = (first if isinstance(first, Carried) else _carried(first)), _carried(value)
    form_a = _TILE if a.shape else _SCALAR if isinstance(first, Carried | Numeric) else _LITERAL
    form_b = _TILE if b.shape else _SCALAR if isinstance(value, Numeric) else _LITERAL

    dtype = a.dtype
    if a.dtype != b.dtype or _LITERAL in (form_a, form_b):
        common = record.common_type(form_a, element_of(a.dtype), form_b, element_of(b.dtype))
        dtype = BY_ELEMENT[common]
    loses_fractions = dtype.is_int() and (a.dtype.is_float() or b.dtype.is_float())
    if loses_fractions or (a.shape and b.shape and a.shape != b.shape):
        return _conflict(layout, value)

    lanes = max(a.lane_dtype, b.lane_dtype, key=lambda each: each.bitwidth)
    joined = Carried(
        dtype,
        a.shape or b.shape,
        a.differs_by_side or b.differs_by_side,
        lanes if dtype.is_int() else dtype,
        a.location if a.location == b.location or not b.shape else b.location,
    )
    if isinstance(layout, Carried) and joined[:4] == layout[:4]:
        return layout
    return joined


def _conflict(layout: Layout, value: Any) -> Layout:
    if isinstance(layout, Carried):
        shape = "x".join(map(str, layout.shape))
        first = f"a {shape} tile of {layout.dtype}" if shape else f"a run-time {layout.dtype}"
    else:
        first = describe(layout.like if isinstance(layout, Group) else layout.value)
    return Fixed(
        Missing(
            f"is {first} on one path through a loop or branch, and {describe(value)} on another; "
            "give it one type and shape"
        )
    )


def leaves(layout: Layout) -> Iterator[Carried]:
    if isinstance(layout, Carried):
        yield layout
    elif isinstance(layout, Group):
        for item in layout.items:
            yield from leaves(item)


def pack(layout: Layout, value: Any) -> Iterator[Numeric]:
    """Records the conversion of a value to the leaves of its layout."""
    if isinstance(layout, Group):
        items = (UNUSED,) * len(layout.items) if value is UNUSED else _items(value) or ()
        for item_layout, item in zip(layout.items, items, strict=True):
            yield from pack(item_layout, item)
    elif isinstance(layout, Carried):
        number = 0 if value is UNUSED else value
        if layout.shape and not isinstance(number, LocalTensor):
            yield full(layout.shape, number, layout.dtype)
        else:
            yield values.cast(number, layout.dtype)


def unpack(layout: Layout, parts: Iterator[Parts]) -> Any:
    if isinstance(layout, Fixed):
        return layout.value
    if isinstance(layout, Carried):
        if layout.shape:
            return LocalTensor(next(parts), layout.location)
        return PlainValue(next(parts), layout.lane_dtype)

    like, items = layout.like, [unpack(item, parts) for item in layout.items]
    if isinstance(like, GlobalAddress):
        return GlobalAddress(like._parts, like.dtype, items[0])
    if isinstance(like, GlobalTensor):
        assert like._base is not None
        return global_tensor(GlobalAddress(like._base._parts, like.dtype, items[0]), items[1:])
    if hasattr(like, "_make"):
        return like._make(items)
    return items if isinstance(like, list) else tuple(items)
