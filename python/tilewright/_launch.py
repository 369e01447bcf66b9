"""What every kernel can do, whether it is a Python function or comes from a file.

A warm launch stays in python/native/call.cpp, which calls the private methods here for the rest.
"""

from __future__ import annotations

import abc
import operator
import os
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias, overload

from . import _arrays, _native, _tasks, _torch_npu
from ._errors import Error, UsageError, blame_caller, user_facing
from ._language import ConstExpr
from ._native import Report
from ._tasks import skips_launches
from .runtime import Stream

Role: TypeAlias = Literal["c", "t", "o"]
"""A constant, a tensor with its strides, or any other parameter."""
Described: TypeAlias = tuple[Any, int | None, int]
"""A value, its element type or None for a constant, and its rank or 0 for a number."""
Variant: TypeAlias = tuple[_native.Kernel, Callable[[], bool]]
"""A kernel, and the test of whether it is still the right one."""
TextStage: TypeAlias = Literal["tile", "pto", "pto-cpp", "ascendc", "llvm"]


class Plan(NamedTuple):
    """All that the extension needs for a warm launch, in the order in which it reads it."""

    roles: bytes
    positional: int
    names: tuple[str, ...]
    defaults: dict[str, object]
    variants: dict[bytes, Variant]
    constexpr: type = ConstExpr


def blocks_of(grid: Any, kernel: str) -> int | None:
    """The count in `kernel[blocks]` or `kernel[blocks, stream]`."""
    blocks, *rest = grid if isinstance(grid, tuple) and grid else (grid,)
    pointer = getattr(sys.modules.get("ctypes"), "c_void_p", Stream)
    stream = rest[0] if rest else None
    is_stream = isinstance(stream, Stream | pointer | None) or _torch_npu.is_stream(stream)
    if len(rest) > 1 or not is_stream:
        raise UsageError(
            f"{kernel}: expected [blocks] or [blocks, stream], got {list(grid)}; blocks have one"
            " axis, so pass the product and divide block_idx()"
        )
    try:
        count = None if blocks is None else operator.index(blocks)
    except TypeError:
        raise UsageError(f"{kernel}: expected a whole number of blocks, got {blocks!r}") from None
    if count is not None and not 0 <= count < 2**63:
        raise UsageError(f"{kernel}: expected a positive number of blocks, got {count}")
    return count


class Launchable(abc.ABC):
    __name__: str
    # `__getitem__` would otherwise make a kernel an endless sequence.
    __iter__ = None
    _plan: Plan

    def __getitem__(self, grid: int | tuple[int | None, object] | None) -> Callable[..., Report]:
        """`kernel[blocks](...)` runs the kernel and waits for it. None means one for each core."""
        if skips_launches.get():
            return lambda *args, **kwargs: Report()
        # `user_facing` would cost every launch two more calls.
        try:
            is_plain = type(grid) is int and 0 <= grid < 2**30
            blocks: Any = grid if is_plain else blocks_of(grid, self.__name__)
        except Error as error:
            blame_caller(error)
            raise

        def launch(*args: object, **kwargs: object) -> Report:
            try:
                if not is_plain:
                    _torch_npu.wait_for_stream(grid)
                if _tasks.listeners:
                    return _tasks.timed(
                        self.__name__, lambda: _native.launch(self, blocks, args, kwargs)
                    )
                return _native.launch(self, blocks, args, kwargs)
            except Error as error:
                blame_caller(error)
                raise

        return launch

    @overload
    def emit(self, stage: TextStage, /, *args: object, **kwargs: object) -> str: ...
    @overload
    def emit(self, stage: Literal["kernel"], /, *args: object, **kwargs: object) -> bytes: ...
    @user_facing
    def emit(self, stage: str, /, *args: object, **kwargs: object) -> str | bytes:
        """A stage of the kernel for such arguments, as `tilewright compile --emit` gives it.

        The chip and `insert_sync` are those of `set_platform`.
        """
        stages = _native.Stage.__members__
        if stage != "kernel" and (not isinstance(stage, str) or stage not in stages):
            raise UsageError(f"emit: expected one of {', '.join(stages)}, kernel, got {stage!r}")
        kernel = self._kernel_for(args, kwargs)
        if stage != "kernel":
            return kernel.emit(stages[stage])

        import tempfile
        from pathlib import Path

        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "kernel")
            kernel.save(bytes(path))
            return path.read_bytes()

    def _kernel_for(self, args: tuple[object, ...], kwargs: dict[str, object]) -> _native.Kernel:
        return _native.Call(self, args, kwargs).kernel()

    def _label(self, index: int) -> str:
        return f"{self.__name__}: argument {self._plan.names[index]}"

    def _adapt(self, index: int, value: object) -> tuple[object, int]:
        return _arrays.adapt(value, self._label(index), self._wants_array(index))

    def _copy(self, arrays: Iterable[_native.ArrayUse]) -> _arrays.Copies:
        return _arrays.Copies(arrays, self._label)

    @abc.abstractmethod
    def _wants_array(self, index: int) -> bool:
        """Whether a tensor of rank 0 is an array here, and not a number."""

    @abc.abstractmethod
    def _bind(
        self, args: tuple[object, ...], kwargs: dict[str, object]
    ) -> tuple[Sequence[object], object]:
        """Each parameter's value, and the options, of a call that is not plain."""

    @abc.abstractmethod
    def _specialise(
        self, key: bytes, arguments: list[Described], options: Any, named: list[object]
    ) -> _native.Kernel:
        """The kernel, when the plan has none. The key holds the addresses of `named`."""


class LoadedKernel(Launchable):
    """A kernel from a file. Its arguments go by position, and `emit` needs none."""

    def __init__(self, kernel: _native.Kernel) -> None:
        self._kernel = kernel
        self.__name__ = kernel.name
        count = len(kernel.ranks)
        role = b"o" if kernel.takes_pointers else b"t"
        self._plan = Plan(role * count, count, tuple(map(str, range(count))), {}, {})

    def __repr__(self) -> str:
        return f"<loaded kernel {self.__name__}>"

    def _kernel_for(self, args: tuple[object, ...], kwargs: dict[str, object]) -> _native.Kernel:
        return self._kernel

    def _wants_array(self, index: int) -> bool:
        return self._kernel.ranks[index] > 0

    def _bind(
        self, args: tuple[object, ...], kwargs: dict[str, object]
    ) -> tuple[Sequence[object], object]:
        given = f"the keyword {next(iter(kwargs))}" if kwargs else len(args)
        raise UsageError(
            f"{self.__name__}: expected {self._plan.positional} positional arguments, got {given}"
        )

    def _specialise(
        self, key: bytes, arguments: list[Described], options: Any, named: list[object]
    ) -> _native.Kernel:
        for index, (value, element, _) in enumerate(arguments):
            if element is None:
                raise UsageError(
                    f"{self._label(index)}: expected an array or a number, got the constant"
                    f" {value!r}"
                )
        self._plan.variants[key] = self._kernel, lambda: True
        return self._kernel


@user_facing
def load_kernel(path: str | os.PathLike[str], name: str = "") -> LoadedKernel:
    """Reads a .pto file, tile IR or a kernel file, or builds PTO C++ or Ascend C.

    Name the kernel if the file holds several, and the instance of a template: "f<half, 64>".
    """
    return LoadedKernel(_native.Kernel.load(os.fsencode(path), name))
