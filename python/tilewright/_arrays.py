"""Arguments that the extension cannot use as they are: odd types, and arrays that need a copy."""

from __future__ import annotations

import itertools
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, NamedTuple

from . import _native, _torch_npu
from ._errors import UsageError
from ._language import dtypes

if TYPE_CHECKING:
    from numpy.typing import NDArray

_NOT_IN_NUMPY = ("bfloat16", "float8")


def adapt(value: Any, label: str, wants_array: bool) -> tuple[object, int]:
    """A Python number or something that the extension reads as an array, and its element type."""
    numpy, torch = sys.modules.get("numpy"), sys.modules.get("torch")
    is_tensor = torch is not None and isinstance(value, torch.Tensor)
    name = str(getattr(value, "dtype", "")).removeprefix("torch.")
    dtype = dtypes.named(name)
    if (numpy and isinstance(value, numpy.generic)) or (
        is_tensor and value.ndim == 0 and not wants_array
    ):
        if dtype is None:
            raise UsageError(f"{label}: expected an integer, a float or a bool, got a {name}")
        return float(value.item()) if dtype.is_float() else value.item(), dtype._element
    if isinstance(value, float):
        return float(value), dtypes.float64._element
    if isinstance(value, int):
        if not -(2**63) <= value < 2**63:
            raise UsageError(f"{label}: expected an integer that fits in 64 bits, got {value}")
        return int(value), dtypes.int64._element
    if numpy and isinstance(value, numpy.ndarray) and dtype and name.startswith(_NOT_IN_NUMPY):
        return value.view(f"u{dtype.sizeof()}"), dtype._element
    is_on_card = is_tensor and _torch_npu.holds(value)
    if torch and is_tensor and dtype and name.startswith("float8") and not is_on_card:
        # Older releases do not export these.
        return adapt(value.detach().view(torch.uint8), label, True)[0], dtype._element

    if torch and is_tensor:
        _native.meet_torch(torch.Tensor, torch.autograd.graph.increment_version)
        if value.is_neg():
            raise UsageError(f"{label}: the tensor is lazily negated; pass its resolve_neg()")
    if is_on_card and dtype:
        return _torch_npu.describe(value, dtype._element, label), dtype._element
    if (element := _native.element_of(value)) is not None:
        return value, element
    cause = "its memory is not in this process"
    if hasattr(value, "__dlpack__"):
        try:
            capsule = _export(value.detach() if is_tensor else value)
            if (element := _native.element_of(capsule)) is not None:
                return capsule, element
        except (BufferError, RuntimeError, TypeError, ValueError) as error:
            cause = str(error).partition("\n")[0]
    raise UsageError(f"{label}: {_refusal(value, name, cause)}")


def _export(array: Any) -> object:
    with suppress(TypeError):  # From a producer that is older than DLPack 1.0.
        return array.__dlpack__(max_version=(1, 0))
    return array.__dlpack__()


def _refusal(value: object, dtype: str, cause: str) -> str:
    if dtype and dtypes.named(dtype) is None:
        way_out = "convert it to float32" if "float" in dtype else "convert it"
        known = ", ".join(dtypes.array_name(each._element) for each in dtypes.BY_ELEMENT)
        return f"expected an array of {known}, got one of {dtype}; {way_out}"
    if not hasattr(value, "__dlpack__"):
        return (
            f"expected an array or a number, got a {type(value).__name__}; to use it while"
            " compiling, annotate the parameter with ConstExpr"
        )
    if (device := str(getattr(value, "device", "cpu"))) != "cpu":
        return f"expected an array in the host's memory, got one on {device}; move it to the cpu"
    return f"expected a dense array in the host's memory, but {cause}"


class Layout(NamedTuple):
    """Where an array is. Strides count bytes."""

    address: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    itemsize: int
    may_overlap_itself: bool

    def view(self) -> NDArray[Any]:
        """The elements as unsigned integers. It does not keep them alive."""
        import numpy

        if 0 in self.shape:
            return numpy.empty(self.shape, f"u{self.itemsize}")
        interface = {"version": 3, "data": (self.address, False), "typestr": f"<u{self.itemsize}"}
        interface |= {"shape": self.shape, "strides": self.strides}
        return numpy.asarray(SimpleNamespace(__array_interface__=interface))

    def may_overlap(self, other: Layout) -> bool:
        import numpy

        # The exact answer can take exponential time. NumPy's annotation lacks this documented use.
        limit: Any = 1_000_000
        try:
            return bool(numpy.shares_memory(self.view(), other.view(), max_work=limit))
        except numpy.exceptions.TooHardError:
            return True


class Copies:
    """Row-major copies of the arrays that need one. Arguments that are one array share theirs."""

    def __init__(self, arrays: Iterable[_native.ArrayUse], label: Callable[[int], str]) -> None:
        uses = []
        self._on_card: dict[Layout, Any] = {}
        for index, fields, is_usable, is_written, tensor in arrays:
            uses.append((index, Layout(*fields), is_usable, is_written))
            if tensor is not None:
                self._on_card[Layout(*fields)] = tensor.detach()
        copied = {layout for _, layout, is_usable, _ in uses if not is_usable}
        self._written = {layout for _, layout, _, is_written in uses if is_written}

        def refuse(index: int, cause: str) -> UsageError:
            return UsageError(
                f"{label(index)}: it is not contiguous, so the kernel would get a copy, but"
                f" {cause}; pass a contiguous array, or annotate the parameter with Tensor"
            )

        for index, layout, *_ in uses:
            if layout in copied & self._written and layout.may_overlap_itself:
                raise refuse(index, "it is written and its elements overlap")
        for (index, one, *_), (position, other, *_) in itertools.permutations(uses, 2):
            is_hazard = one in copied and one != other and self._written & {one, other}
            if is_hazard and one.may_overlap(other):
                raise refuse(index, f"it overlaps {label(position).partition(': ')[2]}")

        self._copies = {layout: self._copy(layout) for layout in copied}
        self.by_position: dict[int, object] = {}
        for index, layout, *_ in uses:
            if layout in copied:
                copy = self._copies[layout]
                is_on_card = layout in self._on_card
                self.by_position[index] = adapt(copy, label(index), True)[0] if is_on_card else copy

    def _copy(self, layout: Layout) -> Any:
        tensor = self._on_card.get(layout)
        return layout.view().copy() if tensor is None else tensor.contiguous()

    def copy_back(self) -> None:
        for layout in self._copies.keys() & self._written:
            if layout in self._on_card:
                self._on_card[layout].copy_(self._copies[layout])
            else:
                layout.view()[...] = self._copies[layout]
