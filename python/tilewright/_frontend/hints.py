"""The way out of Python's own errors, for those with habits from NumPy, PyTorch or Triton."""

from __future__ import annotations

import difflib
import inspect
import types
from collections.abc import Callable
from typing import Any

from .. import _language
from .._language import GlobalTensor, LocalTensor, PlainValue

_ON_TILES = {
    "amax": "x.max(axis)",
    "amin": "x.min(axis)",
    "astype": "x.to(dtype)",
    "cat": "concat(a, b, dim=axis)",
    "clamp": "minimum(maximum(x, low), high)",
    "clip": "minimum(maximum(x, low), high)",
    "concatenate": "concat(a, b, dim=axis)",
    "dot": "a @ b",
    "flatten": "x.ravel()",
    "float": "x.to(float32)",
    "half": "x.to(float16)",
    "inf": 'float("inf")',
    "max": "x.max(axis), or maximum(a, b)",
    "mean": "x.sum(axis) / count",
    "min": "x.min(axis), or minimum(a, b)",
    "ndim": "x.rank",
    "num_programs": "block_num()",
    "ones": "full(shape, 1, dtype)",
    "permute": "x.transpose(*axes)",
    "prod": "x.prod(axis)",
    "program_id": "block_idx()",
    "round": "x.to(int32, RoundMode.Rint)",
    "sum": "x.sum(axis)",
    "unsqueeze": "x.expand_dims(axis)",
    "view": "x.reshape(*shape)",
}


def for_error(error: Exception) -> str:
    """What to add to the error's text, or nothing."""
    if isinstance(error, AttributeError) and error.name:
        return _for_attribute(error.obj, error.name)
    text = str(error)
    if not isinstance(error, TypeError):
        return ""
    if "__array_ufunc__" in text:
        return "; NumPy cannot compute on a kernel's values, so use tilewright's function"
    if "'Tensor'" in text or "'GlobalTensor'" in text:
        return "; a tensor lies in global memory, so read a tile of it with copy_in"
    return (
        "; use x.to(int32, RoundMode.Rint)" if "LocalTensor doesn't define __round" in text else ""
    )


def for_call(function: Callable[..., Any], arguments: list[Any], keywords: dict[str, Any]) -> str:
    """The parameters of one of the language's functions, if these arguments do not fit them."""
    if not (getattr(function, "__module__", None) or "").startswith(_language.__name__):
        return ""
    signature = inspect.signature(function)
    try:
        signature.bind(*arguments, **keywords)
    except TypeError:
        plain = [each.replace(annotation=each.empty) for each in signature.parameters.values()]
        return f"; it takes {inspect.Signature(plain)}"
    return ""


def _for_attribute(owner: object, name: str) -> str:
    if isinstance(owner, GlobalTensor):
        return "; a tensor has only `dtype`, `rank` and `shape`, and copy_in reads a tile of it"
    is_package = isinstance(owner, types.ModuleType) and owner.__name__ == "tilewright"
    if not is_package and not isinstance(owner, LocalTensor | PlainValue):
        return ""
    if name in _ON_TILES and not isinstance(owner, PlainValue):
        return f"; write {_ON_TILES[name]}"
    if not is_package and name in _language.__all__:
        return f"; `{name}` is a function of tilewright, not a method"
    public = [each for each in dir(owner) if not each.startswith("_")]
    close = difflib.get_close_matches(name, public, n=1, cutoff=0.8)
    return f"; did you mean `{close[0]}`?" if close else ""
