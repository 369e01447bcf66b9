"""Tells when a recorded kernel is stale, and which constants give the same kernel.

Recording reads globals and closures, and calls plain functions that read more. The bytecode names
all that they can reach, so a walk from the kernel finds it, and each launch compares identities.
"""

from __future__ import annotations

import collections
import contextvars
import dis
import enum
import functools
import operator
import os
import sys
import types
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import Any

from . import _native
from ._frontend import KernelFunction
from ._language import ConstExpr, DataType

_ABSENT = object()
_IMMUTABLE = (type(None), int, float, complex, str, bytes, range, enum.Enum, DataType)
# With these, code can read attributes that it does not name.
_REFLECTION = frozenset({"getattr", "vars", "__dict__", "asdict", "astuple"})
# And with these, globals that it does not name.
_UNTRACEABLE = frozenset({"globals", "eval", "exec"})
_PLATFORM_QUERIES = frozenset({"current_platform", "get_soc_version", "is_model"})
_STANDARD_LIBRARY = os.__file__.removesuffix("os.py")


def parts_of(value: Any) -> tuple[object, ...] | None:
    """What a constant consists of, beside its type. None if only its identity tells it apart."""
    if isinstance(value, enum.Enum | type | types.FunctionType):
        return None
    if isinstance(value, DataType):
        return (value.name,)
    if isinstance(value, ConstExpr):
        return (value.value,)
    if isinstance(value, types.SimpleNamespace):
        value = vars(value)
    elif hasattr(type(value), "__dataclass_fields__"):
        fields = {name: getattr(value, name, None) for name in value.__dataclass_fields__}
        value = fields | getattr(value, "__dict__", {})
    if isinstance(value, dict):
        return (*value, *value.values())
    if isinstance(value, set | frozenset):
        return tuple(value)
    if isinstance(value, range | slice):
        return value.start, value.stop, value.step
    if isinstance(value, types.MethodType):
        return value.__func__, value.__self__
    if isinstance(value, functools.partial):
        return value.func, value.args, value.keywords
    contents = _contents_of(value)
    return contents and (*contents, *_objects_in(value))


def _objects_in(array: Any) -> list[object]:
    return list(array.flat) if str(getattr(array, "dtype", "")) == "object" else []


def _contents_of(value: Any) -> tuple[object, ...] | None:
    """The type, shape and bytes of an array. None for anything else."""
    numpy, torch = sys.modules.get("numpy"), sys.modules.get("torch")
    if torch and isinstance(value, torch.Tensor):
        if value.is_meta or value.layout != torch.strided:
            return None
        flat = value.detach().cpu().reshape(-1).contiguous()
        return value.dtype, value.shape, flat.view(torch.uint8).numpy().tobytes()
    if numpy and isinstance(value, numpy.ndarray | numpy.generic):
        return value.dtype.str, value.dtype.type, value.shape, value.tobytes()
    try:
        with memoryview(value) as view:
            return view.format, view.shape, view.tobytes()
    except (TypeError, ValueError):
        return None


def _package_of(module: str | None) -> str:
    return str(module).partition(".")[0]


def _is_library(module: str | None) -> bool:
    """Whether the module is one whose code and globals are taken never to change."""
    if module == "builtins":
        return True
    package = _package_of(module)
    if package in sys.stdlib_module_names:
        file = getattr(sys.modules.get(package), "__file__", None)
        return file is None or file.startswith(_STANDARD_LIBRARY)
    return package in ("tilewright", "numpy", "torch")


def _is_installed(module: str | None) -> bool:
    file = getattr(sys.modules.get(str(module)), "__file__", None) or ""
    return "/site-packages/" in file or "/dist-packages/" in file


