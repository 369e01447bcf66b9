"""Runs the statements of a kernel, and inlines the functions that it calls."""

from __future__ import annotations

import ast
import functools
import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from .._errors import CompileError
from .._language import range as KernelRange
from .._language._context import Context
from .._language.values import Missing, Numeric
from . import regions
from .builtins import Passed
from .errors import Place
from .expressions import Evaluator, negate
from .function import KernelFunction
from .layouts import UNUSED
from .scope import EXITS, RESULT, RETURNED, SKIPPING, STOPPED, Nested, Scope, assigned_names
from .sources import Definition

#: A `while` on constants that records more trips than this runs in the kernel instead.
_MAX_UNROLLED_WHILE = 64
#: And one that records nothing is taken to be endless after this many.
_MAX_SILENT_WHILE = 100_000

_REFUSED: dict[type, str] = {
    ast.Try: "`try`",
    ast.Raise: "`raise`; use static_assert or device_assert",
    ast.Import: "`import`; import outside it",
    ast.ImportFrom: "`import`; import outside it",
    ast.Global: "`global`; it reads globals without, and cannot change them",
    ast.Nonlocal: "`nonlocal`; return the new value",
    ast.Delete: "`del`",
    ast.ClassDef: "`class`; define it outside",
    ast.Match: "`match`; use `if`",
}


