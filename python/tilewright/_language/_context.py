"""The kernel that is being recorded, and the one way in which operations reach the builder.

The tile language runs one program for each block. An AscTile kernel with `cv_ratio=2` is three:
one on the cube and one on each vector sub-core, which see different block numbers and halves of a
tile. So a value has a part for each of these sides, and an operation is recorded once for each
different set of operands. In any other kernel, every value has one part.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from typing import Any, TypeVar

from .._errors import CompileError, Error, UsageError, blame_caller
from .._native.record import Handle, set_name

T = TypeVar("T")

Sides = tuple[int, ...]
CUBE: Sides = (0,)
VECTOR: Sides = (1, 2)
EVERY_SIDE: Sides = CUBE + VECTOR

#: One handle, or one for each side.
Parts = tuple[Handle, ...]


class Value:
    """Something that exists only when the kernel runs."""

    __slots__ = ()
    _parts: Parts

    # NumPy's scalars leave their operators to us.
    __array_ufunc__ = None

    @property
    def _home(self) -> Sides:
        """The sides whose memory holds this."""
        return EVERY_SIDE

    def _take_name(self, name: str) -> None:
        for handle in self._parts:
            set_name(handle, name)


class Context:
    """What the operations of one recording share."""

    def __init__(self, *, debug: bool, has_sides: bool) -> None:
        self.debug = debug
        self.has_sides = has_sides
        #: The sides that run the code being recorded.
        self.active = EVERY_SIDE if has_sides else CUBE
        # What has been seen so far. Together these decide how many sub-blocks the kernel gets.
        self.uses_cube = False
        self.syncs_blocks = False
        self.names_sub_blocks = False
        self.passes_tiles_between_sides = False
        self.sub_blocks_differ = False

        self.operation_count = 0
        #: The trips of unrolled loops and the inlined calls so far.
        self.unrolled = 0
        #: For each open loop, whether its body is being recorded again.
        self.open_loops: list[bool] = []
        #: What the loops inside the outermost one carried when they were last recorded.
        self.carried_before: dict[object, dict[str, Any]] = {}
        #: What `with mask(...)` does to the result of an elementwise operation.
        self.limit_lanes: Callable[[Any], Any] | None = None
        #: The output of `static_print`, held back as a loop's body may be recorded again.
        self.printed: list[Callable[[], None]] = []
        #: Inlines a call to a jit function.
        self.inline: Callable[[Any, Sequence[Any], dict[str, Any]], Any]


recording: ContextVar[Context | None] = ContextVar("recording", default=None)


def current() -> Context:
    context = recording.get()
    if context is None:
        raise UsageError("this operation belongs inside a kernel; mark its function with @jit")
    return context


def operation(function: Callable[..., T]) -> Callable[..., T]:
    """Keeps our frames out of the errors of a call outside any kernel."""

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> T:
        try:
            return function(*args, **kwargs)
        except Error as error:
            if recording.get() is None:
                blame_caller(error)
            raise

    return call


def give_name(value: object, name: str) -> None:
    """Tells the compiler a variable's name, for its findings and the code that it emits."""
    if isinstance(value, Value):
        value._take_name(name)


def part(argument: Any, side: int) -> Any:
    """The argument as the builder takes it on one side."""
    if isinstance(argument, Value):
        return argument._parts[side % len(argument._parts)]
    if isinstance(argument, list | tuple):
        return [part(item, side) for item in argument]
    return argument


def groups(arguments: Any, sides: Sides = EVERY_SIDE) -> list[Sides]:
    """The active ones of these sides, with those together that see the same arguments."""
    context = current()
    if not context.has_sides:
        return [context.active]
    found: list[tuple[Any, Sides]] = []
    for side in sides:
        if side in context.active:
            seen = _handles(part(arguments, side))
            alike = next((group for other, group in found if other == seen), ())
            found = [entry for entry in found if entry[0] != seen] + [(seen, (*alike, side))]
    return sorted(group for _, group in found)


def _handles(argument: Any) -> list[Handle]:
    if isinstance(argument, list):
        return [handle for item in argument for handle in _handles(item)]
    return [argument] if isinstance(argument, Handle) else []


def note_use(argument: Any, on: Sides) -> None:
    if isinstance(argument, list | tuple):
        for item in argument:
            note_use(item, on)
    elif isinstance(argument, Value) and on[0] not in argument._home and on != EVERY_SIDE:
        current().passes_tiles_between_sides = True


def compute(call: Callable[..., T], *arguments: Any, on: Sides = EVERY_SIDE) -> tuple[T, ...]:
    """Records an operation on these sides, and gives its result. The others get the first one's."""
    context = current()
    context.operation_count += 1
    note_use(arguments, on)
    alike = groups(arguments, on) or [context.active[:1]]
    results = [call(*part(arguments, group[0])) for group in alike]
    if len(results) == 1:
        return (results[0],)
    by_side = {side: result for group, result in zip(alike, results, strict=True) for side in group}
    return tuple(by_side.get(side, results[0]) for side in EVERY_SIDE)


def perform(call: Callable[..., None], *arguments: Any, on: Sides = VECTOR) -> None:
    """Records an operation that has an effect, if one of these sides runs here."""
    context = current()
    context.operation_count += 1
    note_use(arguments, on)
    for group in groups(arguments, on):
        context.sub_blocks_differ |= on == VECTOR and group != VECTOR
        call(*part(arguments, group[0]))


def require_every_side(what: str) -> None:
    context = current()
    if context.has_sides and context.active != EVERY_SIDE:
        raise CompileError(
            f"{what} needs both sub-blocks, but they reach this line apart; move it out of the "
            "branch or loop that depends on sub_block_idx() or block_idx(), or use "
            "block_idx() // sub_block_num(), which is the same in both"
        )
