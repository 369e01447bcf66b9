"""Seeded random programs agree with the reference. TILEWRIGHT_TEST_SEEDS=FIRST:END picks others."""

import os

import pytest
from fuzz.check import assert_agreement
from fuzz.elements import ELEMENTS, F64
from fuzz.rules import generate

BATCH = 50
DEFAULT_SEEDS = "0:3000" if os.environ.get("TILEWRIGHT_TEST_LONG") else "0:300"
SEEDS = range(*map(int, os.environ.get("TILEWRIGHT_TEST_SEEDS", DEFAULT_SEEDS).split(":")))


@pytest.mark.parametrize(
    "seeds", [SEEDS[i : i + BATCH] for i in range(0, len(SEEDS), BATCH)], ids=str
)
def test_agrees_with_the_reference(device, seeds):
    assert_agreement(device, [generate(seed) for seed in seeds])


def test_programs_that_dwell_on_f64(device):
    elements = (*ELEMENTS, *[F64] * 24)
    seeds = SEEDS[: max(len(SEEDS) // 8, 1)]
    assert_agreement(device, [generate(seed, elements=elements) for seed in seeds])
