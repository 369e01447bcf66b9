"""The manual names all that is public, by a list that shares nothing with its generators."""

import re

import pytest
from folders import PROJECT
from pages import PAGES

DOCS = PROJECT / "docs"
WORD = re.compile(r"--?[A-Za-z][\w-]*|\w+")


@pytest.mark.parametrize(
    ("owners", "pages"),
    [
        (("tw", "include/"), [DOCS / "cpp-reference.md"]),
        (("tilewright",), [DOCS / "python-reference.md"]),
        (("$", "environment", "CMake"), PAGES),
    ],
    ids=["cpp", "python", "flags and variables"],
)
def test_each_released_name(owners, pages):
    lines = (PROJECT / "tests/api/released.txt").read_text().splitlines()
    listed = " ".join(line.partition(": ")[2] for line in lines if line.startswith(owners))
    names = set(WORD.findall(listed.replace("operator_", "operator ")))
    assert names
    assert names - {word for page in pages for word in WORD.findall(page.read_text())} == set()


def test_each_kind_of_finding_has_an_example():
    header = (PROJECT / "include/tilewright/error.h").read_text()
    kinds = re.findall(r'"([a-z-]+)"', header.partition("names[] =")[2].partition(";")[0])
    page = (DOCS / "findings.md").read_text()
    assert len(kinds) > 10
    assert [kind for kind in kinds if f"error: {kind}: " not in page] == []
