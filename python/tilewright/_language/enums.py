"""The named choices that operations take."""

from __future__ import annotations

import enum
from typing import TypeVar

from .._errors import CompileError

TensorLocation = enum.Enum("TensorLocation", "Auto UB L1 L0A L0B L0C BT FIX")
TensorLocation.__doc__ = "Where a tile lives on the chip. The compiler decides, so it is a hint."

DistribMode = enum.Enum("DistribMode", "FullVec0 FullVec1 SplitByM SplitByN JoinByM JoinByN")
DistribMode.__doc__ = "How `copy` shares a tile between the two vector sub-blocks."


class RoundMode(enum.Enum):
    """How a cast rounds."""

    # From 0, the values are those of the library's Rounding.
    Default = -2
    NoRound = -1
    Rint = 0
    Round = 1
    Trunc = 2
    Floor = 3
    Ceil = 4
    Odd = 5


E = TypeVar("E", bound=enum.Enum)


def member(kind: type[E], choice: object) -> E:
    """The member that was given as itself or by its name."""
    if isinstance(choice, kind):
        return choice
    for name, candidate in kind.__members__.items():
        if isinstance(choice, str) and choice.lower() == name.lower():
            return candidate
    names = ", ".join(kind.__members__)
    raise CompileError(f"expected a {kind.__name__} ({names}), got {choice!r}")
