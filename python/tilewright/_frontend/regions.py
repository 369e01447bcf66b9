"""Loops and branches that run in the kernel, and the values that they carry.

Nothing here looks at syntax. A body is a function to call, and what it has changed is found by
comparing all that it can reach before and after. So variables, items of lists and accumulators
are carried alike, also when a helper changes them.
"""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from .._errors import CompileError
from .._language import LocalTensor, PlainValue, values
from .._language import range as KernelRange
from .._language._context import EVERY_SIDE, Parts, Sides, current, groups, part
from .._language.values import Missing
from .._native import record
from . import layouts
from .layouts import UNUSED, Fixed, Layout
from .scope import EXITS, RESULT, RETURNED, SKIPPING, Changeable, Scope, Slot, State

Body = Callable[[], None]
Layouts = dict[Slot, Layout]

_ONE_ARM = Missing("is assigned in only one arm of a run-time `if`; assign it before the `if` too")
_IN_LOOP = Missing("is assigned only inside a run-time loop; assign it before the loop too")

#: Each of these loops doubles the time to record what lies in it.
_MAX_LOOPS_RECORDED_AGAIN = 8


class Checkpoint:
    """A state of the recording and of the variables, to which the walk can go back."""

    def __init__(self, scope: Scope) -> None:
        self.changeable = Changeable(scope)
        self.state = self.changeable.read()
        self._native = record.checkpoint()
        self._printed = len(current().printed)
        self._unrolled = current().unrolled

    def roll_back(self) -> None:
        record.roll_back(self._native)
        self.changeable.write(self.state)
        del current().printed[self._printed :]
        current().unrolled = self._unrolled


def branch(scope: Scope, condition: PlainValue, then_arm: Body, else_arm: Body) -> None:
    if _run_sides_apart(scope, condition, lambda: branch(scope, condition, then_arm, else_arm)):
        return
    changeable = Changeable(scope)
    before = changeable.read()
    record.begin_branch(_here(condition))
    then_arm()
    first = changeable.read()
    changeable.write(before)
    record.begin_else([])
    else_arm()
    second = changeable.read()

    merged, changed = _merge(changeable, before, [first, second])
    for slot in [slot for slot in changed if first[slot] is True and second[slot] is False]:
        merged[slot] = condition
        del changed[slot]

    record.resume_then()
    record.begin_else(_handles(changeable, changed, first))
    results = record.end_branch(_handles(changeable, changed, second))
    _assign(changeable, changed, merged, _parts(changed, results), [first, second])


def for_loop(
    scope: Scope, loop: object, indices: KernelRange, body: Callable[[PlainValue], None]
) -> None:
    bounds = [indices.start, indices.stop, indices.step]
    if _run_sides_apart(scope, bounds, lambda: for_loop(scope, loop, indices, body)):
        return

    def trip(initial: list[record.Handle], enter: Callable[[list[record.Handle]], None]) -> None:
        buffers = min(indices.unroll_factor, record.max_buffers)
        start, stop, step = _here(bounds)
        index, *carried = record.begin_loop(start, stop, step, buffers, initial)
        enter(carried)
        body(values.wrap((index,), *bounds))

    _loop(scope, loop, trip, record.end_loop)


def while_loop(scope: Scope, loop: object, test: Callable[[], Any], body: Body) -> None:
    class SidesDifferError(Exception):
        pass

    def trip(initial: list[record.Handle], enter: Callable[[list[record.Handle]], None]) -> None:
        enter(record.begin_while(initial))
        condition = test()
        if len(groups(condition)) > 1:
            raise SidesDifferError
        enter(record.begin_while_body(_here(condition)))
        body()

    start = Checkpoint(scope)
    try:
        _loop(scope, loop, trip, record.end_while)
    except SidesDifferError:
        start.roll_back()
        _run_each(
            scope,
            [(side,) for side in current().active],
            lambda: while_loop(scope, loop, test, body),
        )


def _loop(
    scope: Scope,
    loop: object,
    trip: Callable[[list[record.Handle], Callable[[list[record.Handle]], None]], None],
    end: Callable[[list[record.Handle]], list[record.Handle]],
) -> None:
    """Records the loop again and again, until it carries all that a trip changes.

    A loop inside it starts with what it carried the last time, or nesting would take exponential
    time. `loop` is what identifies it.
    """
    context, start = current(), Checkpoint(scope)
    changeable, before = start.changeable, start.state
    guessed = _still_fitting(changeable, before, context.carried_before.get(loop, {}))
    carried = dict(guessed)
    entered: State = {}

    def enter(handles: list[record.Handle]) -> None:
        entered.update(before)
        _assign(changeable, carried, entered, _parts(carried, handles), [before])

    for recordings in itertools.count():
        with _opened(is_again=recordings > 0):
            trip(_handles(changeable, carried, before), enter)
        after = changeable.read()
        unchanged = [slot for slot in guessed if after.get(slot) is entered[slot]]
        guessed, is_settled = {}, not unchanged
        for slot, initial in before.items():
            known = carried.get(slot, Fixed(initial))
            layout = _join(changeable, slot, known, after.get(slot, _IN_LOOP))
            if slot in unchanged:
                del carried[slot]
            elif layout is not known:
                carried[slot], is_settled = layout, False
        if is_settled:
            break
        start.roll_back()

    variables = id(changeable.variables)
    context.carried_before[loop] = {s[1]: carried[s] for s in carried if s[0] == variables}
    if not context.open_loops:
        context.carried_before.clear()
    results = end(_handles(changeable, carried, after))
    state = dict.fromkeys(after, _IN_LOOP) | before
    _assign(changeable, carried, state, _parts(carried, results), [before, after])


