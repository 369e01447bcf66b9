"""What a release has made public stays: names in C++ and Python, flags and variables.

released.txt has a line for each owner, with its members. After adding to the API, run this file as
a script, which adds what is new to the list and never removes anything. Until then the new name
fails a test, so that nothing becomes public by accident.
"""

import dis
import enum
import importlib
import inspect
import json
import os
import re
import subprocess
import types
from pathlib import Path

import pytest

import tilewright
from tilewright import pytest_plugin

PROJECT = Path(__file__).parents[2]
BUILD = Path(os.environ.get("TILEWRIGHT_BUILD_DIR", PROJECT / "build"))
RELEASED = Path(__file__).with_name("released.txt")
PRIVATE_NAMESPACES = {"detail", "runtime"}
SCOPES = {"NamespaceDecl", "CXXRecordDecl", "ClassTemplatePartialSpecializationDecl", "EnumDecl"}
NAMED = re.compile(
    r"(Function|CXXMethod|CXXConversion|Field|Var|EnumConstant|TypeAlias|Concept)Decl"
)


def is_named(node):
    return node["kind"] in SCOPES or NAMED.fullmatch(node["kind"])


def declared_in(node, owner):
    """Walks clang's syntax tree."""
    is_public = node.get("tagUsed") != "class"
    for child in node.get("inner", []):
        if child["kind"] == "AccessSpecDecl":
            is_public = child["access"] == "public"
        if child["kind"] in ("ClassTemplateDecl", "FunctionTemplateDecl"):
            child = next(filter(is_named, child["inner"]), child)
        name = child.get("name", "")
        if not is_public or child.get("isImplicit") or name in PRIVATE_NAMESPACES:
            continue
        if child["kind"] == "FieldDecl" and "detail::" in child["type"]["qualType"]:
            continue
        if child["kind"] in SCOPES:
            yield owner, name
            yield from declared_in(child, f"{owner}::{name}")
        elif is_named(child):
            yield owner, name.replace(" ", "_")


def cpp_names():
    headers = sorted((PROJECT / "include/tilewright").glob("*.h"))
    command = [os.environ.get("TILEWRIGHT_TEST_CLANG", "clang++"), "-std=c++20", "-fsyntax-only"]
    command += ["-Xclang", "-ast-dump=json", "-Xclang", "-ast-dump-filter=tw"]
    source = "".join(f'#include "tilewright/{header.name}"\n' for header in headers)
    text = subprocess.check_output(
        [*command, f"-I{PROJECT}/include", "-xc++", "-"], input=source, text=True
    )
    yield from (("include/tilewright", header.name) for header in headers)
    for tree in re.findall(r"(?ms)^\{$.*?^\}$", text):
        node = json.loads(tree)
        if node["kind"] == "NamespaceDecl" and node["name"] == "tw":
            yield from declared_in(node, "tw")


def attributes_of(kind):
    """Also those that `__init__` gives an instance."""
    yield from vars(kind)
    yield from inspect.get_annotations(kind)
    if inspect.isfunction(start := vars(kind).get("__init__")):
        yield from (i.argval for i in dis.get_instructions(start) if i.opname == "STORE_ATTR")


def members_of(thing, owner):
    """A function's members are the parameters that can be passed by name."""
    if isinstance(thing, types.ModuleType):
        names = thing.__all__ if thing.__name__ == owner else []
    elif isinstance(thing, enum.EnumMeta):
        yield from ((owner, name) for name in thing.__members__)
        return
    elif inspect.isclass(thing):
        own = [base for base in thing.__mro__ if base.__module__.startswith("tilewright")]
        names = {name for base in own for name in attributes_of(base) if not name.startswith("_")}
    elif inspect.isfunction(thing):
        for name, parameter in inspect.signature(thing).parameters.items():
            takes_name = parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY)
            if takes_name and name != "self":
                yield owner, name
        return
    else:
        return
    for name in names:
        yield owner, name
        yield from members_of(getattr(thing, name, None), f"{owner}.{name}")


def public_modules():
    package = PROJECT / "python/tilewright"
    for path in sorted(package.rglob("*.py")):
        parts = path.relative_to(package.parent).with_suffix("").parts
        name = ".".join(parts).removesuffix(".__init__")
        if "._" not in name:
            yield importlib.import_module(name)


def python_names():
    for module in public_modules():
        yield from members_of(module, module.__name__)


def flags():
    def help_of(*command):
        return subprocess.check_output([BUILD / "bin/tilewright", *command, "--help"], text=True)

    for command in re.findall(r"(?m)^  (\w+) ", help_of().lower().split("subcommands:")[1]):
        yield "$ tilewright", command
        column = " ".join(re.findall(r"(?m)^ +(-.*?)(?:  |$)", help_of(command)))
        for flag in re.findall(r"(?<![\w-])--?[A-Za-z][\w-]*", column):
            yield f"$ tilewright {command}", flag
    for flag in re.findall(r'"(--tilewright-[\w-]+)"', inspect.getsource(pytest_plugin)):
        yield "$ pytest", flag


def cmake_names():
    text = (PROJECT / "cmake/TilewrightConfig.cmake.in").read_text()
    for name in re.findall(r"(?m)^ *(?:function|macro|add_\w+)\(([Tt]ilewright[\w:]+)", text):
        yield "CMake", name
    for name in re.findall(r"(?m)^set\((\w+) .*\bCACHE\b", text):
        yield "CMake", name


def variables():
    """Those that the programs read. Any other name in the sources stands without quotes."""
    for file in [*PROJECT.glob("src/**/*.cpp"), *PROJECT.glob("python/**/*.py")]:
        for name in re.findall(r'\("(TILEWRIGHT_\w+)"[,)]', file.read_text()):
            yield "environment", name


def released():
    lines = (line.split(": ") for line in RELEASED.read_text().splitlines())
    return {(owner, name) for owner, names in lines for name in names.split()}


SURFACES = {
    ("tw", "include/"): cpp_names,
    ("tilewright",): python_names,
    ("$",): flags,
    ("environment",): variables,
    ("CMake",): cmake_names,
}


@pytest.mark.parametrize(
    ("owners", "find"), SURFACES.items(), ids=["cpp", "python", "flags", "env", "cmake"]
)
def test_the_surface_is_the_released_one(owners, find):
    promised = {(owner, name) for owner, name in released() if owner.startswith(owners)}
    assert promised
    found = set(find())
    assert not sorted(promised - found), "these are released, and must stay"
    assert not sorted(found - promised), "make these private, or run this file to release them"


@pytest.mark.parametrize("module", list(public_modules()), ids=lambda module: module.__name__)
def test_a_module_shows_only_what_it_exports(module):
    # pytest finds its hooks by listing the plugin.
    if module is pytest_plugin:
        own = (name for name, value in vars(module).items() if inspect.getmodule(value) is module)
        shown = [name for name in own if not name.startswith(("_", "pytest_"))]
        assert set(shown) <= set(module.__all__)
    else:
        assert dir(module) == sorted(module.__all__)


def test_the_package_holds_nothing_else():
    submodules = {module.__name__.partition(".")[2] for module in public_modules()}
    held = {name for name in vars(tilewright) if not name.startswith("_")}
    assert held - submodules <= set(tilewright.__all__)


if __name__ == "__main__":
    members = {}
    for owner, name in sorted(released().union(*(find() for find in SURFACES.values()))):
        members.setdefault(owner, []).append(name)
    RELEASED.write_text("".join(f"{key}: {' '.join(names)}\n" for key, names in members.items()))
