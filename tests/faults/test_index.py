"""Every test that README.md names exists."""

import re
from pathlib import Path

import pytest

TESTS = Path(__file__).parents[1]
INDEX = Path(__file__).with_name("README.md").read_text()
ROWS = re.findall(r"^\| (?!Fault )(.+?) \| (.+) \|$", INDEX, re.M)


def is_defined(file, name):
    if file.suffix == ".py":
        pattern = rf"^def test_{name}\("
    else:
        pattern = r"^TEST(_[FP])?\({}, {}\)".format(*name.split("."))
    return file.is_file() and re.search(pattern, file.read_text(), re.M)


def test_every_line_of_the_tables_is_read():
    assert len(ROWS) == INDEX.count("\n| ") - INDEX.count("\n| Fault ") > 0


@pytest.mark.parametrize(("fault", "tests"), ROWS, ids=[fault for fault, _ in ROWS])
def test_a_fault_has_its_tests(fault, tests):
    for entry in tests.split("<br>"):
        file, name = re.fullmatch(r"`(\S+)` (\S+)", entry).groups()
        assert is_defined(TESTS / file, name), f"{file} has no {name}; correct faults/README.md"
