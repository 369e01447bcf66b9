"""`asc.lib.runtime` and `asc.lib.profiling`, for programs that import them from there."""

import sys

from . import profiling, runtime

__all__ = ["profiling", "runtime"]
__path__: list[str] = []

sys.modules[f"{__name__}.profiling"] = profiling
sys.modules[f"{__name__}.runtime"] = runtime


def __dir__() -> list[str]:
    return __all__
