"""Seeded random programs give the values of their PTO as Ascend C, in about its cycles.

TILEWRIGHT_TEST_SEEDS=FIRST:END picks others.
"""

import math
import os
import re
import statistics

import numpy as np
import pytest
from fuzz.elements import F16, F32, MASK
from fuzz.model import generate, generate_for_310p
from fuzz.text import kernel_text
from routes import MOST_CYCLES, P310, SOCS, Case, compare

DEFAULT_SEEDS = "990:1050" if os.environ.get("TILEWRIGHT_TEST_LONG") else "1000:1020"
SEEDS = range(*map(int, os.environ.get("TILEWRIGHT_TEST_SEEDS", DEFAULT_SEEDS).split(":")))
BATCH = 30
SLOWEST = 1.3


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
def test_random_programs(soc, tmp_path):
    """These are so short that two more steps of the vector unit show; the manual lists such."""
    ratios = []
    for first in range(0, len(SEEDS), BATCH):
        cases = [case_of(seed, soc, tmp_path) for seed in SEEDS[first : first + BATCH]]
        ratios += compare(cases, soc, tmp_path, most=SLOWEST, may_skip=is_beyond_the_chip)
    slow = sum(ratio > MOST_CYCLES for ratio in ratios)
    mean = statistics.geometric_mean(ratios)
    print(f"{soc}: {slow} of {len(ratios)} are slow; mean {mean:.3f}, worst {max(ratios):.3f}")
    assert len(ratios) >= 0.9 * len(SEEDS)
    assert slow <= len(ratios) / 10
    assert mean <= 1.02
