"""What python/native/ops.cpp leaves to Python: making results, and arguments it cannot read."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable
from typing import Any

from . import _arrays
from ._errors import UsageError
from ._language.dtypes import array_name


def make_result(model: Any, shape: list[int], element: int) -> object:
    """An array with any contents: a PyTorch tensor if the model is one, else a NumPy array."""
    kind: type = type(model)
    empty, is_tensor = _maker(kind, element)
    if not is_tensor:
        return empty(shape)
    # PyTorch reads sizes faster one by one than from a list.
    return empty(*shape, device=model.device) if shape else empty((), device=model.device)


@functools.cache
def _maker(kind: type, element: int) -> tuple[Callable[..., object], bool]:
    name, torch = array_name(element), sys.modules.get("torch")
    if torch and issubclass(kind, torch.Tensor):
        return functools.partial(torch.empty, dtype=getattr(torch, name)), True
    import numpy

    return functools.partial(numpy.empty, dtype=numpy.dtype(name)), False


def adapt(value: Any, operation: str, name: str) -> tuple[object, int]:
    """Something that the extension reads as an array, and its element type."""
    import numpy

    if isinstance(value, int | float) and name != "out":
        value = numpy.array(value, numpy.float32)
    elif isinstance(value, numpy.generic):
        value = numpy.asarray(value)
    elif not hasattr(value, "__dlpack__"):
        raise UsageError(f"{operation}: expected an array as {name}, got a {type(value).__name__}")
    return _arrays.adapt(value, f"{operation}: {name}", wants_array=True)