def _still_fitting(changeable: Changeable, before: State, known: dict[str, Layout]) -> Layouts:
    """Only run-time values of the same type, as carrying those in vain changes nothing."""
    slots = {changeable.variable(name): layout for name, layout in known.items()}
    return {slot: each for slot, each in slots.items() if layouts.is_exact(each, before.get(slot))}


@contextlib.contextmanager
def _opened(*, is_again: bool) -> Iterator[None]:
    loops = current().open_loops
    if sum(loops) + is_again > _MAX_LOOPS_RECORDED_AGAIN:
        raise CompileError(
            f"loops that change a constant or a list, or that leave early, are nested more than "
            f"{_MAX_LOOPS_RECORDED_AGAIN} deep; merge some"
        )
    loops.append(is_again)
    try:
        yield
    finally:
        loops.pop()


def _run_sides_apart(scope: Scope, control: Any, run: Body) -> bool:
    """Records a loop or branch once for each side, if they see different controlling values."""
    alike = groups(control)
    if len(alike) > 1:
        _run_each(scope, alike, run)
    return len(alike) > 1


def _run_each(scope: Scope, alike: list[Sides], run: Body) -> None:
    context, changeable = current(), Changeable(scope)
    before, active = changeable.read(), context.active
    states = []
    for context.active in alike:
        changeable.write(before)
        run()
        states.append(changeable.read())
    context.active = active

    merged, changed = _merge(changeable, before, states)
    packed = {}
    for sides, state in zip(alike, states, strict=True):
        packed.update(dict.fromkeys(sides, _packed(changeable, changed, state)))
    columns = [[part(v, side) for v in packed.get(side, packed[active[0]])] for side in EVERY_SIDE]
    _assign(changeable, changed, merged, zip(*columns, strict=True), states)


def _merge(changeable: Changeable, before: State, states: list[State]) -> tuple[State, Layouts]:
    """What is the same at the end of all these paths, and the layouts of the rest."""
    exits = {changeable.variable(name) for name in (*EXITS, RESULT)}
    slots = {slot: None for state in states for slot in state}
    for state in states:
        has_returned = state.get(changeable.variable(RETURNED)) is True
        has_left = state.get(changeable.variable(SKIPPING)) is True
        for slot in slots:
            is_variable = slot[0] == id(changeable.variables) and slot not in exits
            if is_variable and has_returned:
                initial = before.get(slot, UNUSED)
                is_kept = all(other is state or other.get(slot) is initial for other in states)
                state[slot] = initial if is_kept else UNUSED
            elif isinstance(state.setdefault(slot, _ONE_ARM), Missing) and is_variable and has_left:
                state[slot] = UNUSED

    merged: State = {}
    changed: Layouts = {}
    for slot in slots:
        first: Layout = Fixed(states[0][slot])
        layout = first
        for state in states[1:]:
            layout = _join(changeable, slot, layout, state[slot])
        merged[slot] = states[0][slot]
        if layout is not first:
            changed[slot] = layout
    return merged, changed


def _join(changeable: Changeable, slot: Slot, layout: Layout, value: Any) -> Layout:
    joined = layouts.join(layout, value)
    if layouts.is_lost(joined) and isinstance(changeable.holders[slot[0]], list):
        raise CompileError(
            "this loop or branch changes the length of a list, but its body is recorded only once; "
            "loop with static_range, or assign to items that are there before"
        )
    return joined


def _here(value: Any) -> Any:
    return part(value, current().active[0])


def _packed(changeable: Changeable, changed: Layouts, state: State) -> list[values.Numeric]:
    changeable.write(state)  # A variable's accumulator must have the content of this path.
    return [leaf for slot, layout in changed.items() for leaf in layouts.pack(layout, state[slot])]


def _leaves(changed: Layouts) -> Iterator[layouts.Carried]:
    return (leaf for layout in changed.values() for leaf in layouts.leaves(layout))


def _handles(changeable: Changeable, changed: Layouts, state: State) -> list[record.Handle]:
    handles = []
    for leaf, value in zip(_leaves(changed), _packed(changeable, changed, state), strict=True):
        sides = EVERY_SIDE if leaf.differs_by_side else current().active[:1]
        handles += [part(value, side) for side in sides]
    return handles


def _parts(changed: Layouts, handles: list[record.Handle]) -> Iterator[Parts]:
    rest = iter(handles)
    for leaf in _leaves(changed):
        yield tuple(next(rest) for _ in (EVERY_SIDE if leaf.differs_by_side else EVERY_SIDE[:1]))


def _assign(
    changeable: Changeable,
    changed: Layouts,
    state: State,
    parts: Iterable[Parts],
    sources: list[State],
) -> None:
    rest = iter(parts)
    state.update({slot: layouts.unpack(layout, rest) for slot, layout in changed.items()})
    changeable.write(state)

    # A variable that was an accumulator on some path is now another object. Adding to it would
    # not reach the first, which matters if that can still be seen.
    renamed = [
        (state[slot], source[slot])
        for slot in changed
        for source in sources
        if slot[1] is not None and isinstance(state[slot], LocalTensor)
        if isinstance(source.get(slot), LocalTensor)
    ]
    if renamed:
        visible = {id(value) for value in state.values()}
        visible |= {id(item) for v in state.values() if isinstance(v, tuple) for item in v}
        for new, old in renamed:
            new._may_be += [tile for tile in (old, *old._may_be) if id(tile) in visible]
