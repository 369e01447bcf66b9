"""Tile kernels for Ascend NPUs: fast on a CPU, and checked on a model of the core."""

import typing as _typing

if _typing.TYPE_CHECKING:
    # To a type checker, a parameter annotated ConstExpr[int] is what it is in the kernel: an int.
    _T = _typing.TypeVar("_T")
    ConstExpr: _typing.TypeAlias = _typing.Annotated[_T, "known while recording"]

from . import _language, lib, ops, profiling, runtime
from ._autotune import Autotuner, Trial, autotune
from ._errors import CompileError, Error, Finding, KernelError, Location, UsageError
from ._frontend import CodegenError, UnsupportedSyntaxError
from ._jit import CompileOptions, JitFunction, jit
from ._language import *  # noqa: F403
from ._launch import LoadedKernel, load_kernel
from ._native import Report
from ._native import version as __version__
from ._sdk import sdk_path
from .runtime.config import Backend, KernelType, Platform, set_platform

__all__ = [
    "Autotuner",
    "Backend",
    "CodegenError",
    "CompileError",
    "CompileOptions",
    "Error",
    "Finding",
    "JitFunction",
    "KernelError",
    "KernelType",
    "LoadedKernel",
    "Location",
    "Platform",
    "Report",
    "Trial",
    "UnsupportedSyntaxError",
    "UsageError",
    "__version__",
    "autotune",
    "jit",
    "lib",
    "load_kernel",
    "ops",
    "profiling",
    "runtime",
    "sdk_path",
    "set_platform",
]
__all__ += _language.__all__

# Tracebacks and pickles name these, and must not name a private module.
for _kind in (
    *(Error, CompileError, CodegenError, UnsupportedSyntaxError, KernelError, UsageError),
    *(Finding, Location, Trial),
):
    _kind.__module__ = __name__


def __dir__() -> list[str]:
    return __all__
