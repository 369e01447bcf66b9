"""Run-time scalars and tiles, their operators, and the checks that all operations share."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NoReturn, Self, TypeAlias

from .._errors import CompileError
from .._native import record
from ._context import CUBE, EVERY_SIDE, VECTOR, Parts, Sides, Value, compute, current
from .constexpr import ConstExpr
from .dtypes import BY_ELEMENT, DataType, element_of, float32, float64, int1, int32, int64
from .enums import RoundMode, TensorLocation, member

_COMPARISONS = ("eq", "ne", "lt", "le", "gt", "ge")
_ON_BITS = ("and", "or", "xor")


def _operator(op: str, *, reflected: bool = False) -> Callable[[Any, Any], Any]:
    def method(self: Any, other: Any) -> Any:
        if isinstance(other, Value) and not isinstance(other, Numeric):
            return NotImplemented
        if op in ("eq", "ne") and other is None:
            return op == "ne"
        return binary(op, other, self) if reflected else binary(op, self, other)

    return method


def _operators(op: str) -> tuple[Callable[[Any, Any], Any], Callable[[Any, Any], Any]]:
    return _operator(op), _operator(op, reflected=True)


def _method(op: str) -> Callable[[Any], Any]:
    return lambda self: unary(op, self)


class Numeric(Value):
    """What scalars and tiles have in common."""

    dtype: DataType

    __add__, __radd__ = _operators("add")
    __sub__, __rsub__ = _operators("sub")
    __mul__, __rmul__ = _operators("mul")
    __truediv__, __rtruediv__ = _operators("div")
    __floordiv__, __rfloordiv__ = _operators("python_floor_div")
    __mod__, __rmod__ = _operators("python_mod")
    __pow__, __rpow__ = _operators("pow")
    __and__, __rand__ = _operators("and")
    __or__, __ror__ = _operators("or")
    __xor__, __rxor__ = _operators("xor")
    __lshift__, __rlshift__ = _operators("shl")
    __rshift__, __rrshift__ = _operators("shr")
    __eq__, __ne__ = _operator("eq"), _operator("ne")
    __lt__, __le__ = _operator("lt"), _operator("le")
    __gt__, __ge__ = _operator("gt"), _operator("ge")
    __neg__, __invert__, __abs__ = _method("neg"), _method("not"), _method("abs")
    __hash__ = None  # type: ignore[assignment]

    abs, relu, floor, ceil = _method("abs"), _method("relu"), _method("floor"), _method("ceil")
    exp, exp2, log, log2 = _method("exp"), _method("exp2"), _method("log"), _method("log2")
    sqrt, rsqrt, erf = _method("sqrt"), _method("rsqrt"), _method("erf")
    sin, cos, tan = _method("sin"), _method("cos"), _method("tan")
    sinh, cosh, tanh = _method("sinh"), _method("cosh"), _method("tanh")
    sigmoid = _method("sigmoid")

    def __pos__(self) -> Self:
        return self

    def __bool__(self) -> NoReturn:
        raise CompileError(
            f"Python needs the truth of {describe(self)} here, which is known only when the "
            "kernel runs; test it with `if` in a function marked @jit, or use `where`"
        )

    def __index__(self) -> NoReturn:
        raise CompileError(
            f"expected a constant, got {describe(self)}; annotate the parameter that it comes "
            "from as ConstExpr, or loop with static_range"
        )

    def __float__(self) -> NoReturn:
        raise CompileError(
            f"expected a constant, got {describe(self)}; use the function of tilewright, such as "
            "its `sqrt`, or annotate the parameter that it comes from as ConstExpr"
        )


class PlainValue(Numeric):
    """One number that is known only when the kernel runs."""

    def __init__(self, parts: Parts, lane_dtype: DataType | None = None, role: str = "") -> None:
        self._parts = parts
        self.dtype = BY_ELEMENT[record.type_of(parts[0])[0]]
        # Integer scalars compute in 64 bits, but a tile made of an index should be int32.
        self._lane_dtype = lane_dtype if lane_dtype and self.dtype == int64 else self.dtype
        #: The name of the function that gave this, if it is one of the block numbers.
        self._role = role

    def cast(self, dtype: DataType) -> PlainValue:
        result: PlainValue = cast(self, dtype)
        return result

    to = cast

    def ceildiv(self, other: Scalar) -> PlainValue:
        result: PlainValue = binary("ceil_div", self, other)
        return result

    min, max = _operator("min"), _operator("max")

    def __repr__(self) -> str:
        return f"PlainValue(dtype={self.dtype})"


class LocalTensor(Numeric):
    """A tile: an array of fixed shape on the chip. Only `matmul_acc` ever changes one."""

    def __init__(self, parts: Parts, location: TensorLocation = TensorLocation.UB) -> None:
        self._parts = parts
        element, shape = record.type_of(parts[0])
        self.dtype = BY_ELEMENT[element]
        self.shape = tuple(shape)
        self.rank = len(shape)
        self.size = math.prod(shape)
        self.location = location
        self._content: LocalTensor | None = None
        #: The tiles that this may be the same object as, after a loop or branch.
        self._may_be: list[LocalTensor] = []
        #: That of the first variable that held it, which `matmul_acc` passes on to its sums.
        self._name = ""

    @property
    def _home(self) -> Sides:
        if self.location == TensorLocation.Auto:
            return EVERY_SIDE
        return VECTOR if self.location == TensorLocation.UB else CUBE

    def _take_name(self, name: str) -> None:
        super()._take_name(name)
        self._name = self._name or name

    def _read(self) -> LocalTensor:
        """The present content, which is one object for as long as it does not change."""
        if self._content is None:
            self._content = LocalTensor(self._parts, self.location)
        return self._content

    def _write(self, content: LocalTensor) -> None:
        self._parts, self.location, self._content = content._parts, content.location, content

    def to(
        self,
        dtype: DataType | TensorLocation | str | None = None,
        round_mode: RoundMode = RoundMode.Default,
        *,
        location: TensorLocation | str | None = None,
    ) -> LocalTensor:
        """`cast` to a dtype, or `copy` to a location."""
        if isinstance(dtype, str) and any(dtype == each.name for each in BY_ELEMENT):
            raise CompileError(f"to: expected a dtype, got its name; write tilewright.{dtype}")
        if isinstance(dtype, TensorLocation | str):
            dtype, location = None, dtype
        if dtype is None and location is None:
            raise CompileError("to: expected a dtype or a location")
        result: LocalTensor = self if dtype is None else cast(self, dtype, round_mode)
        return result if location is None else shapes.copy(result, location=location)

    def item(self) -> PlainValue:
        """The scalar in a tile of one lane."""
        return PlainValue(compute(record.item, self))

    @property
    def T(self) -> LocalTensor:
        return shapes.transpose(self)

    def transpose(self, *axis: Extents) -> LocalTensor:
        return shapes.transpose(self, *axis)

    def reshape(self, *shape: Extents) -> LocalTensor:
        return shapes.reshape(self, *shape)

    def broadcast_to(self, *shape: Extents) -> LocalTensor:
        return shapes.broadcast_to(self, *shape)

    def ravel(self) -> LocalTensor:
        return shapes.ravel(self)

    def expand_dims(self, *axis: Extents) -> LocalTensor:
        return shapes.expand_dims(self, *axis)

    def squeeze(self, *axis: Extents) -> LocalTensor:
        return shapes.squeeze(self, *axis)

    def sum(self, *dims: Extents, keep_dims: bool = False) -> Any:
        return reductions.reduce_sum(self, *dims, keep_dims=keep_dims)

    def prod(self, *dims: Extents, keep_dims: bool = False) -> Any:
        return reductions.reduce_prod(self, *dims, keep_dims=keep_dims)

    def max(self, *dims: Extents, keep_dims: bool = False) -> Any:
        return reductions.reduce_max(self, *dims, keep_dims=keep_dims)

    def min(self, *dims: Extents, keep_dims: bool = False) -> Any:
        return reductions.reduce_min(self, *dims, keep_dims=keep_dims)

    def argmax(self, dim: int | None = None, *, keep_dims: bool = False) -> Any:
        return reductions.argmax(self, dim, keep_dims=keep_dims)

    def argmin(self, dim: int | None = None, *, keep_dims: bool = False) -> Any:
        return reductions.argmin(self, dim, keep_dims=keep_dims)

    def softmax(self, dim: int = -1) -> LocalTensor:
        return reductions.softmax(self, dim)

    def __matmul__(self, other: LocalTensor) -> LocalTensor:
        return matrices.matmul(self, other)

    def __getitem__(self, index: object) -> NoReturn:
        raise CompileError(
            "a tile has no subscripts; take a part with copy(tile, offsets, shape), or add an "
            "axis with expand_dims"
        )

    def __setitem__(self, index: object, value: object) -> NoReturn:
        raise CompileError("a tile cannot be changed; make a new one with `where` or `concat`")

    def __repr__(self) -> str:
        return f"LocalTensor(dtype={self.dtype}, shape={self.shape}, location={self.location.name})"


Scalar: TypeAlias = "PlainValue | bool | int | float"
Index: TypeAlias = "PlainValue | int"
Operand: TypeAlias = "LocalTensor | Scalar"
#: Extents or axes come one by one, or as one sequence.
Extents: TypeAlias = "int | Sequence[int]"


class Missing:
    """Stands for a variable that a loop or branch has left without a usable value."""

    def __init__(self, reason: str) -> None:
        self.reason = reason


class WholeQuotient(float):
    """A whole number that `/` made of constant integers.

    With a run-time integer it is an integer again, as AscTile programs expect of `i / (h / g)`.
    """

    __slots__ = ()


def describe(value: object) -> str:
    """The value as a message names it."""
    if isinstance(value, Missing):
        return f"a value that {value.reason}"
    if isinstance(value, LocalTensor):
        return f"a {'x'.join(map(str, value.shape))} tile of {value.dtype}"
    if isinstance(value, PlainValue):
        return f"a run-time {value.dtype}"
    text = repr(value)
    return text if len(text) <= 60 and "\n" not in text else f"a {type(value).__name__}"


def _refuse_operand(op: str, expected: str, value: object) -> NoReturn:
    hint = ""
    if isinstance(value, Value) and not isinstance(value, Numeric):
        hint = "; read a tile of it with copy_in"
    elif hasattr(value, "__dlpack__"):
        current()  # An array gets here when @jit is forgotten, which is the thing to say.
        hint = "; pass the array as an argument of the kernel, and read a tile of it with copy_in"
    raise CompileError(f"{op}: expected {expected}, got {describe(value)}{hint}")


def operand(op: str, value: Any) -> Operand:
    """A tile, a scalar or a Python number."""
    if isinstance(value, LocalTensor | PlainValue):
        return value
    number = ConstExpr.unwrap(value)
    if getattr(number, "ndim", None) == 0:  # A scalar of NumPy or PyTorch.
        number = number.item()
    if not isinstance(number, int | float):
        _refuse_operand(op, "a tile or a number", value)
    if isinstance(number, int) and not -(2**63) <= number < 2**64:
        raise CompileError(f"{op}: {number} does not fit 64 bits; write it as a float")
    return number


def scalar(op: str, value: Any) -> Scalar:
    result = operand(op, value)
    if isinstance(result, LocalTensor):
        if result.size != 1:
            raise CompileError(f"{op}: expected a scalar, got {describe(value)}")
        return result.item()
    return result


def tile(op: str, value: object) -> LocalTensor:
    if not isinstance(value, LocalTensor):
        _refuse_operand(op, "a tile", value)
    return value


def constant(op: str, what: str, value: Any) -> int:
    value = ConstExpr.unwrap(value)
    if isinstance(value, Numeric):
        raise CompileError(
            f"{op}: expected a constant for {what}, got {describe(value)}; pass it as a parameter "
            "annotated ConstExpr, as a tensor's sizes and the index of a `range` are not constants"
        )
    if not hasattr(value, "__index__") or abs(value) >= 2**63:
        hint = "; divide with //" if isinstance(value, float) else ""
        raise CompileError(f"{op}: expected an integer for {what}, got {describe(value)}{hint}")
    return operator.index(value)


def sequence(op: str, what: str, values: Any) -> list[Any]:
    values = ConstExpr.unwrap(values)
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise CompileError(f"{op}: expected a list for {what}, got {describe(values)}")
    return list(values)


def constants(op: str, what: str, values: Any) -> list[int]:
    return [constant(op, what, value) for value in sequence(op, what, values)]


def spread(op: str, what: str, arguments: tuple[Any, ...]) -> list[int]:
    """Constants that were given one by one, or as one sequence."""
    is_one_list = len(arguments) == 1 and isinstance(ConstExpr.unwrap(arguments[0]), Iterable)
    return constants(op, what, arguments[0] if is_one_list else arguments)


def index(op: str, what: str, value: Any) -> Index:
    if not isinstance(value, Numeric):
        return constant(op, what, int(value) if isinstance(value, WholeQuotient) else value)
    result = scalar(op, value)
    assert isinstance(result, PlainValue)
    if result.dtype.is_float():
        raise CompileError(f"{op}: expected an integer for {what}, got {describe(value)}")
    return result.cast(int32) if result.dtype == int1 else result


def indices(op: str, what: str, values: Any, rank: int | None = None) -> list[Index]:
    given = [index(op, what, value) for value in sequence(op, what, values)]
    if rank is not None and len(given) != rank:
        raise CompileError(f"{op}: expected {what} for each of {rank} axes, got {len(given)}")
    return given


def wrap(parts: Parts, *operands: object) -> Any:
    """The result of an elementwise operation on these operands."""
    if any(isinstance(each, LocalTensor) for each in operands):
        return LocalTensor(parts)
    integers = [
        lane_dtype(each)
        for each in operands
        if isinstance(each, PlainValue) or (isinstance(each, int) and abs(each) >= 2**31)
    ]
    wide_enough = [dtype for dtype in integers if dtype != int1] or [int32]
    return PlainValue(parts, max(wide_enough, key=lambda dtype: dtype.bitwidth))


def lane_dtype(value: Scalar) -> DataType:
    """The type of a tile that is made of this scalar, unless another is asked for."""
    if isinstance(value, PlainValue):
        return value._lane_dtype
    return BY_ELEMENT[record.literal_type(value)]


def sides_for(*operands: object) -> Sides:
    return VECTOR if any(isinstance(each, LocalTensor) for each in operands) else EVERY_SIDE


def run_time(value: Operand) -> LocalTensor | PlainValue:
    if isinstance(value, LocalTensor | PlainValue):
        return value
    return PlainValue(compute(record.scalar, value, record.literal_type(value)))


def _limited(result: Any) -> Any:
    limit = current().limit_lanes
    return limit(result) if limit and isinstance(result, LocalTensor) else result


def binary(op: str, lhs: Any, rhs: Any) -> Any:
    lhs, rhs = operand(op, lhs), operand(op, rhs)
    if any(isinstance(each, PlainValue) and each.dtype.is_int() for each in (lhs, rhs)):
        lhs, rhs = (int(each) if isinstance(each, WholeQuotient) else each for each in (lhs, rhs))
    roles = getattr(lhs, "_role", ""), getattr(rhs, "_role", "")
    if op in ("div", "python_floor_div") and roles == ("block_idx", "sub_block_num"):
        # Every side gets the same number, and so they need not run apart.
        return PlainValue(compute(record.block_idx), int32)
    if isinstance(lhs, PlainValue) and lhs.dtype == int1 and op not in _COMPARISONS + _ON_BITS:
        lhs = lhs.cast(int32)
    result = wrap(compute(record.binary, op, lhs, rhs, on=sides_for(lhs, rhs)), lhs, rhs)
    return result if result.dtype == int1 else _limited(result)


def unary(op: str, source: Any) -> Any:
    value = run_time(operand(op, source))
    if isinstance(value, PlainValue) and value.dtype.is_int():
        if op not in ("neg", "abs", "relu", "not"):
            value = value.cast(float32)
        elif value.dtype == int1 and op != "not":
            value = value.cast(int32)
    if op == "relu" and isinstance(value, LocalTensor) and value.location == TensorLocation.L0C:
        return _limited(LocalTensor(compute(record.unary, op, value), value.location))
    result = wrap(compute(record.unary, op, value, on=sides_for(value)), value)
    return result if result.dtype == int1 else _limited(result)


def cast(input: Operand, dtype: DataType, round_mode: RoundMode = RoundMode.Default) -> Any:
    """Converts a tile, a scalar or a number. To a float it rounds to nearest, else it truncates.

    The lanes of a tile saturate when they narrow to an integer.
    """
    value, element = operand("cast", input), element_of(dtype)
    mode = member(RoundMode, round_mode).value
    is_exact = isinstance(value, float) and element == float64._element
    if not isinstance(value, Numeric) and (mode < 0 or is_exact):
        is_direct = isinstance(value, int) and element != int1._element
        if is_direct or BY_ELEMENT[element].is_float():
            return PlainValue(compute(record.scalar, value, element))
        if math.isfinite(value) and element != int1._element:
            return PlainValue(compute(record.scalar, math.trunc(value), element))
    value = run_time(value)
    parts = compute(record.cast, value, element, mode if mode >= 0 else None)
    if isinstance(value, LocalTensor):
        return LocalTensor(parts, value.location)
    return PlainValue(parts, role=value._role if BY_ELEMENT[element].is_int() else "")


def truth(value: Any) -> Any:
    """A Python bool, or a mask that is set where a run-time value is not 0."""
    if not isinstance(value, Numeric):
        return bool(value)
    return value if value.dtype == int1 else binary("ne", value, 0)


# The methods of a tile call these, which in turn need the classes above.
from . import matrices, reductions, shapes  # noqa: E402
