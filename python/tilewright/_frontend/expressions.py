"""Evaluates the expressions of a kernel."""

from __future__ import annotations

import ast
import builtins
import operator
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NoReturn

from .._errors import CompileError
from .._language import ConstExpr, LocalTensor, PlainValue, int1, values, where
from .._language._context import Context, Value, give_name
from .._language.debug import Formatted
from .._language.values import Missing, Numeric, WholeQuotient, describe, truth
from .._native import record
from . import hints, regions
from .builtins import CONVERSIONS, REPLACED, Passed
from .errors import Place, UnsupportedSyntaxError
from .layouts import UNUSED
from .scope import Scope, is_record

_MAX_UNROLLED = 32768

_OPERATORS: dict[type, str] = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.MatMult: "matmul",
    ast.Div: "truediv",
    ast.FloorDiv: "floordiv",
    ast.Mod: "mod",
    ast.Pow: "pow",
    ast.LShift: "lshift",
    ast.RShift: "rshift",
    ast.BitAnd: "and",
    ast.BitOr: "or",
    ast.BitXor: "xor",
    ast.USub: "neg",
    ast.UAdd: "pos",
    ast.Invert: "invert",
    ast.Eq: "eq",
    ast.NotEq: "ne",
    ast.Lt: "lt",
    ast.LtE: "le",
    ast.Gt: "gt",
    ast.GtE: "ge",
}
_CONVERTERS: dict[int, Callable[[Any], str]] = {ord("s"): str, ord("r"): repr, ord("a"): ascii}
_VALUE = "<value>"


