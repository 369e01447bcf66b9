"""The element types. Floats are held as their bits, so that moving one cannot change it."""

from dataclasses import dataclass

import numpy as np

ROUNDINGS = ("nearest_even", "nearest_away", "toward_zero", "down", "up", "odd")


@dataclass(frozen=True)
class Element:
    name: str
    storage: type

    @property
    def size(self):
        return np.dtype(self.storage).itemsize

    def decode(self, stored):
        """The values, exactly: Python integers, or float64."""
        return np.asarray(stored).astype(object)


class Mask(Element):
    def encode(self, values):
        return np.asarray(np.asarray(values) != 0).astype(self.storage)


class Integer(Element):
    @property
    def lowest(self):
        return int(np.iinfo(self.storage).min)

    @property
    def highest(self):
        return int(np.iinfo(self.storage).max)

    def encode(self, values):
        """Wraps."""
        low_bits = np.asarray(values, object) & (2**64 - 1)
        return np.asarray(low_bits, object).astype(np.uint64).astype(self.storage)


@dataclass(frozen=True)
class Float(Element):
    precision: int
    min_exponent: int
    # The reference's result where any NaN will do. No input holds these bits.
    any_nan: int

    @property
    def highest(self):
        return (2 - 2.0 ** (1 - self.precision)) * 2.0 ** (1 - self.min_exponent)

    def decode(self, stored):
        bits = np.asarray(stored, self.storage)
        if self is not BF16:
            return bits.view(f"f{self.size}").astype(np.float64)
        word = np.asarray(bits.astype(np.uint32) << 16)
        return word.view(np.float32).astype(np.float64)

    def ulp(self, values):
        """The spacing of this type around the values."""
        _, exponent = np.frexp(np.maximum(np.abs(values), 2.0**self.min_exponent))
        return np.ldexp(1.0, exponent - self.precision)

    def encode(self, values, rounding="nearest_even"):
        """Rounds float64 or long double values."""
        values = np.asarray(values)
        values = values.astype(np.result_type(values, np.float64))
        ulp = self.ulp(values)
        rounded = round_to_integer(values / ulp, rounding) * ulp

        stays_finite = {"toward_zero": True, "odd": True, "down": values > 0, "up": values < 0}
        limit = np.where(stays_finite.get(rounding, False), self.highest, np.inf)
        overflows = np.isfinite(values) & (np.abs(rounded) > self.highest)
        rounded = np.copysign(np.where(overflows, limit, rounded), values)

        if self is BF16:
            bits = np.asarray(rounded, np.float32).view(np.uint32) >> 16
        else:
            bits = np.asarray(rounded, np.float64).astype(f"f{self.size}").view(self.storage)
        return np.where(np.isnan(values), self.any_nan, bits).astype(self.storage)


def round_to_integer(values, rounding):
    whole = np.trunc(values)
    fraction = np.abs(values - whole)
    away = whole + np.sign(values)
    match rounding:
        case "nearest_even":
            return np.rint(values)
        case "nearest_away":
            return np.where(fraction >= 0.5, away, whole)
        case "toward_zero":
            return whole
        case "down":
            return np.floor(values)
        case "up":
            return np.ceil(values)
        case "odd":
            return np.where((fraction > 0) & (whole % 2 == 0), away, whole)
    raise ValueError(rounding)


MASK = Mask("i1", np.uint8)
I8, I16, I32, I64 = (Integer(f"i{n}", getattr(np, f"int{n}")) for n in (8, 16, 32, 64))
U8, U16, U32, U64 = (Integer(f"ui{n}", getattr(np, f"uint{n}")) for n in (8, 16, 32, 64))
F16 = Float("f16", np.uint16, precision=11, min_exponent=-14, any_nan=0x7E5A)
BF16 = Float("bf16", np.uint16, precision=8, min_exponent=-126, any_nan=0x7FDA)
F32 = Float("f32", np.uint32, precision=24, min_exponent=-126, any_nan=0x7FC5A5A5)
F64 = Float("f64", np.uint64, precision=53, min_exponent=-1022, any_nan=0x7FF8A5A5A5A5A5A5)

INTEGERS = (I8, I16, I32, I64, U8, U16, U32, U64)
FLOATS = (F16, BF16, F32, F64)
# What every device computes with.
NUMBERS = (*INTEGERS, F16, BF16, F32)
ELEMENTS = (MASK, *NUMBERS)
# With the type that only processors do. A program has it only if it is asked to.
ANY_NUMBER = (*NUMBERS, F64)
ANY_ELEMENT = (*ELEMENTS, F64)


def sum_type(element):
    """That of a matmul's accumulator."""
    if element in FLOATS:
        return F64 if element is F64 else F32
    return I32
