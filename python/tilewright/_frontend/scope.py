"""The variables of a function that is being walked, and all that a loop or branch can change."""

from __future__ import annotations

import ast
import collections
import functools
import types
from collections.abc import Callable, Mapping
from typing import Any

from .._errors import CompileError
from .._language import LocalTensor

# `break`, `continue` and `return` set these hidden variables, which loops and branches carry like
# any other. Each of the first three is a bool or a run-time mask, and implies those before it.
SKIPPING = "<skipping>"  # The rest of this trip does not run.
STOPPED = "<stopped>"  # Nor do later trips.
RETURNED = "<returned>"
RESULT = "<result>"
EXITS = (SKIPPING, STOPPED, RETURNED)


class Scope:
    def __init__(
        self, file: str, outer: Scope | None, surroundings: tuple[Mapping[str, Any], ...]
    ) -> None:
        self.file = file
        self.variables: dict[str, Any] = {}
        #: That of the enclosing function, for a comprehension or a nested function.
        self.outer = outer
        #: The closure and the globals.
        self.surroundings = surroundings
        #: The names that the function assigns somewhere, which hide those outside it.
        self.own_names: frozenset[str] = frozenset()

    def inner(self) -> Scope:
        return Scope(self.file, self, self.surroundings)


@functools.lru_cache(maxsize=256)
def assigned_names(definition: ast.AST) -> frozenset[str]:
    names, pending = set(), list(ast.iter_child_nodes(definition))
    while pending:
        node = pending.pop()
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
        elif not isinstance(node, ast.FunctionDef | ast.Lambda | ast.comprehension):
            pending += ast.iter_child_nodes(node)
    return frozenset(names)


class Nested:
    """A `def` or `lambda` inside a kernel."""

    def __init__(self, scope: Scope, call: Callable[..., Any]) -> None:
        self.scope = scope
        self.call = call

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self.call(*arguments, **keywords)


#: The identity of a dictionary and a key in it, or of a list or a tile and None.
Slot = tuple[int, Any]
State = dict[Slot, Any]


class Changeable:
    """The dictionaries, lists and accumulators that code in a scope can reach."""

    def __init__(self, scope: Scope) -> None:
        self.variables = scope.variables
        self.holders: dict[int, dict[Any, Any] | list[Any] | LocalTensor] = {}
        #: What can change but cannot be carried, with its first contents.
        self._fixed: list[tuple[Any, object]] = []
        pending: list[Any] = [scope]
        while pending:
            item = pending.pop()
            if id(item) in self.holders:
                continue
            if isinstance(item, dict | list | LocalTensor):
                self.holders[id(item)] = item
            if isinstance(item, Scope):
                pending += [item.variables, item.outer]
            elif isinstance(item, dict):
                pending += item.values()
            elif isinstance(item, list | tuple):
                pending += item
            elif isinstance(item, Nested):
                pending.append(item.scope)
            elif is_record(item):
                pending.append(vars(item))
            elif (contents := _contents(item)) is not None:
                self._fixed.append((item, contents))

    def variable(self, name: str) -> Slot:
        return id(self.variables), name

    def read(self) -> State:
        for item, contents in self._fixed:
            if _contents(item) != contents:
                raise CompileError(
                    f"this loop or branch changes a {type(item).__name__} in place, but its body "
                    "is recorded only once; use a list, or loop with static_range"
                )
        state: State = {}
        for identity, holder in self.holders.items():
            if isinstance(holder, dict):
                state.update(((identity, key), value) for key, value in holder.items())
            elif isinstance(holder, list):
                state[identity, None] = tuple(holder)
            else:
                state[identity, None] = holder._read()
        return state

    def write(self, state: State) -> None:
        """Touches only what differs: another thread may be reading a constant list."""
        present = self.read()
        for identity, key in present.keys() - state.keys():
            del self.holders[identity][key]  # type: ignore[union-attr]
        for slot, value in state.items():
            holder = self.holders[slot[0]]
            if slot in present and present[slot] is value:
                continue
            if isinstance(holder, dict):
                holder[slot[1]] = value
            elif isinstance(holder, list):
                if list(map(id, holder)) != list(map(id, value)):
                    holder[:] = value
            else:
                holder._write(value)


def _contents(item: Any) -> object:
    if isinstance(item, set | collections.deque | bytearray):
        return list(map(id, item))
    return item.tobytes() if hasattr(type(item), "tobytes") else None


def is_record(item: object) -> bool:
    """Whether a kernel may assign to the object's attributes."""
    is_dataclass = hasattr(type(item), "__dataclass_fields__") and hasattr(item, "__dict__")
    return is_dataclass or isinstance(item, types.SimpleNamespace)