class Evaluator:
    def __init__(self, context: Context, custom_builtins: Mapping[str, Any], start: Place) -> None:
        self.context = context
        self.builtins = {**vars(builtins), **REPLACED, **custom_builtins}
        self.scope = Scope(start[0], None, ())
        # After an exception, these still say where it was raised.
        self.place = start
        self.calls: list[Place] = []

    def at(self, node: ast.expr | ast.stmt) -> None:
        """Makes this the place of the operations and errors that follow."""
        self.move_to((self.scope.file, node.lineno, node.col_offset + 1))

    def move_to(self, place: Place) -> None:
        self.place = file, line, column = place
        record.set_location(os.fsencode(file), line, column)

    def unroll(self, items: Iterable[Any]) -> Iterator[Any]:
        """Refuses too many items at once, if their number is known."""
        if isinstance(items, range) and items[_MAX_UNROLLED:]:
            self.count_unrolled(_MAX_UNROLLED + 1)
        for item in items:
            self.count_unrolled()
            yield item

    def count_unrolled(self, count: int = 1) -> None:
        self.context.unrolled += count
        if self.context.unrolled > _MAX_UNROLLED:
            raise CompileError(
                f"the kernel is over the limit of {_MAX_UNROLLED} unrolled trips and inlined "
                "calls; loop with `range`, which runs in the kernel"
            )

    def refuse(self, node: ast.expr | ast.stmt, what: str) -> NoReturn:
        self.at(node)
        raise UnsupportedSyntaxError(f"a kernel cannot use {what}")

    def evaluate(self, node: ast.expr) -> Any:
        method = getattr(self, f"evaluate_{type(node).__name__}", None)
        if method is None:
            self.refuse(node, "`:=`" if isinstance(node, ast.NamedExpr) else "this expression")
        return method(node)

    def test(self, node: ast.expr) -> bool | PlainValue:
        value = self.evaluate(node)
        self.at(node)
        if isinstance(value, LocalTensor):
            if value.size != 1:
                raise CompileError(
                    f"expected a scalar as the condition, got {describe(value)}; choose lane by "
                    "lane with `where`, or reduce it with `any` or `all`"
                )
            value = value.item()
        result: bool | PlainValue = truth(value)
        return result

    def present(self, node: ast.expr, value: Any) -> Any:
        if isinstance(value, Missing):
            self.at(node)
            raise CompileError(f"'{ast.unparse(node)}' {value.reason}")
        return ConstExpr.unwrap(value)

    def assign(self, target: ast.expr, value: Any) -> None:
        if isinstance(target, ast.Name):
            give_name(value, target.id)
            self.scope.variables[target.id] = value
        elif isinstance(target, ast.Tuple | ast.List):
            self._unpack(target, value)
        else:
            self.locate(target)[1](value)

    def locate(self, target: ast.expr) -> tuple[Callable[[], Any], Callable[[Any], None]]:
        """How to read and write an item or an attribute."""
        assert isinstance(target, ast.Subscript | ast.Attribute)
        holder = self.evaluate(target.value)
        if isinstance(target, ast.Attribute):
            if not is_record(holder):
                self.refuse(target, "assignment to an attribute, except of a dataclass")
            name = target.attr
            return lambda: getattr(holder, name), lambda value: setattr(holder, name, value)
        key = self.evaluate(target.slice)
        self.at(target)
        is_assignable = isinstance(holder, list | dict | Numeric)
        if not is_assignable:
            hint = "; write to it with copy_out" if isinstance(holder, Value) else ""
            raise CompileError(f"cannot assign to an item of {describe(holder)}{hint}")
        return lambda: holder[key], lambda value: operator.setitem(holder, key, value)

    def _unpack(self, target: ast.Tuple | ast.List, value: Any) -> None:
        self.at(target)
        items, count = list(value), len(target.elts)
        star = next((i for i, e in enumerate(target.elts) if isinstance(e, ast.Starred)), None)
        if star is not None and len(items) >= count - 1:
            end = len(items) - (count - 1 - star)
            items[star:end] = [items[star:end]]
        if len(items) != count:
            raise CompileError(f"expected {count} values to unpack, got {len(items)}")
        for element, item in zip(target.elts, items, strict=True):
            self.assign(element.value if isinstance(element, ast.Starred) else element, item)

    def apply(self, op: ast.AST, lhs: Any, rhs: Any, prefix: str = "") -> Any:
        result = getattr(operator, f"__{prefix}{_OPERATORS[type(op)]}__")
        is_passed = isinstance(lhs, Passed) or isinstance(rhs, Passed)
        if not (is_passed and isinstance(lhs, int) and isinstance(rhs, int)):
            number = result(lhs, rhs)
            are_whole = all(isinstance(each, int | WholeQuotient) for each in (lhs, rhs))
            is_whole = are_whole and type(number) is float and number.is_integer()
            return WholeQuotient(number) if is_whole and abs(number) < 2**53 else number
        if isinstance(op, ast.Div):
            return Passed(abs(lhs) // abs(rhs) * (1 if (lhs < 0) == (rhs < 0) else -1))
        number = result(lhs, rhs)
        return Passed(number) if type(number) is int else number

    def evaluate_Constant(self, node: ast.Constant) -> Any:
        return node.value

    def evaluate_Name(self, node: ast.Name) -> Any:
        scope: Scope | None = self.scope
        while scope is not None:
            if scope.variables.get(node.id, UNUSED) is not UNUSED:
                return self.present(node, scope.variables[node.id])
            # `max = max(a, b)` does no harm, but a global would be read anew in each trip.
            if node.id in scope.own_names and node.id not in self.builtins:
                self.at(node)
                raise CompileError(
                    f"the variable '{node.id}' has no value yet; assign it first, or rename it if "
                    "you mean one outside this function"
                )
            scope = scope.outer
        for names in (*self.scope.surroundings, self.builtins):
            if node.id in names:
                return ConstExpr.unwrap(names[node.id])
        self.at(node)
        raise CompileError(f"the name '{node.id}' is not defined")

    def evaluate_Attribute(self, node: ast.Attribute) -> Any:
        holder = self.evaluate(node.value)
        self.at(node)
        is_number = isinstance(holder, int | float) and not hasattr(holder, node.attr)
        if is_number and (node.attr == "dtype" or hasattr(PlainValue, node.attr)):
            holder = values.run_time(holder)
        return self.present(node, getattr(holder, node.attr))

    def evaluate_Subscript(self, node: ast.Subscript) -> Any:
        holder, key = self.evaluate(node.value), self.evaluate(node.slice)
        self.at(node)
        return self.present(node, holder[key])

    def evaluate_Slice(self, node: ast.Slice) -> slice:
        bounds = (node.lower, node.upper, node.step)
        return slice(*(None if bound is None else self.evaluate(bound) for bound in bounds))

    def _spread(self, nodes: list[ast.expr]) -> list[Any]:
        items: list[Any] = []
        for node in nodes:
            if isinstance(node, ast.Starred):
                several = self.evaluate(node.value)
                self.at(node)
                items += several
            else:
                items.append(self.evaluate(node))
        return items

    def evaluate_List(self, node: ast.List) -> list[Any]:
        return self._spread(node.elts)

    def evaluate_Tuple(self, node: ast.Tuple) -> tuple[Any, ...]:
        return tuple(self._spread(node.elts))

    def evaluate_Set(self, node: ast.Set) -> frozenset[Any]:
        return frozenset(self._spread(node.elts))

    def evaluate_Dict(self, node: ast.Dict) -> dict[Any, Any]:
        result: dict[Any, Any] = {}
        for key, value in zip(node.keys, node.values, strict=True):
            if key is None:
                result.update(self.evaluate(value))
            else:
                result.update([(self.evaluate(key), self.evaluate(value))])
        return result

    def _each(self, generators: list[ast.comprehension]) -> Iterator[None]:
        if not generators:
            yield
            return
        first = generators[0]
        items = self.evaluate(first.iter)
        self.at(first.iter)
        for item in self.unroll(items):
            self.assign(first.target, item)
            if all(self.test(condition) for condition in first.ifs):
                yield from self._each(generators[1:])

    def _comprehend(self, generators: list[ast.comprehension], *nodes: ast.expr) -> list[Any]:
        outer, self.scope = self.scope, self.scope.inner()
        rows = [[self.evaluate(node) for node in nodes] for _ in self._each(generators)]
        self.scope = outer
        return [row[0] for row in rows] if len(nodes) == 1 else rows

    def evaluate_ListComp(self, node: ast.ListComp | ast.GeneratorExp) -> list[Any]:
        return self._comprehend(node.generators, node.elt)

    def evaluate_GeneratorExp(self, node: ast.GeneratorExp) -> Iterator[Any]:
        return iter(self.evaluate_ListComp(node))

    def evaluate_DictComp(self, node: ast.DictComp) -> dict[Any, Any]:
        return dict(self._comprehend(node.generators, node.key, node.value))

    def evaluate_JoinedStr(self, node: ast.JoinedStr) -> str:
        pieces = [self.evaluate(piece) for piece in node.values]
        text = "".join(
            ast.unparse(source) if isinstance(piece, Numeric) else piece
            for piece, source in zip(pieces, node.values, strict=True)
        )
        is_late = any(isinstance(piece, Numeric) for piece in pieces)
        return Formatted(text, pieces) if is_late else text

    def evaluate_FormattedValue(self, node: ast.FormattedValue) -> Any:
        value = self.evaluate(node.value)
        if isinstance(value, Numeric):
            return value
        specification = self.evaluate(node.format_spec) if node.format_spec else ""
        if node.conversion in _CONVERTERS:
            value = _CONVERTERS[node.conversion](value)
        return format(value, specification)

    def evaluate_BinOp(self, node: ast.BinOp) -> Any:
        lhs, rhs = self.evaluate(node.left), self.evaluate(node.right)
        self.at(node)
        return self.apply(node.op, lhs, rhs)

    def evaluate_UnaryOp(self, node: ast.UnaryOp) -> Any:
        value = self.evaluate(node.operand)
        self.at(node)
        if isinstance(node.op, ast.Not):
            return negate(truth(value))
        result = getattr(operator, _OPERATORS[type(node.op)])(value)
        return Passed(result) if isinstance(value, Passed) else result

    def evaluate_BoolOp(self, node: ast.BoolOp) -> Any:
        is_and = isinstance(node.op, ast.And)
        result = self.evaluate(node.values[0])
        for operand in node.values[1:]:
            self.at(node)
            if not isinstance(result, Numeric) and bool(result) != is_and:
                break
            following = self.evaluate(operand)
            self.at(node)
            if isinstance(result, Numeric):
                following = _connect(is_and, result, following)
            result = following
        return result

    def evaluate_Compare(self, node: ast.Compare) -> Any:
        lhs, result = self.evaluate(node.left), True
        for op, comparator in zip(node.ops, node.comparators, strict=True):
            if not isinstance(result, Numeric) and not result:
                break
            rhs = self.evaluate(comparator)
            self.at(node)
            holds = self._compare(op, lhs, rhs)
            result = result & truth(holds) if isinstance(result, Numeric) else holds
            lhs = rhs
        return result

    def _compare(self, op: ast.cmpop, lhs: Any, rhs: Any) -> Any:
        if isinstance(op, ast.Is | ast.IsNot):
            return (lhs is rhs) == isinstance(op, ast.Is)
        if isinstance(op, ast.Eq | ast.NotEq) and _are_run_time_sequences(lhs, rhs):
            equal = len(lhs) == len(rhs) and REPLACED["all"](map(operator.eq, lhs, rhs))
            return equal if isinstance(op, ast.Eq) else negate(equal)
        if not isinstance(op, ast.In | ast.NotIn):
            return self.apply(op, lhs, rhs)
        if isinstance(lhs, Numeric):
            found = REPLACED["any"]([lhs == item for item in rhs])
        else:
            found = lhs in rhs
        return found if isinstance(op, ast.In) else negate(found)

    def evaluate_IfExp(self, node: ast.IfExp) -> Any:
        condition = self.test(node.test)
        if isinstance(condition, bool):
            return self.evaluate(node.body if condition else node.orelse)

        def arm(value: ast.expr) -> None:
            self.scope.variables[_VALUE] = self.evaluate(value)
            self.at(node)

        regions.branch(self.scope, condition, lambda: arm(node.body), lambda: arm(node.orelse))
        return self.present(node, self.scope.variables.pop(_VALUE))

    def evaluate_Call(self, node: ast.Call) -> Any:
        function, arguments = self.evaluate(node.func), self._spread(node.args)
        keywords: dict[str, Any] = {}
        for keyword in node.keywords:
            value = self.evaluate(keyword.value)
            self.at(node)
            keywords = dict(**keywords, **({keyword.arg: value} if keyword.arg else value))
        self.at(node)
        if any(function is each for each in (globals, locals, eval, exec)):
            self.refuse(node, f"`{function.__name__}`; name the variable itself")
        converts = isinstance(function, type) and function in CONVERSIONS
        if converts and len(arguments) == 1 and isinstance(arguments[0], Numeric):
            return CONVERSIONS[function](arguments[0])
        try:
            result = function(*arguments, **keywords)
        except TypeError as error:
            if hint := hints.for_call(function, arguments, keywords):
                raise CompileError(f"{error}{hint}") from None
            raise
        return self.present(node, result)


def _is_truth(value: Any) -> bool:
    return isinstance(value, bool) or (isinstance(value, Numeric) and value.dtype == int1)


def _connect(is_and: bool, lhs: Any, rhs: Any) -> Any:
    """`and` or `or`. On scalars it gives one of the two, as Python's does."""
    rhs = rhs.item() if getattr(rhs, "ndim", None) == 0 else rhs
    are_scalars = isinstance(lhs, PlainValue) and isinstance(rhs, PlainValue | int | float)
    if not are_scalars or (_is_truth(lhs) and _is_truth(rhs)):
        return values.binary("and" if is_and else "or", truth(lhs), truth(rhs))
    a, b = (each + 0 if _is_truth(each) else each for each in (lhs, rhs))
    return where(truth(lhs), b, a) if is_and else where(truth(lhs), a, b)


def _are_run_time_sequences(lhs: Any, rhs: Any) -> bool:
    are_alike = any(isinstance(lhs, kind) and isinstance(rhs, kind) for kind in (list, tuple))
    return are_alike and any(isinstance(item, PlainValue) for item in (*lhs, *rhs))


def negate(truth: Any) -> Any:
    return ~truth if isinstance(truth, Numeric) else not truth
