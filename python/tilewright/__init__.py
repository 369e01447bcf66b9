"""Tile kernels for Ascend NPUs: fast on a CPU, and checked on a model of the core."""

from ._native import version as __version__
from .errors import CompileError, Error, Finding, KernelError, UsageError

__all__ = ["CompileError", "Error", "Finding", "KernelError", "UsageError", "__version__"]
