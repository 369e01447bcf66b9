"""Records one specialisation of a kernel."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from .. import _native
from .._native import record as native
from ..errors import CompileError
from ..language import DataType, GlobalAddress, PlainValue, Tensor, int32
from ..language._context import Context, recording
from ..language.dtypes import element_of
from .errors import explain
from .function import KernelFunction
from .statements import Walker


class Kind(NamedTuple):
    """The type of a run-time parameter."""

    form: Literal["pointer", "tensor", "scalar"]
    dtype: DataType
    rank: int = 1
    #: A Python int, which has no width of its own.
    weak: bool = False


def record(
    function: KernelFunction,
    arguments: Mapping[str, object],
    *,
    debug: bool = False,
    cv_ratio: int = 1,
    custom_builtins: Mapping[str, Any] | None = None,
) -> _native.Kernel:
    """`arguments` has a `Kind` or a constant for each parameter. The former become the kernel's."""
    context = Context(debug=debug, has_sides=cv_ratio == 2)
    try:
        kernel = _record(function, arguments, context, custom_builtins or {})
        if context.has_sides and not context.uses_cube:
            # Such a kernel gets vector cores alone, one for each block.
            context = Context(debug=debug, has_sides=False)
            kernel = _record(function, arguments, context, custom_builtins or {})
        return kernel
    finally:
        for show in context.printed:
            show()


def _record(
    function: KernelFunction,
    arguments: Mapping[str, object],
    context: Context,
    builtins: Mapping[str, Any],
) -> _native.Kernel:
    definition, code = function._definition, function.fn.__code__
    walker = Walker(context, builtins, (code.co_filename, definition.lineno, 0))
    kinds = {name: kind for name, kind in arguments.items() if isinstance(kind, Kind)}

    def body(handles: list[native.Handle]) -> None:
        parameters = dict(zip(kinds, map(_parameter, kinds.values(), handles), strict=True))
        if walker.run(function, {**arguments, **parameters}) is not None:
            walker.place = walker.last_return
            raise CompileError("a kernel returns nothing; store its results with copy_out")

    token = recording.set(context)
    try:
        declared = [
            (element_of(kind.dtype), {"scalar": 0, "pointer": 1, "tensor": kind.rank}[kind.form])
            for kind in kinds.values()
        ]
        file = os.fsencode(code.co_filename)
        return native.kernel(_name(function), file, definition.lineno, declared, body)
    except Exception as error:
        failure = explain(error, [*walker.calls, walker.place])
    finally:
        recording.reset(token)
    raise failure  # Outside the handler, so that our own frames do not come along as its context.


def _name(function: KernelFunction) -> str:
    return function.fn.__name__.strip("<>")


def _parameter(kind: Kind, handle: native.Handle) -> object:
    if kind.form == "scalar":
        return PlainValue((handle,), int32 if kind.weak else None)
    if kind.form == "pointer":
        return GlobalAddress((handle,), kind.dtype)
    sizes = [PlainValue((native.size(handle, axis),), int32) for axis in range(kind.rank)]
    return Tensor((handle,), kind.dtype, sizes)
