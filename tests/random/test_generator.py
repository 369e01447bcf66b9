"""The generator reaches the whole language, and the reference gives the results that are known."""

import re
from collections import Counter

import pytest
from fuzz import arithmetic, tools
from fuzz.elements import BF16, ELEMENTS, F16, F32, I32, I64, U8
from fuzz.flat import generate_flat
from fuzz.reference import Reference
from fuzz.rules import generate


def test_every_operation_and_type_is_executed():
    definitions = (tools.PROJECT / "src/ir/tile/ops.td").read_text()
    names = re.findall(r'^def Tile_\w+Op : \w+<"(\w+)"', definitions, re.MULTILINE)
    programs = [*map(generate, range(200)), *map(generate_flat, range(120))]
    executed = sum((Reference(program).executed for program in programs), Counter())
    assert {name for name, _ in executed} == {*names, "for", "while", "if"}
    for name in ("load", "store", "cast"):
        assert all(executed[name, element] for element in ELEMENTS)


@pytest.mark.parametrize(
    ("source", "values", "target", "rounding", "expected"),
    [
        (F32, [2049, 2051, 65519, 65520], F16, None, [2048, 2052, 65504, float("inf")]),
        (F32, [257, 259], BF16, None, [256, 260]),
        (I32, [2051, 70000], F16, "toward_zero", [2050, 65504]),
        (I64, [2**60 + 1, -(2**60) - 1], F32, "up", [2**60 + 2**37, -(2**60)]),
        (F32, [2049, 2050, 2051], F16, "odd", [2050, 2050, 2050]),
        (F32, [-1, 2.5, 300, float("nan")], U8, "nearest_away", [0, 3, 255, 0]),
    ],
)
def test_reference_casts(source, values, target, rounding, expected):
    result = arithmetic.cast(source.encode(values), source, target, rounding)
    assert target.decode(result).tolist() == expected
