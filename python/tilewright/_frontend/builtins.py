"""Python's builtins, where a kernel needs them to take run-time values."""

from __future__ import annotations

import builtins
import functools
from collections.abc import Callable
from typing import Any

from .._language import device_assert, device_print, float32, float64, int64, values
from .._language import range as kernel_range
from .._language.values import Numeric


class Passed(int):
    """An integer that was passed to a helper's parameter which is not a `ConstExpr`.

    In AscTile it becomes a run-time value, so `/` on it gives an integer. Here it stays a constant,
    which can also be an extent, and `/` does the same.
    """

    __slots__ = ()


def _extreme(op: str, plain: Callable[..., Any]) -> Callable[..., Any]:
    def function(*arguments: Any, **keywords: Any) -> Any:
        if len(arguments) == 1 and isinstance(arguments[0], values.LocalTensor):
            return getattr(arguments[0], op)()
        items = list(arguments[0] if len(arguments) == 1 else arguments)
        if "key" in keywords or not any(isinstance(item, Numeric) for item in items):
            return plain(items, **keywords)
        # Tiles first, as theirs is the type that counts.
        items.sort(key=lambda item: not isinstance(item, values.LocalTensor))
        return functools.reduce(functools.partial(values.binary, op), items)

    return function


def _sum(items: Any, /, start: Any = 0) -> Any:
    if isinstance(items, values.LocalTensor):
        items = [items.sum()]
    terms = list(items)
    if type(start) is int and start == 0 and terms and isinstance(terms[0], Numeric):
        start = terms.pop(0)
    return builtins.sum(terms, start)


def _all_or_any(op: str, plain: Callable[[Any], bool]) -> Callable[[Any], Any]:
    def function(items: Any) -> Any:
        if isinstance(items, values.LocalTensor):
            mask = values.truth(items)
            return mask.min() if op == "and" else mask.max()
        truths = [values.truth(item) for item in items]
        if not any(isinstance(each, Numeric) for each in truths):
            return plain(truths)
        return functools.reduce(functools.partial(values.binary, op), truths)

    return function


def _divmod(x: Any, y: Any) -> tuple[Any, Any]:
    return x // y, x % y


REPLACED: dict[str, Any] = {
    "all": _all_or_any("and", all),
    "any": _all_or_any("or", any),
    "assert": device_assert,
    "divmod": _divmod,
    "max": _extreme("max", max),
    "min": _extreme("min", min),
    "print": device_print,
    "range": kernel_range,
    "sum": _sum,
}

#: These stay themselves, for `isinstance`, and convert when they are called on a run-time value.
CONVERSIONS: dict[Any, Callable[[Any], Any]] = {
    bool: values.truth,
    int: lambda value: value if value.dtype == int64 else values.cast(value, int64),
    float: lambda value: value if value.dtype == float64 else values.cast(value, float32),
}
