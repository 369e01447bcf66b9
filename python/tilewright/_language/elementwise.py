"""Operations that work lane by lane, on tiles, scalars and numbers. Shapes broadcast."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from .._errors import CompileError
from .._native import record
from . import values
from ._context import compute, current
from .constexpr import ConstExpr
from .creation import arange
from .dtypes import DataType, element_of, int32
from .values import Index, LocalTensor, Numeric, Operand, PlainValue, Scalar


def _named(function: Any, name: str, doc: str) -> None:
    function.__name__ = function.__qualname__ = name
    function.__doc__ = doc


def _binary(name: str, op: str, doc: str) -> Callable[[Operand, Operand], Any]:
    def function(input: Operand, other: Operand) -> Any:
        return values.binary(op, input, other)

    _named(function, name, doc)
    return function


def _unary(name: str, doc: str, op: str = "") -> Callable[[Operand], Any]:
    def function(input: Operand) -> Any:
        return values.unary(op or name, input)

    _named(function, name, doc)
    return function


add = _binary("add", "add", "`input + other`.")
sub = _binary("sub", "sub", "`input - other`.")
mul = _binary("mul", "mul", "`input * other`.")
div = _binary("div", "div", "`input / other`. Integers truncate.")
pow = _binary("pow", "pow", "`input ** other`.")
maximum = _binary("maximum", "max", "The larger; NaN if either is NaN.")
minimum = _binary("minimum", "min", "The smaller; NaN if either is NaN.")
bitwise_and = _binary("bitwise_and", "and", "`input & other`.")
bitwise_or = _binary("bitwise_or", "or", "`input | other`.")
bitwise_xor = _binary("bitwise_xor", "xor", "`input ^ other`.")
left_shift = _binary("left_shift", "shl", "`input << other`.")
right_shift = _binary("right_shift", "shr", "`input >> other`, arithmetic if signed.")
equal = _binary("equal", "eq", "The mask of `input == other`.")
not_equal = _binary("not_equal", "ne", "The mask of `input != other`.")
greater = _binary("greater", "gt", "The mask of `input > other`.")
greater_equal = _binary("greater_equal", "ge", "The mask of `input >= other`.")
less = _binary("less", "lt", "The mask of `input < other`.")
less_equal = _binary("less_equal", "le", "The mask of `input <= other`.")

negative = _unary("negative", "`-input`.", "neg")
bitwise_not = _unary("bitwise_not", "`~input`.", "not")
abs = _unary("abs", "The magnitude.")
relu = _unary("relu", "`maximum(input, 0)`.")
floor = _unary("floor", "Rounds down to a whole number.")
ceil = _unary("ceil", "Rounds up to a whole number.")
exp = _unary("exp", "e to the power of the input.")
exp2 = _unary("exp2", "2 to the power of the input.")
log = _unary("log", "The natural logarithm.")
log2 = _unary("log2", "The logarithm to base 2.")
sqrt = _unary("sqrt", "The square root.")
rsqrt = _unary("rsqrt", "The reciprocal of the square root.")
sin = _unary("sin", "The sine.")
cos = _unary("cos", "The cosine.")
tan = _unary("tan", "The tangent.")
sinh = _unary("sinh", "The hyperbolic sine.")
cosh = _unary("cosh", "The hyperbolic cosine.")
tanh = _unary("tanh", "The hyperbolic tangent.")
erf = _unary("erf", "The error function.")
sigmoid = _unary("sigmoid", "`1 / (1 + exp(-input))`.")


def ceildiv(x: Any, y: Any) -> Any:
    """The quotient of two integers, rounded up. It works on the host too."""
    if isinstance(x, Numeric) or isinstance(y, Numeric):
        return values.binary("ceil_div", x, y)
    return -(-ConstExpr.unwrap(x) // ConstExpr.unwrap(y))


def where(mask: Operand, src0: Operand, src1: Operand) -> Any:
    """`src0` where the mask is set, else `src1`."""
    mask, *sources = (values.operand("where", value) for value in (mask, src0, src1))
    if isinstance(mask, PlainValue):  # Such as `i < n and flag`, which need not be a mask.
        mask = values.truth(mask)
    if isinstance(mask, LocalTensor) and not any(isinstance(s, LocalTensor) for s in sources):
        sources = [s.cast(s._lane_dtype) if isinstance(s, PlainValue) else s for s in sources]
    parts = compute(record.select, mask, *sources, on=values.sides_for(mask, *sources))
    return values.wrap(parts, mask, *sources)


def bitcast(input: Operand, dtype: DataType) -> Any:
    """The same bits as another type of the same width."""
    value = values.run_time(values.operand("bitcast", input))
    parts = compute(record.bitcast, value, element_of(dtype))
    return LocalTensor(parts) if isinstance(value, LocalTensor) else PlainValue(parts)


def mask(
    *, count: Index | None = None, bits: Sequence[Index] | None = None, other: Scalar | None = None
) -> contextlib.AbstractContextManager[None]:
    """In a `with`, limits elementwise arithmetic to some lanes. The rest get `other`, or 0.

    `count` picks the first lanes in row-major order. `bits` is a high and a low word of 64 bits,
    with a bit for each lane of every 256 bytes.
    """
    if (count is None) == (bits is None):
        raise CompileError("mask: expected either `count` or `bits`")
    filler = values.scalar("mask", 0 if other is None else other)
    first = None if count is None else values.index("mask", "count", count)
    words = values.sequence("mask", "bits", [0, 0] if bits is None else bits)
    if len(words) != 2:
        raise CompileError(f"mask: expected a high and a low word for bits, got {len(words)}")

    def limit(result: LocalTensor) -> Any:
        lanes = arange(result.size).reshape(result.shape)
        if first is not None:
            return where(lanes < first, result, filler)
        period = 256 // max(result.dtype.sizeof(), 2)
        return where(_is_set(words, lanes & (period - 1)), result, filler)

    return _limiting(limit)


def _is_set(words: list[Any], lanes: LocalTensor) -> Any:
    """For each lane number, its bit of the high and the low word."""
    high, low = words
    chosen: Any = 0
    # Pieces of 16 bits stay positive in the int32 lanes.
    for piece in range(8):
        bits = ((high if piece >= 4 else low) >> (piece % 4 * 16)) & 0xFFFF
        chosen = where(lanes >> 4 == piece, values.cast(bits, int32), chosen)
    return (chosen >> (lanes & 15)) & 1 != 0


@contextlib.contextmanager
def _limiting(limit: Callable[[LocalTensor], Any]) -> Iterator[None]:
    context = current()
    outer = context.limit_lanes

    def limit_unmasked(result: LocalTensor) -> Any:
        context.limit_lanes = None
        result = limit(result)
        context.limit_lanes = limit_unmasked
        return result

    context.limit_lanes = limit_unmasked
    yield
    context.limit_lanes = outer
