"""Tensors that torch_npu keeps on a card. Kernels work on them in place.

torch_npu hands its work to the card from a thread of its own, and a launch on its stream would
overtake that. So a launch waits for the work that is queued, and has ended when it returns.
"""

from __future__ import annotations

import sys
from typing import Any

from . import _native
from ._errors import UsageError

# NCHW, NHWC, ND and NCDHW. In the other formats, strides do not say where an element is.
_PLAIN_FORMATS = (0, 1, 2, 30)


def holds(tensor: Any) -> bool:
    return bool(tensor.device.type == "npu") and "torch_npu" in sys.modules


def describe(tensor: Any, element: int, label: str) -> _native.CardArray:
    """The tensor's memory, once all that is queued on its card's current stream has run."""
    torch, torch_npu = sys.modules["torch"], sys.modules["torch_npu"]
    if tensor.layout != torch.strided:
        raise UsageError(f"{label}: expected a dense tensor; pass its to_dense()")
    if (layout := int(torch_npu.get_npu_format(tensor))) not in _PLAIN_FORMATS:
        raise UsageError(
            f"{label}: the tensor is in the card's own format {layout}; pass"
            " torch_npu.npu_format_cast(tensor, 2)"
        )
    torch.npu.current_stream(tensor.device).synchronize()
    axes = zip(tensor.shape, tensor.stride(), strict=True)
    return _native.CardArray(tensor, tensor.device.index, tensor.data_ptr(), element, list(axes))


def is_stream(value: object) -> bool:
    return hasattr(type(value), "npu_stream")


def wait_for_stream(grid: object) -> None:
    """Lets the stream in `kernel[blocks, stream]` finish, if it is torch_npu's."""
    stream = grid[1] if isinstance(grid, tuple) and len(grid) == 2 else None
    if stream is None or "torch_npu" not in sys.modules:
        return
    npu = sys.modules["torch"].npu
    if is_stream(stream):
        stream.synchronize()
    elif isinstance(stream, sys.modules["ctypes"].c_void_p) and npu.is_initialized():
        npu.synchronize()
