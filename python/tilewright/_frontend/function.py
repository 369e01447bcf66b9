"""A function that is marked @jit: its parameters and its source."""

from __future__ import annotations

import functools
import inspect
import re
import types
import typing
from collections.abc import Callable
from typing import Any

from .._errors import Location, UsageError, blame_caller
from .._language import ConstExpr, DataType, GlobalAddress, Tensor
from .._language._context import recording
from .errors import CodegenError
from .sources import Definition, definition_of, source_of


class KernelFunction:
    """A kernel, or a helper that is inlined wherever a kernel calls it."""

    def __init__(self, fn: Callable[..., Any]) -> None:
        function = inspect.unwrap(fn)
        if not isinstance(function, types.FunctionType):
            raise UsageError(f"jit: expected a Python function, got {fn!r}")
        self.fn = function
        self._signature = inspect.signature(function)
        #: The parameters annotated `ConstExpr`, each with the classes that it takes if it says.
        self._constexprs: dict[str, type | tuple[type, ...] | None] = {}
        #: The parameters annotated `Tensor`, each with its dtype if it says.
        self._tensors: dict[str, DataType | None] = {}
        #: The parameters annotated `GlobalAddress`.
        self._pointers: set[str] = set()
        for name, parameter in self._signature.parameters.items():
            annotation = self._resolve(parameter.annotation)
            kind = typing.get_origin(annotation) or annotation
            detail = next(iter(typing.get_args(annotation)), None)
            if kind is ConstExpr:
                self._constexprs[name] = _classes(detail)
            elif kind is Tensor:
                self._tensors[name] = detail
            elif kind is GlobalAddress:
                self._pointers.add(name)

        # Now, as the file may be edited before the first launch.
        self._source = source_of(function)

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        context = recording.get()
        if context is not None:
            return context.inline(self, arguments, keywords)
        try:
            name = self.fn.__name__
            raise UsageError(f"'{name}' is a kernel; launch it as {name}[blocks](...)")
        except UsageError as error:
            blame_caller(error)
            raise

    def _resolve(self, annotation: Any) -> Any:
        if not isinstance(annotation, str):
            return annotation
        try:
            return self._resolve(eval(annotation, self.fn.__globals__, self._cells()))
        except Exception:
            # It names a local of the enclosing function, which has not been kept.
            name = re.fullmatch(r"((?:\w+\.)*)(ConstExpr|Tensor)(\[.*\])?", annotation)
            if name is None or name[1] == "torch.":
                return None
            return ConstExpr if name[2] == "ConstExpr" else Tensor

    def _cells(self) -> dict[str, Any]:
        """The variables of enclosing functions that this uses, as they are now."""
        pairs = zip(self.fn.__code__.co_freevars, self.fn.__closure__ or (), strict=True)
        return {name: cell.cell_contents for name, cell in pairs if _is_filled(cell)}

    @functools.cached_property
    def _definition(self) -> Definition:
        code = self.fn.__code__
        found = definition_of(code, self._source)
        if found is None:
            raise CodegenError(
                f"cannot read the source of '{code.co_name}'; define it with `def` in a file or "
                "in a notebook's cell",
                Location(code.co_filename, code.co_firstlineno),
            )
        return found


def _is_filled(cell: types.CellType) -> bool:
    try:
        cell.cell_contents  # noqa: B018
    except ValueError:
        return False
    return True


def _classes(annotation: Any) -> type | tuple[type, ...] | None:
    """What `isinstance` can check of an annotation."""
    origin = typing.get_origin(annotation) or annotation
    if origin not in (typing.Union, types.UnionType):
        return origin if isinstance(origin, type) and origin is not Any else None
    options = [_classes(option) for option in typing.get_args(annotation)]
    classes = tuple(option for option in options if isinstance(option, type))
    return classes if len(classes) == len(options) else None
