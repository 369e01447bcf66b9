"""Records one specialisation of a kernel."""

from __future__ import annotations

import contextlib
import os
import warnings
from collections.abc import Callable, Mapping
from typing import Any, Literal, NamedTuple

from .. import _native
from .._errors import CompileError
from .._language import DataType, GlobalAddress, PlainValue, Tensor, int32
from .._language._context import Context, give_name, recording
from .._language.dtypes import element_of
from .._native import record as native
from .errors import CodegenError, explain
from .function import KernelFunction
from .statements import Walker


class Kind(NamedTuple):
    """The type of a run-time parameter."""

    form: Literal["pointer", "tensor", "scalar"]
    dtype: DataType
    rank: int = 1
    #: A Python int, which has no width of its own.
    weak: bool = False


class _Recording(NamedTuple):
    kernel: _native.Kernel
    context: Context


def record(
    function: KernelFunction,
    arguments: Mapping[str, object],
    *,
    debug: bool = False,
    cv_ratio: int = 1,
    custom_builtins: Mapping[str, Any] | None = None,
) -> _native.Kernel:
    """`arguments` has a `Kind` or a constant for each parameter. The former become the kernel's."""
    printed: list[Callable[[], None]] = []

    def attempt(has_sides: bool) -> _Recording:
        nonlocal printed
        context = Context(debug=debug, has_sides=has_sides)
        printed = context.printed
        return _Recording(_record(function, arguments, context, custom_builtins or {}), context)

    try:
        first = attempt(cv_ratio == 2)
        if cv_ratio == 2 and not first.context.uses_cube:
            # Such a kernel gets vector cores alone, one for each block.
            return attempt(False).kernel
        if cv_ratio == 1 and first.context.uses_cube and first.context.syncs_blocks:
            return _choose_sub_blocks(function, first, lambda: attempt(True))
        return first.kernel
    finally:
        for show in printed:
            show()


def _choose_sub_blocks(
    function: KernelFunction, one: _Recording, record_two: Callable[[], _Recording]
) -> _native.Kernel:
    """In AscTile, `sync_all` keeps the second vector sub-block running despite `cv_ratio=1`.

    That one is given no tile by the cube and gives it none, so a kernel that passes tiles with no
    regard to sub-blocks can only be meant for one.
    """
    if one.context.names_sub_blocks:
        return record_two().kernel
    if one.context.passes_tiles_between_sides:
        with contextlib.suppress(CodegenError):
            if not record_two().context.sub_blocks_differ:
                return one.kernel
        chosen, outcome = one, "it passes tiles between cube and vector code, so here it gets one"
    else:
        chosen, outcome = record_two(), "so it does here"
        if not chosen.context.sub_blocks_differ:
            return one.kernel
    warnings.warn_explicit(
        f"'{_name(function)}' has a matmul and sync_all(), for which AscTile runs two vector "
        f"sub-blocks that see block_idx() as 2b and 2b + 1; {outcome}. Pass cv_ratio=2 if you mean "
        "two, or write block_idx() // sub_block_num() if you mean block b",
        RuntimeWarning,
        function.fn.__code__.co_filename,
        function._definition.lineno,
    )
    return chosen.kernel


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
        for name, parameter in parameters.items():
            give_name(parameter, name)
        if walker.run(function, {**_own_copy(dict(arguments), {}), **parameters}) is not None:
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


def _own_copy(constant: Any, copies: dict[int, Any]) -> Any:
    """A kernel may assign to items of its constants, which no later recording must see."""
    if type(constant) is tuple:
        return tuple(_own_copy(item, copies) for item in constant)
    if type(constant) not in (list, dict):
        return constant
    if id(constant) not in copies:
        copy = copies[id(constant)] = constant.copy()
        for key, item in constant.items() if type(constant) is dict else enumerate(constant):
            copy[key] = _own_copy(item, copies)
    return copies[id(constant)]


def _name(function: KernelFunction) -> str:
    return function.fn.__name__.strip("<>")


def _parameter(kind: Kind, handle: native.Handle) -> object:
    if kind.form == "scalar":
        return PlainValue((handle,), int32 if kind.weak else None)
    if kind.form == "pointer":
        return GlobalAddress((handle,), kind.dtype)
    sizes = [PlainValue((native.size(handle, axis),), int32) for axis in range(kind.rank)]
    return Tensor((handle,), kind.dtype, sizes)
