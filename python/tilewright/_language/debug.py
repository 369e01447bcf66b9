"""Printing and assertions."""

from __future__ import annotations

import builtins
from collections.abc import Iterable, Iterator
from typing import Any

from .._errors import CompileError
from .._native import record
from ._context import current, perform
from .values import Numeric, describe, truth


class Formatted(str):
    """An f-string that holds run-time values, which `device_print` prints as they are then.

    As a string, it has their source text in their place.
    """

    pieces: list[Any]

    def __new__(cls, source: str, pieces: list[Any]) -> Formatted:
        text = super().__new__(cls, source)
        text.pieces = pieces
        return text


def _pieces(items: Iterable[Any], separator: str) -> Iterator[Any]:
    for position, item in enumerate(items):
        if position:
            yield separator
        if isinstance(item, Formatted):
            yield from item.pieces
        elif isinstance(item, list | tuple) and any(isinstance(each, Numeric) for each in item):
            yield from ("[", *_pieces(item, ", "), "]")
        else:
            yield item


def device_print(*values: Any, sep: str | None = None, end: str | None = None) -> None:
    """Prints a line of tiles, scalars and anything else when the kernel runs, if `debug=True`."""
    if not current().debug:
        return
    texts, operands = [""], []
    for piece in (*_pieces(values, " " if sep is None else sep), (end or "").removesuffix("\n")):
        if isinstance(piece, Numeric):
            operands.append(piece)
            texts.append("")
        else:
            texts[-1] += str(piece)
    perform(record.print, "{}".join(text.replace("{}", "{ }") for text in texts), operands)


def device_assert(test: Any, message: str | None = None) -> None:
    """Fails the launch unless the test holds, in every lane of a tile, if `debug=True`."""
    if current().debug and (holds := truth(test)) is not True:
        perform(record.check, holds, "the test does not hold" if message is None else str(message))


def static_print(*args: Any, **kwargs: Any) -> None:
    """Python's `print`, while the kernel is recorded."""
    texts = [str(argument) for argument in args]
    current().printed.append(lambda: builtins.print(*texts, **kwargs))


def static_assert(test: Any, message: str | None = None) -> None:
    """Refuses the kernel unless a constant is true."""
    if isinstance(test, Numeric):
        raise CompileError(
            f"static_assert: expected a constant, got {describe(test)}; use device_assert"
        )
    if not test:
        raise CompileError("static assertion failed" + ("" if message is None else f": {message}"))
