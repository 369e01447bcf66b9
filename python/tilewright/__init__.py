"""Tile kernels for Ascend NPUs: fast on a CPU, and checked on a model of the core."""

from . import language
from ._frontend import CodegenError, UnsupportedSyntaxError
from ._native import version as __version__
from .errors import CompileError, Error, Finding, KernelError, UsageError
from .language import *  # noqa: F403

__all__ = ["CompileError", "Error", "Finding", "KernelError", "UsageError", "__version__"]
__all__ += ["CodegenError", "UnsupportedSyntaxError"]
__all__ += language.__all__
