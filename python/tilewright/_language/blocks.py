"""Blocks, sub-blocks and loops."""

from __future__ import annotations

import builtins
import contextlib
from collections.abc import Iterator
from typing import Any

from .._errors import CompileError
from .._native import record
from . import values
from ._context import EVERY_SIDE, compute, current, perform, require_every_side
from .dtypes import element_of, int32, int64
from .enums import DistribMode, member
from .values import Index, PlainValue


def _by_side(cube: int, first: int, second: int, role: str = "") -> PlainValue:
    current().names_sub_blocks = True
    wanted = (cube, first, second) if current().has_sides else (cube,)
    made = {number: record.scalar(number, element_of(int64)) for number in dict.fromkeys(wanted)}
    return PlainValue(tuple(made[number] for number in wanted), int32, role)


def block_idx() -> PlainValue:
    """This block's number, from 0.

    In a kernel with a matmul, and `cv_ratio=2` or `sync_all`, there are two vector sub-blocks.
    Their code sees `2 * block + sub_block_idx()`.
    """
    (block,) = compute(record.block_idx)
    if not current().has_sides:
        return PlainValue((block,), int32, "block_idx")
    even = record.binary("mul", block, 2)
    return PlainValue((block, even, record.binary("add", even, 1)), int32, "block_idx")


def block_num() -> PlainValue:
    """The number of blocks in the launch."""
    return PlainValue(compute(record.block_num), int32)


def sub_block_idx() -> PlainValue:
    """0, or the number of the vector sub-block in a kernel that has two."""
    return _by_side(0, 0, 1)


def sub_block_num() -> PlainValue:
    """1, or 2 in the vector code of a kernel that has two sub-blocks."""
    return _by_side(1, 2, 2, "sub_block_num")


def sync_all(*, is_aiv_only: bool = True) -> None:
    """Waits until every block has come here. Their earlier writes are then visible."""
    current().syncs_blocks = True
    require_every_side("sync_all")
    perform(record.barrier, on=EVERY_SIDE)


def cv_strategy(split: DistribMode) -> contextlib.AbstractContextManager[None]:
    """In a `with`, a hint to share vector work between the sub-blocks. It changes no value."""
    if member(DistribMode, split) not in (DistribMode.SplitByM, DistribMode.SplitByN):
        raise CompileError(f"cv_strategy: expected SplitByM or SplitByN, got {split}")
    return contextlib.nullcontext()


class range:
    """The indices of a `for` loop that runs in the kernel, as Python's `range`.

    `unroll_factor` says how many trips' tiles may be in flight. `gm_barrier` and `parallel` have no
    effect: a trip always sees what the one before has stored.
    """

    def __init__(
        self,
        start: Index,
        stop: Index | None = None,
        step: Index = 1,
        *,
        unroll_factor: int = 1,
        gm_barrier: bool = False,
        parallel: bool = False,
    ) -> None:
        bounds = (0, start, step) if stop is None else (start, stop, step)
        self.start, self.stop, self.step = values.indices("range", "a bound", bounds)
        self.unroll_factor = values.constant("range", "unroll_factor", unroll_factor)
        if self.unroll_factor < 1:
            raise CompileError(f"range: expected an unroll_factor from 1, got {unroll_factor}")

    # Outside the head of a `for`, as in a comprehension, it is Python's.
    def _constant(self) -> builtins.range:
        return static_range(self.start, self.stop, self.step)

    def __iter__(self) -> Iterator[int]:
        return iter(self._constant())

    def __len__(self) -> int:
        return len(self._constant())

    def __getitem__(self, position: Any) -> Any:
        return self._constant()[position]


def static_range(start: Any, stop: Any = None, step: Any = 1) -> builtins.range:
    """The indices of a loop that is unrolled while the kernel is recorded. Each is a Python int."""
    bounds = (0, start, step) if stop is None else (start, stop, step)
    return builtins.range(*values.constants("a loop that is unrolled", "a bound", bounds))
