"""The types of elements."""

from __future__ import annotations

from .._errors import CompileError

# In the order of the library's ElementType.
_ELEMENTS = (
    *("int1", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"),
    *("float16", "bfloat16", "float32", "float64"),
    *("float8_e4m3fn", "float8_e5m2", "float8_e8m0fnuz"),
)
# NumPy's, ml_dtypes' and PyTorch's names, where they are not ours.
_SYNONYMS = {"bool": "int1", "float8_e8m0fnu": "float8_e8m0fnuz"}


class DataType:
    """The type of the elements of a tensor or tile, or of a scalar. `int1` is a mask."""

    def __init__(self, name: str) -> None:
        if name not in _ELEMENTS:
            raise ValueError(f"expected one of {', '.join(_ELEMENTS)}, got {name!r}")
        self.name = name
        self.bitwidth = int(name.partition("_")[0].rpartition("t")[2])
        #: The library's number for the type.
        self._element = _ELEMENTS.index(name)

    def sizeof(self) -> int:
        """Bytes for each element in memory."""
        return (self.bitwidth + 7) // 8

    def is_int(self) -> bool:
        return not self.is_float()

    def is_float(self) -> bool:
        return "float" in self.name

    def is_signed(self) -> bool:
        """Whether this is a signed integer."""
        return self.name.startswith("int")

    def is_unsigned(self) -> bool:
        return self.name.startswith("uint")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, DataType) and self.name == other.name

    def __hash__(self) -> int:
        return hash(self.name)

    def __repr__(self) -> str:
        return self.name


BY_ELEMENT = tuple(map(DataType, _ELEMENTS))
int1, int8, int16, int32, int64, uint8, uint16, uint32, uint64 = BY_ELEMENT[:9]
float16, bfloat16, float32, float64, float8_e4m3fn, float8_e5m2, float8_e8m0fnuz = BY_ELEMENT[9:]
bool_, int_, float_ = int8, int32, float32


def named(name: str) -> DataType | None:
    """The type that we, NumPy or PyTorch call so."""
    name = name.removeprefix("torch.")
    name = _SYNONYMS.get(name, name)
    return BY_ELEMENT[_ELEMENTS.index(name)] if name in _ELEMENTS else None


def array_name(element: int) -> str:
    """What NumPy, ml_dtypes and PyTorch call the type with this number."""
    ours = _ELEMENTS[element]
    return next((theirs for theirs, name in _SYNONYMS.items() if name == ours), ours)


def element_of(dtype: object) -> int:
    """The library's number for one of our types, or for NumPy's or PyTorch's."""
    known = named(getattr(dtype, "__name__", str(dtype)))
    if known is None:
        raise CompileError(f"expected a dtype such as float32, got {dtype!r}")
    return known._element
