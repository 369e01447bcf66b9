"""Seeded random programs give the values of their PTO as Ascend C, in about its cycles.

TILEWRIGHT_TEST_SEEDS=FIRST:END picks others.
"""

import math
import os
import re

import numpy as np
import pytest
from fuzz.elements import F16, F32, MASK
from fuzz.model import generate, generate_for_310p
from fuzz.text import kernel_text
from routes import P310, SOCS, Case, compare

DEFAULT_SEEDS = "1000:1060" if os.environ.get("TILEWRIGHT_TEST_LONG") else "1000:1010"
SEEDS = range(*map(int, os.environ.get("TILEWRIGHT_TEST_SEEDS", DEFAULT_SEEDS).split(":")))
BATCH = 30


def dense_copy(tensor):
    """Also gives the tensor the copy's strides."""
    places = tensor.offset + np.tensordot(tensor.strides, np.indices(tensor.sizes), 1)
    sizes = tensor.sizes
    tensor.strides = tuple(math.prod(sizes[axis + 1 :]) for axis in range(len(sizes)))
    data = tensor.buffer.data[places.astype(int)]
    return data.view({F16: "f2", F32: "f4", MASK: "?"}.get(tensor.element, data.dtype))


def case_of(seed, soc, folder):
    program = (generate_for_310p if soc == P310 else generate)(seed)
    return case_of_program(program, folder)


def case_of_program(program, folder):
    file = folder / (re.sub(r"\W+", "_", program.title) + ".mlir")
    case = Case(file, [*map(dense_copy, program.tensors)], program.blocks)
    for scalar, bits in program.scalars.items():
        value = scalar.element.decode(bits).item()
        # The command line has no way to give a NaN's bits.
        value = 1.5 if value != value else value
        case.texts[len(case.arguments)] = value
        case.arguments.append(scalar.element.encode(value))
    case.file.write_text(kernel_text(program))
    return case


def is_beyond_the_chip(message):
    return "do not fit" in message


@pytest.mark.parametrize("soc", SOCS)
@pytest.mark.parametrize("first", SEEDS[::BATCH])
def test_random_programs(first, soc, tmp_path):
    cases = [case_of(seed, soc, tmp_path) for seed in SEEDS[SEEDS.index(first) :][:BATCH]]
    ratios = compare(cases, soc, tmp_path, may_skip=is_beyond_the_chip)
    assert len(ratios) >= len(cases) / 2
