"""Kernels with a matmul give the values of their PTO as Ascend C, in about its cycles.

TILEWRIGHT_TEST_SEEDS=FIRST:END picks other random ones.
"""

import os
import re

import numpy as np
import pytest
from folders import PROJECT
from fuzz.elements import F16, F32, I8, I32
from fuzz.products import generate_product, load, matmul, small_numbers, store
from fuzz.program import Program
from routes import A2A3, A5, Case, compare, emit
from test_random import case_of_program

DEFAULT_SEEDS = "0:40" if os.environ.get("TILEWRIGHT_TEST_LONG") else "0:6"
SEEDS = range(*map(int, os.environ.get("TILEWRIGHT_TEST_SEEDS", DEFAULT_SEEDS).split(":")))
BATCH = 20

pytestmark = pytest.mark.parametrize("soc", [A2A3, A5])


def argument_of(word):
    if ":" not in word:
        return np.int64(word)
    how, shape, element = word.split(":")
    values = np.random.default_rng(len(word)).uniform(-1, 1, [*map(int, shape.split("x"))])
    return (values * (how == "rand")).astype({"f16": "f2", "f32": "f4"}[element])


def written_by_hand(soc):
    """The example, and the kernels with queues and signals that are for this chip."""
    lines = {
        "examples/pto/matmul.pto": "rand:256x768:f16 " * 2 + "zeros:256x256:f32 256 256 768",
        "benchmarks/matmul.mlir": "rand:300x500:f16 " * 2 + "zeros:300x300:f32 2 --blocks 2",
    }
    for file in sorted((PROJECT / "tests/kernels").glob("*.pto")):
        line = file.read_text().splitlines()[0].removeprefix("// Arguments:")
        if (A5 in line) == (soc == A5):
            lines[file] = line
    for file, line in lines.items():
        blocks = re.search(r"--blocks (\d+)", line)
        arguments = [*map(argument_of, line.partition("--")[0].split())]
        yield Case(PROJECT / file, arguments, int(blocks[1]) if blocks else 1)


def either_way_round(element):
    """Each operand as it is and transposed, with a bias whose width is an odd number of lines."""
    p = Program(f"turned {element.name}")
    m, k, n = 40, 72, 48
    sums = I32 if element is I8 else F32
    bias = load(p, small_numbers(p, F16 if element is F16 else sums, (1, n)), [0, 0], (1, n))
    start = p.op("broadcast", p.cast(bias, sums) if element is F16 else bias, shape=(m, n))

    def operand(shape, is_turned):
        stored = shape[::-1] if is_turned else shape
        tile = load(p, small_numbers(p, element, stored), [0, 0], stored)
        return p.op("transpose", tile, shape=shape, order=[1, 0]) if is_turned else tile

    for turns in [(False, False), (False, True), (True, False), (True, True)]:
        factors = map(operand, [(m, k), (k, n)], turns)
        product = matmul(p, *factors, None if any(turns) else start)
        store(p, small_numbers(p, sums, (m, n)), [0, 0], product)
    return p


def test_kernels_of_each_kind(soc, tmp_path):
    turned = [case_of_program(either_way_round(e), tmp_path) for e in (F16, F32, I8)]
    compare([*written_by_hand(soc), *turned], soc, tmp_path)


@pytest.mark.parametrize("first", SEEDS[::BATCH])
def test_random_products(first, soc, tmp_path):
    seeds = SEEDS[SEEDS.index(first) :][:BATCH]
    programs = [generate_product(seed, is_large=seed % 5 == 4) for seed in seeds]
    # The emitted entry is started as it is, and that takes no more blocks than there are cores.
    compare([case_of_program(p, tmp_path) for p in programs if p.blocks <= 8], soc, tmp_path)


def test_rows_that_lie_far_apart(soc, tmp_path):
    """Further than the 16 bits that A2 and A3 have for the pitch of a matrix."""
    p = Program("far")
    a, b = small_numbers(p, F16, (5, 70000)), small_numbers(p, F16, (32, 16))
    product = matmul(p, load(p, a, [0, 69968], (16, 32)), load(p, b, [0, 0], (32, 16)))
    store(p, small_numbers(p, F32, (5, 16)), [0, 0], product)
    # There, each row then takes a copy of its own.
    compare([case_of_program(p, tmp_path)], soc, tmp_path, most=1.05 if soc == A5 else 1.2)


def test_gaps_between_fractals_are_refused(soc, tmp_path):
    file = tmp_path / "gaps.pto"
    file.write_text(
        """!left = !pto.tile_buf<left, 32x32xf16, blayout=col_major, slayout=row_major>
        !right = !pto.tile_buf<right, 32x32xf16, slayout=col_major>
        !acc = !pto.tile_buf<acc, 64x32xf32, valid=32x32, blayout=col_major, slayout=row_major,
                             fractal=1024>
        func.func @gaps() {
          %a = pto.alloc_tile : !left
          %b = pto.alloc_tile : !right
          %c = pto.alloc_tile : !acc
          pto.tmatmul ins(%a, %b : !left, !right) outs(%c : !acc)
          return
        }"""
    )
    done = emit(Case(file, []), soc)
    assert done.returncode == 1
    assert re.search(r"gaps.pto:9:.*gaps between.*no form in Ascend C.*compact=1", done.stderr)