def _instructions(code: types.CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _instructions(constant)


def _has_items(collection: Collection[object], items: tuple[object, ...]) -> bool:
    return len(collection) == len(items) and all(map(operator.is_, collection, items))


class Guards:
    """A snapshot of everything that these objects can read."""

    def __init__(self, roots: Iterable[object]) -> None:
        self._items: list[tuple[Mapping[str, object], str, object]] = []
        self._attributes: list[tuple[object, str, object]] = []
        self._tests: list[Callable[[], bool]] = []

        self._pending = list(roots)[::-1]
        self._kernel_packages: set[str] = set()
        self._seen: dict[object, object] = {}
        # The attributes that any of the code names, and the objects that they may belong to.
        self._names = {"value"}
        self._owners: list[object] = []
        while self._pending:
            while self._pending:
                self._visit(self._pending.pop())
            for owner in self._owners:
                self._guard_attributes(owner)
        if self._names & _PLATFORM_QUERIES:
            platform = _native.platform()
            self._tests.append(lambda: _native.platform() == platform)

    def hold(self) -> bool:
        for namespace, name, value in self._items:
            if namespace.get(name, _ABSENT) is not value:
                return False
        try:
            for owner, name, value in self._attributes:
                if getattr(owner, name) is not value:
                    return False
        except (AttributeError, ValueError):
            return False
        return not self._tests or all(test() for test in self._tests)

    def _is_opaque(self, module: str | None) -> bool:
        """The code of an installed package could lead anywhere, so only a kernel's own is read."""
        is_foreign = _is_installed(module) and _package_of(module) not in self._kernel_packages
        return is_foreign or _is_library(module)

    def _is_new(self, owner: object, name: str | None = None) -> bool:
        key = id(owner), name
        is_new = key not in self._seen
        self._seen[key] = owner
        return is_new

    def _guard_item(self, owner: object, namespace: Mapping[str, object], name: str) -> None:
        if self._is_new(owner, name):
            self._pending.append(namespace.get(name, _ABSENT))
            self._items.append((namespace, name, self._pending[-1]))

    def _guard_attribute(self, owner: object, name: str) -> None:
        if not self._is_new(owner, name):
            return
        try:
            self._pending.append(getattr(owner, name))
        except (AttributeError, ValueError):  # An empty slot or cell.
            return
        self._attributes.append((owner, name, self._pending[-1]))

    def _guard_collection(self, collection: Collection[object]) -> None:
        items = tuple(collection)
        self._tests.append(functools.partial(_has_items, collection, items))
        self._pending += items

    def _visit(self, value: Any) -> None:
        # A class of the user's, such as an enum, may have methods.
        is_plain = isinstance(value, _IMMUTABLE) and _is_library(type(value).__module__)
        if value is _ABSENT or is_plain or not self._is_new(value):
            return
        if isinstance(value, KernelFunction):
            self._kernel_packages.add(_package_of(value.fn.__module__))
            self._visit_function(value.fn)
        elif isinstance(value, types.FunctionType):
            if self._is_opaque(value.__globals__.get("__name__")):
                self._pending.append(getattr(value, "__wrapped__", None))
                self._names |= _PLATFORM_QUERIES & {value.__name__}
            else:
                self._visit_function(value)
        elif isinstance(value, types.MethodType | functools.partial):
            self._pending += parts_of(value) or ()
        elif isinstance(value, staticmethod | classmethod):
            self._pending.append(value.__func__)
        elif isinstance(value, property):
            self._pending.append(value.fget)
        elif isinstance(value, types.BuiltinFunctionType):
            self._pending.append(value.__self__)
        elif isinstance(value, types.ModuleType):
            if not _is_library(value.__name__):
                self._owners.append(value)
        elif isinstance(value, contextvars.ContextVar):
            self._pending.append(held := value.get(_ABSENT))
            self._tests.append(lambda: value.get(_ABSENT) is held)
        elif (contents := _contents_of(value)) is not None:
            self._tests.append(lambda: _contents_of(value) == contents)
            self._pending += _objects_in(value)
        else:
            self._visit_container(value)
            self._owners.append(value)

    def _visit_container(self, value: object) -> None:
        if isinstance(value, tuple | frozenset):
            self._pending += value
        elif isinstance(value, list | set | collections.deque):
            self._guard_collection(value)
        elif isinstance(value, dict | types.MappingProxyType):
            self._guard_collection(value.keys())
            self._guard_collection(value.values())

    def _visit_function(self, function: Any) -> None:
        self._owners.append(function)
        self._guard_attribute(function, "__code__")
        for name in ("__defaults__", "__kwdefaults__"):
            if getattr(function, name):
                self._guard_attribute(function, name)
        for cell in function.__closure__ or ():
            self._guard_attribute(cell, "cell_contents")
        for instruction in _instructions(function.__code__):
            name = instruction.argval
            if instruction.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
                if not name.isidentifier():  # pytest's, for rewritten assertions.
                    continue
                self._guard_item(function.__globals__, function.__globals__, name)
                self._names |= _REFLECTION & {name}
                if name in _UNTRACEABLE and name not in function.__globals__:
                    self._tests.append(lambda: False)
            elif instruction.opname == "IMPORT_NAME":
                self._pending.append(sys.modules.get(name))
            elif instruction.opcode in dis.hasname:
                self._names.add(name)

    def _guard_hidden_state(self, owner: object, opaque_classes: list[type]) -> None:
        """Code that is not read may serve items or attributes, as in UserDict or nn.Module."""
        state = vars(owner)
        if any("__getitem__" in vars(kind) for kind in opaque_classes):
            for name in list(state):
                self._guard_item(owner, state, name)
        if any("__getattr__" in vars(kind) for kind in opaque_classes):
            for table in [each for each in state.values() if isinstance(each, dict)]:
                for name in self._names & table.keys():
                    self._guard_item(table, table, name)

    def _guard_attributes(self, owner: object) -> None:
        """Guards each namespace that a look-up passes, up to the one that has the name."""
        kind = owner if isinstance(owner, type) else type(owner)
        chain: list[object] = [c for c in kind.__mro__ if not self._is_opaque(c.__module__)]
        if kind is not owner and hasattr(owner, "__dict__"):
            chain.insert(0, owner)
            self._guard_hidden_state(owner, [c for c in kind.__mro__ if c not in chain[1:]])
        for depth, holder in enumerate(chain):
            for name, value in list(vars(holder).items()):
                if name.startswith("__") and name.endswith("__"):
                    # Operators and calls use these without naming them.
                    is_read = isinstance(value, types.FunctionType)
                else:
                    is_read = name in self._names or not self._names.isdisjoint(_REFLECTION)
                if not is_read:
                    continue
                if isinstance(value, types.MemberDescriptorType):
                    self._guard_attribute(owner, name)
                for passed in chain[: depth + 1]:
                    self._guard_item(passed, vars(passed), name)
