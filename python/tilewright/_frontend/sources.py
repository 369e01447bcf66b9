"""Finds the text of a function, and its syntax tree in that."""

from __future__ import annotations
import __future__

import ast
import dis
import functools
import inspect
import itertools
import linecache
import sys
import types
import warnings
from collections.abc import Iterator

Definition = ast.FunctionDef | ast.Lambda

_serials = itertools.count(1)


def source_of(function: types.FunctionType) -> str:
    """The whole file or cell that defines the function. Empty if it cannot be found."""
    code = function.__code__
    linecache.checkcache(code.co_filename)
    if lines := linecache.getlines(code.co_filename, function.__globals__):
        return "".join(lines)
    text = next((text for text in _texts_being_run() if _compiles_to(text, code)), "")
    if text:
        # All such texts go by one name, such as <timed exec>, and errors must quote the right one.
        file = f"<{code.co_filename.strip('<>')} {next(_serials)}>"
        linecache.cache[file] = len(text), None, text.splitlines(keepends=True), file
        function.__code__ = code.replace(co_filename=file)
    return text


def definition_of(code: types.CodeType, source: str) -> Definition | None:
    found = _definitions(source).get((code.co_name, code.co_firstlineno), [])
    return found[0] if len(found) == 1 else None


def _texts_being_run() -> Iterator[str]:
    """`exec` and IPython's %%time register no source, but their callers still hold it."""
    yield from sys.orig_argv  # For `python -c`.
    frame = inspect.currentframe()
    while frame := frame and frame.f_back:
        yield from [value for value in list(frame.f_locals.values()) if isinstance(value, str)]


def _compiles_to(text: str, code: types.CodeType) -> bool:
    if code.co_name.strip("<>") not in text:
        return False
    try:
        with warnings.catch_warnings(action="ignore"):
            future = code.co_flags & __future__.annotations.compiler_flag
            pending = [compile(text, "", "exec", future, dont_inherit=True)]
    except (SyntaxError, ValueError):
        return False
    for each in pending:
        if each.co_name == code.co_name and _instructions(each) == _instructions(code):
            return True
        pending += [inner for inner in each.co_consts if isinstance(inner, types.CodeType)]
    return False


def _instructions(code: types.CodeType) -> list[object]:
    return [
        _instructions(each.argval)
        if isinstance(each.argval, types.CodeType)
        else (each.opname, each.argrepr, each.positions)
        for each in dis.get_instructions(code)
    ]


@functools.lru_cache(maxsize=8)
def _definitions(source: str) -> dict[tuple[str, int], list[Definition]]:
    """The functions of a file, by the name and the first line that their code objects give."""
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError):
        return {}
    found: dict[tuple[str, int], list[Definition]] = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef):
            first = min([node.lineno, *(decorator.lineno for decorator in node.decorator_list)])
            found.setdefault((node.name, first), []).append(node)
        elif isinstance(node, ast.Lambda):
            found.setdefault(("<lambda>", node.lineno), []).append(node)
    return found