class Walker(Evaluator):
    def __init__(self, context: Context, custom_builtins: Mapping[str, Any], start: Place) -> None:
        super().__init__(context, custom_builtins, start)
        self.last_return = start
        context.inline = self._inline

    def run(self, function: KernelFunction, arguments: Mapping[str, Any]) -> Any:
        fn = function.fn
        scope = Scope(fn.__code__.co_filename, None, (function._cells(), fn.__globals__))
        return self._run(function._definition, scope, arguments)

    def _inline(
        self, function: KernelFunction, arguments: Sequence[Any], keywords: dict[str, Any]
    ) -> Any:
        bound = _bind(function.fn.__name__, function._signature, arguments, keywords)
        for name, value in bound.items():
            if name not in function._constexprs:
                bound[name] = Passed(value) if type(value) is int else value
            elif isinstance(value, Numeric):
                raise CompileError(
                    f"{function.fn.__name__}: expected a constant for the ConstExpr '{name}', got "
                    "a run-time value"
                )
            elif isinstance(value, Passed):
                bound[name] = int(value)
        return self._call(lambda: self.run(function, bound))

    def _call(self, run: Callable[[], Any]) -> Any:
        self.count_unrolled()
        self.calls.append(self.place)
        result = run()
        self.move_to(self.calls.pop())
        return result

    def _run(self, definition: Definition, scope: Scope, arguments: Mapping[str, Any]) -> Any:
        caller, self.scope = self.scope, scope
        scope.variables.update(arguments)
        scope.own_names = assigned_names(definition)
        if isinstance(definition, ast.Lambda):
            result = self.evaluate(definition.body)
        else:
            scope.variables.update(dict.fromkeys(EXITS, False), **{RESULT: UNUSED})
            self._block([*definition.body, ast.copy_location(ast.Return(), definition)])
            result = scope.variables[RESULT]
        self.scope = caller
        if isinstance(result, Missing):
            self.move_to(self.last_return)
            raise CompileError(f"the result of this function {result.reason}")
        return result

    def _block(self, statements: Sequence[ast.stmt]) -> None:
        for position, statement in enumerate(statements):
            if self.scope.variables[SKIPPING] is not False:
                self._unless_skipping(functools.partial(self._block, statements[position:]))
                return
            self.at(statement)
            method = getattr(self, f"execute_{type(statement).__name__}", None)
            if method is None:
                self.refuse(statement, _REFUSED.get(type(statement), "this statement"))
            method(statement)

    def _unless_skipping(self, run: Callable[[], None]) -> None:
        variables, place = self.scope.variables, self.place

        def skip() -> None:
            known = [name for name in EXITS if variables[name] is variables[SKIPPING]]
            variables.update(dict.fromkeys(known, True))

        def proceed() -> None:
            variables.update(dict.fromkeys(EXITS, False))
            run()
            self.move_to(place)

        if variables[SKIPPING] is False:
            run()
        elif variables[SKIPPING] is not True:
            regions.branch(self.scope, negate(variables[SKIPPING]), proceed, skip)

    def execute_Pass(self, node: ast.Pass) -> None:
        pass

    def execute_Expr(self, node: ast.Expr) -> None:
        self.evaluate(node.value)

    def execute_Assign(self, node: ast.Assign) -> None:
        value = self.evaluate(node.value)
        for target in node.targets:
            self.assign(target, value)

    def execute_AnnAssign(self, node: ast.AnnAssign) -> None:
        if node.value is not None:
            self.assign(node.target, self.evaluate(node.value))

    def execute_AugAssign(self, node: ast.AugAssign) -> None:
        target = node.target
        if isinstance(target, ast.Name):
            old, write = self.evaluate_Name(target), functools.partial(self.assign, target)
        else:
            read, write = self.locate(target)  # type: ignore[assignment]
            old = self.present(target, read())
        value = self.evaluate(node.value)
        self.at(node)
        write(self.apply(node.op, old, value, "i"))

    def execute_Assert(self, node: ast.Assert) -> None:
        test = self.evaluate(node.test)
        message = ast.unparse(node.test) if node.msg is None else self.evaluate(node.msg)
        self.at(node)
        self.builtins["assert"](test, message)

    def execute_With(self, node: ast.With) -> None:
        managers = []
        for item in node.items:
            manager = self.evaluate(item.context_expr)
            if not hasattr(manager, "__enter__"):
                raise CompileError(f"expected a context such as mask(...), got {manager!r}")
            entered = manager.__enter__()
            managers.append(manager)
            if item.optional_vars is not None:
                self.assign(item.optional_vars, entered)
        self._block(node.body)
        for manager in reversed(managers):
            manager.__exit__(None, None, None)

    def execute_If(self, node: ast.If) -> None:
        condition = self.test(node.test)
        if isinstance(condition, bool):
            self._block(node.body if condition else node.orelse)
            return

        def arm(statements: list[ast.stmt]) -> None:
            self._block(statements)
            self.at(node)

        self.at(node)
        regions.branch(self.scope, condition, lambda: arm(node.body), lambda: arm(node.orelse))

    def execute_Continue(self, node: ast.Continue) -> None:
        self.scope.variables[SKIPPING] = True

    def execute_Break(self, node: ast.Break) -> None:
        self.scope.variables.update({SKIPPING: True, STOPPED: True})

    def execute_Return(self, node: ast.Return) -> None:
        result = None if node.value is None else self.evaluate(node.value)
        if result is not None:
            self.at(node)
            self.last_return = self.place
        self.scope.variables.update(dict.fromkeys(EXITS, True), **{RESULT: result})

    def _trip(self, node: ast.For | ast.While, item: Any = None) -> None:
        variables = self.scope.variables

        def run() -> None:
            if isinstance(node, ast.For):
                self.assign(node.target, item)
            self._block(node.body)

        variables[SKIPPING] = variables[STOPPED]
        self._unless_skipping(run)
        variables[SKIPPING] = False
        self.at(node)

    def _leave_loop(self) -> None:
        variables = self.scope.variables
        variables[SKIPPING] = variables[STOPPED] = variables[RETURNED]

    def execute_For(self, node: ast.For) -> None:
        if node.orelse:
            self.refuse(node, "`else` on a loop")
        items = self.evaluate(node.iter)
        self.at(node)
        if isinstance(items, KernelRange):
            regions.for_loop(self.scope, node, items, functools.partial(self._trip, node))
        else:
            leaves_early = any(isinstance(n, ast.Break | ast.Return) for n in ast.walk(node))
            for item in self.unroll(iter(items) if leaves_early else items):
                self._trip(node, item)
                if self.scope.variables[STOPPED] is True:
                    break
        self._leave_loop()

    def execute_While(self, node: ast.While) -> None:
        if node.orelse:
            self.refuse(node, "`else` on a loop")
        variables, start = self.scope.variables, regions.Checkpoint(self.scope)
        if not self._unroll(node):
            start.roll_back()
            tests = []

            def test() -> Any:
                holds, goes_on = self.test(node.test), negate(variables[STOPPED])
                tests.append(holds if goes_on is True else goes_on & holds)
                self.at(node)
                return tests[-1]

            def trip() -> None:
                variables.update(dict.fromkeys(EXITS, False))
                self._trip(node)

            regions.while_loop(self.scope, node, test, trip)
            if tests[-1] is True:
                raise CompileError("this loop never ends: nothing in it changes its condition")
        self._leave_loop()

    def _unroll(self, node: ast.While) -> bool:
        """Tries to run the loop while recording, so that its counters stay constants."""
        variables, recorded = self.scope.variables, 0
        for _ in range(_MAX_SILENT_WHILE):
            holds = self.test(node.test)
            if holds is not True:
                return holds is False
            count = self.context.operation_count
            self._trip(node)
            if variables[STOPPED] is not False:
                return variables[STOPPED] is True
            recorded += self.context.operation_count != count
            if recorded > _MAX_UNROLLED_WHILE:
                break
        return False

    def execute_FunctionDef(self, node: ast.FunctionDef) -> None:
        if node.decorator_list:
            self.refuse(node, "a decorator; a function inside a kernel needs none")
        self.scope.variables[node.name] = self._nested(node, node.name)

    def evaluate_Lambda(self, node: ast.Lambda) -> Nested:
        return self._nested(node, "lambda")

    def _nested(self, node: Definition, name: str) -> Nested:
        scope, signature = self.scope, self._signature(node.args)

        def call(*arguments: Any, **keywords: Any) -> Any:
            bound = _bind(name, signature, arguments, keywords)
            return self._call(lambda: self._run(node, scope.inner(), bound))

        return Nested(scope, call)

    def _signature(self, node: ast.arguments) -> inspect.Signature:
        kind = inspect.Parameter
        positional = [*node.posonlyargs, *node.args]
        defaults = [None] * (len(positional) - len(node.defaults)) + [*node.defaults]
        rows = [
            *(
                (a, kind.POSITIONAL_OR_KEYWORD, d)
                for a, d in zip(positional, defaults, strict=True)
            ),
            (node.vararg, kind.VAR_POSITIONAL, None),
            *(
                (a, kind.KEYWORD_ONLY, d)
                for a, d in zip(node.kwonlyargs, node.kw_defaults, strict=True)
            ),
            (node.kwarg, kind.VAR_KEYWORD, None),
        ]
        return inspect.Signature(
            [
                kind(name.arg, how, default=self.evaluate(default) if default else kind.empty)
                for name, how, default in rows
                if name is not None
            ]
        )


def _bind(
    name: str, signature: inspect.Signature, arguments: Sequence[Any], keywords: Mapping[str, Any]
) -> dict[str, Any]:
    try:
        bound = signature.bind(*arguments, **keywords)
    except TypeError as error:
        raise CompileError(f"{name}: {error}") from None
    bound.apply_defaults()
    return dict(bound.arguments)
