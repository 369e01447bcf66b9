"""Turns whatever is raised during a recording into an error at the user's line."""

from __future__ import annotations

import os
from collections.abc import Sequence

from .. import _native
from .._errors import CompileError, Error, Location
from . import hints

#: A file, a line and a column.
Place = tuple[str, int, int]

_MAX_NOTES = 8


class CodegenError(CompileError):
    """A mistake in a @jit function."""


class UnsupportedSyntaxError(CodegenError):
    """A @jit function uses a part of Python that has no meaning in a kernel."""


def _plain_calls(error: BaseException) -> list[Place]:
    """The lines in functions of the user's that Python itself was running."""
    places: list[Place] = []
    trace = error.__traceback__
    while trace is not None:
        module = trace.tb_frame.f_globals.get("__name__") or ""
        if module.startswith(__name__.rpartition(".")[0]):
            places.clear()
        elif module.partition(".")[0] not in ("tilewright", "contextlib", "inspect"):
            places.append((trace.tb_frame.f_code.co_filename, trace.tb_lineno, 0))
        trace = trace.tb_next
    return places


def explain(error: Exception, places: Sequence[Place]) -> CodegenError:
    """`places` are the open calls from the kernel inwards, and then where the walk has got to."""
    if isinstance(error, RecursionError):
        message = "calls are nested too deeply; does a function call itself without end?"
    elif isinstance(error, Error):
        message = error.message
    else:
        message = f"{type(error).__name__}: {error}{hints.for_error(error)}"
    chain = [*places, *_plain_calls(error)]
    if isinstance(error, Error) and error.location.file:
        own = error.location.file, error.location.line, error.location.column
        chain += [] if own in chain else [own]
    *callers, last = chain

    kind = type(error) if isinstance(error, CodegenError) else CodegenError
    location = Location(*last)
    texts = [_text(message, last)]
    for caller in list(dict.fromkeys(reversed(callers)))[:_MAX_NOTES]:
        texts.append(_text("called from here", caller).replace(": error: ", ": note: ", 1))
    return kind(message, location, "\n".join(texts))


def _text(message: str, place: Place) -> str:
    file, line, column = place
    return _native.error_text(message, os.fsencode(file), line, column)
