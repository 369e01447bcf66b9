"""Tile kernels for Ascend NPUs: fast on a CPU, and checked on a model of the core."""

import typing

if typing.TYPE_CHECKING:
    # To a type checker, a parameter annotated ConstExpr[int] is what it is in the kernel: an int.
    _T = typing.TypeVar("_T")
    ConstExpr: typing.TypeAlias = typing.Annotated[_T, "known while recording"]

from . import language, lib, ops, profiling, runtime
from ._autotune import Autotuner, autotune
from ._frontend import CodegenError, UnsupportedSyntaxError
from ._jit import CompileOptions, JitFunction, jit
from ._launch import LoadedKernel, load_kernel
from ._native import Report
from ._native import version as __version__
from ._sdk import sdk_path
from .errors import CompileError, Error, Finding, KernelError, UsageError
from .language import *  # noqa: F403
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
    "Platform",
    "Report",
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
__all__ += language.__all__
