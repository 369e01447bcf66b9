"""The exceptions that Tilewright raises, and the findings of the model."""

from __future__ import annotations

import linecache
import os
import re
from collections.abc import Iterable, Sequence
from typing import Any, Self

from . import _native

__all__ = ["CompileError", "Error", "Finding", "KernelError", "Location", "UsageError"]


class _Record(dict[str, Any]):
    """An object of the JSON report, whose keys are also attributes."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(name) from None


class Location(_Record):
    """A place in the user's source. Lines and columns count from 1, and 0 means none."""

    file: str
    line: int
    column: int

    def __init__(self, file: str = "", line: int = 0, column: int = 0) -> None:
        super().__init__(file=file, line=line, column=column)

    def __str__(self) -> str:
        return ":".join(str(part) for part in self.values() if part)


class Finding(_Record):
    """A fault that the model has found. It equals its object in the JSON report."""

    kind: str
    message: str
    locations: list[Location]
    fix: str
    count: int

    @classmethod
    def of(
        cls,
        kind: str,
        message: str,
        location: Location,
        notes: Iterable[tuple[str, Location]],
        fix: str,
        count: int,
    ) -> Self:
        places = [location]
        for note, place in notes:
            places.append(place)
            message += f"\n{place}: note: {note}" if place.file else f"\nnote: {note}"
        places = [place for place in places if place.file]
        return cls(kind=kind, message=message, locations=places, fix=fix, count=count)


class Error(RuntimeError):
    """The base of our exceptions. Its text is the place, the cause, and the line with a caret."""

    def __init__(
        self, message: str, location: Location | None = None, text: str | None = None
    ) -> None:
        self.message = message
        self.location = place = location or Location()
        if text is None:
            text = _native.error_text(message, os.fsencode(place.file), place.line, place.column)
        super().__init__(quote_cells(text))

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (type(self), self.args), self.__dict__


class CompileError(Error):
    """The kernel is malformed, or the target cannot do what it asks. Nothing has run."""


class KernelError(Error):
    """The kernel went wrong while it ran. `findings` is empty for a tile kernel on the cpu."""

    findings: Sequence[Finding] = ()


class UsageError(Error, TypeError, ValueError):
    """The host program asked for something impossible: a wrong argument, a missing device."""


def _restore(kind: type[Error], arguments: tuple[str]) -> Error:
    return kind.__new__(kind, *arguments)


def quote_cells(text: str) -> str:
    """Adds the source lines that the library cannot read, as they are in no file."""

    def quote(match: re.Match[str]) -> str:
        file, line, column = match[1], int(match[2]), int(match[3] or 0)
        on_disk = os.path.isfile(file)  # noqa: PTH113 (pathlib is slow to import)
        source = "" if on_disk else linecache.getline(file, line).rstrip()
        if not source:
            return match[0]
        indent = re.sub(r"[^\t]", " ", source.encode()[: column - 1].decode(errors="ignore"))
        return f"{match[0]}\n{source}" + (f"\n{indent}^" if column else "")

    return re.sub(r"(?m)^(.+?):(\d+)(?::(\d+))?: (?:error|warning|note): .*$", quote, text)
