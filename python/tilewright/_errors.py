"""The exceptions that Tilewright raises, and the findings of the model."""

from __future__ import annotations

import functools
import inspect
import itertools
import linecache
import os
import re
from collections.abc import Callable, Sequence
from typing import Any, ParamSpec, TypeVar

from . import _native

P = ParamSpec("P")
T = TypeVar("T")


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


class Error(RuntimeError):
    """The base of our exceptions. Its text is the place, the cause, and the line with a caret."""

    def __init__(
        self, message: str, location: Location | None = None, text: str | None = None
    ) -> None:
        self.message = message
        self.location = place = location or Location()
        if text is None:
            text = _native.error_text(message, os.fsencode(place.file), place.line, place.column)
        super().__init__(_quote_cells(text))

    def __reduce__(self) -> tuple[Any, ...]:
        state = {name: value for name, value in vars(self).items() if name != "report"}
        return _restore, (type(self), self.args), state


class CompileError(Error):
    """The kernel is malformed, or the target cannot do what it asks. Nothing has run."""


class KernelError(Error):
    """The kernel went wrong while it ran. `findings` is empty for a tile kernel on the cpu."""

    findings: Sequence[Finding] = ()
    report: _native.Report | None = None
    """That of the launch, if this process made it."""


class UsageError(Error, TypeError, ValueError):
    """The host program asked for something impossible: a wrong argument, a missing device."""


def _restore(kind: type[Error], arguments: tuple[str]) -> Error:
    return kind.__new__(kind, *arguments)


def _quote_cells(text: str) -> str:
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


def blame_caller(error: Error) -> None:
    """Drops our frames, which a bare `raise` does not add again, and names the user's line."""
    error.__traceback__ = None
    if error.location.file or not isinstance(error, UsageError):
        return
    frame = inspect.currentframe()
    while frame and str(frame.f_globals.get("__name__")).partition(".")[0] == __package__:
        frame = frame.f_back
    if frame:
        positions = itertools.islice(frame.f_code.co_positions(), frame.f_lasti // 2, None)
        line, _, column, _ = next(positions)
        place = Location(frame.f_code.co_filename, line or 0, 0 if column is None else column + 1)
        Error.__init__(error, error.message, place)


def user_facing(function: Callable[P, T]) -> Callable[P, T]:
    """Makes the function's errors seem to come from its caller."""

    @functools.wraps(function)
    def call(*args: P.args, **kwargs: P.kwargs) -> T:
        try:
            return function(*args, **kwargs)
        except Error as error:
            blame_caller(error)
            raise

    return call
