"""Rewrites docs/python-reference.md from the signatures and docstrings of the built package."""

import dataclasses
import enum
import importlib
import inspect
import re
from collections.abc import Iterable, Iterator
from typing import Any

from generated_page import PROJECT, refresh, table

PACKAGE = PROJECT / "python/tilewright"
TITLES = {"tilewright._language": "In a kernel", "tilewright": "On the host"}


def public_modules() -> Iterator[str]:
    """Those whose paths have no private part. The package's own names come in two sections."""
    yield from TITLES
    for path in sorted(PACKAGE.rglob("*.py")):
        parts = path.relative_to(PACKAGE.parent).with_suffix("").parts
        name = ".".join(parts).removesuffix(".__init__")
        if "._" not in name and name not in TITLES:
            yield name


class Shown(str):
    """A default value, as one would write it."""

    def __repr__(self) -> str:
        return str(self)


def parameters(value: Any) -> str:
    """Without annotations, whose text differs between versions of Python."""
    try:
        listed = inspect.signature(value).parameters.values()
    except (TypeError, ValueError):
        # nanobind puts the signature in the docstring.
        written = re.match(r"\w+\((?:self(?:, )?)?(.*)\)", value.__doc__ or "")
        return f"({re.sub(r': [^,=]+', '', written[1])})" if written else ""

    def plain(parameter: inspect.Parameter) -> inspect.Parameter:
        default = parameter.default
        if isinstance(default, enum.Enum):
            default = Shown(f"{type(default).__name__}.{default.name}")
        elif default is not parameter.empty and repr(default).startswith("<"):
            default = Shown("...")
        return parameter.replace(annotation=parameter.empty, default=default)

    return str(inspect.Signature([plain(each) for each in listed if each.name != "self"]))


def meaning(value: Any) -> str:
    text = value.__doc__ or ""
    # What nanobind and dataclasses write is a signature.
    text = re.sub(r"\A\w*\(.*\)( -> .*)?$", "", text, flags=re.M)
    text = re.sub(r"docs/([\w-]+\.md)", r"[\1](\1)", " ".join(text.split()))
    return text.replace("|", "\\|")


def listing(label: str, names: Iterable[str]) -> str:
    listed = ", ".join(f"`{name}`" for name in names if not name.startswith("_"))
    return f" {label}: {listed}." if listed else ""


def call(name: str, value: Any) -> str:
    return name + parameters(value) if callable(value) else name


def fields_of(kind: type) -> list[str]:
    """Those that are declared, and those that `__init__` sets."""
    start = vars(kind).get("__init__")
    is_written = inspect.isfunction(start) and not dataclasses.is_dataclass(kind)
    source = inspect.getsource(start) if is_written and start else ""
    return [*inspect.get_annotations(kind), *re.findall(r"self\.(\w+)(?=.* = )(?![.(\w])", source)]


def class_rows(name: str, value: Any) -> list[list[str]]:
    """A member with a docstring gets a row of its own."""
    if issubclass(value, enum.Enum):
        return [[f"enum `{name}`", meaning(value) + listing("Values", value.__members__)]]
    ours = [base for base in value.__mro__ if base.__module__.startswith("tilewright")]
    fields = dict.fromkeys(field for base in ours for field in fields_of(base))
    members = {
        member: getattr(value, member)
        for member in sorted({member for base in ours for member in vars(base)} - fields.keys())
        if not member.startswith("_") and hasattr(inspect.getattr_static(value, member), "__get__")
    }
    plain = [call(*member) for member in members.items() if not meaning(member[1])]
    rows = [[f"class `{name}`", meaning(value) + listing("Has", [*fields, *plain])]]
    described = ((member, found) for member, found in members.items() if meaning(found))
    return rows + [[f"`{name}.{call(*member)}`", meaning(member[1])] for member in described]


def module_rows(module: Any, seen: set[int]) -> list[list[str]]:
    names = sorted((name for name in module.__all__ if not name.startswith("_")), key=str.lower)
    values = {name: getattr(module, name) for name in names}
    values = {name: value for name, value in values.items() if id(value) not in seen}
    seen.update(map(id, values.values()))
    rows = []
    constants: dict[str, list[str]] = {}
    for name, value in values.items():
        first_name = getattr(value, "__name__", name)
        if inspect.ismodule(value):
            continue
        if not callable(value):
            constants.setdefault(type(value).__name__, []).append(f"`{name}`")
        elif first_name != name and values.get(first_name) is value:
            rows.append([f"`{name}`", f"Another name for `{first_name}`."])
        elif inspect.isclass(value):
            rows += class_rows(name, value)
        else:
            rows.append([f"`{call(name, value)}`", meaning(value)])
    rows += [[", ".join(names), f"Each is a `{kind}`."] for kind, names in constants.items()]
    return [[name, text.strip()] for name, text in rows]


def render() -> list[str]:
    lines: list[str] = []
    seen: set[int] = set()
    for name in public_modules():
        if rows := module_rows(importlib.import_module(name), seen):
            lines += ["", f"## {TITLES.get(name, name)}", *table(["Name", "Meaning"], rows)]
    return lines


if __name__ == "__main__":
    refresh("python-reference.md", "the docstrings in python/tilewright", render)
