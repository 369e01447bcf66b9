"""The references name all that is public, by a count that shares nothing with their generators."""

import os
import re
import subprocess
import sys

import pytest
from pages import PAGES, PROJECT
from test_blocks import BUILD


def words_of(page):
    return set(re.findall(r"\w+", (PROJECT / "docs" / page).read_text()))


def test_cpp():
    headers = sorted((PROJECT / "include/tilewright").glob("*.h"))
    listed = subprocess.check_output(
        ["clang++", "-std=c++20", "-fsyntax-only", "-Xclang", "-ast-list", "-xc++", "-"],
        input="".join(f'#include "{header}"\n' for header in headers),
        env={"PATH": os.environ["PATH"], "CPATH": str(PROJECT / "include")},
        text=True,
    )
    names = set(re.findall(r"^tw::(?:ops::)?(\w+)$", listed, re.M)) - {"detail", "runtime"}
    assert {"Stream", "softmax", "attention"} < names
    assert names - words_of("cpp-reference.md") == set()


def test_python():
    code = "import tilewright as tw; print(*tw.__all__, *tw.ops.__all__)"
    listed = subprocess.check_output([sys.executable, "-Bc", code], cwd=BUILD / "python", text=True)
    assert set(listed.split()) - words_of("python-reference.md") == set()


def test_each_kind_of_finding_has_an_example():
    header = (PROJECT / "include/tilewright/error.h").read_text()
    kinds = re.findall(r'"([a-z-]+)"', header.partition("names[] =")[2].partition(";")[0])
    page = (PROJECT / "docs/findings.md").read_text()
    assert len(kinds) > 10
    assert [kind for kind in kinds if f"error: {kind}: " not in page] == []


def manual():
    return "".join(page.read_text() for page in PAGES)


@pytest.mark.parametrize("command", ["compile", "run", "check", "selftest", "ptoas", "cc"])
def test_each_flag_of_the_command(command):
    printed = subprocess.check_output([BUILD / "bin/tilewright", command, "--help"], text=True)
    flag = re.compile(r"--[a-z][\w-]*")
    assert set(flag.findall(printed)) - set(flag.findall(manual())) <= {
        "--help",
        "--output",
        "--version",
    }


def test_each_environment_variable():
    sources = [*PROJECT.glob("src/**/*.cpp"), *PROJECT.glob("python/**/*.py")]
    read = {
        name for file in sources for name in re.findall(r'"(TILEWRIGHT_\w+)"', file.read_text())
    }
    assert "TILEWRIGHT_DEVICE" in read
    assert read - set(re.findall(r"\w+", manual())) == set()
