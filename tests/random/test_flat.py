"""Random programs with views, clips and while loops agree with the reference.

TILEWRIGHT_TEST_SEEDS=FIRST:END picks others.
"""

import os

import pytest
from fuzz.check import assert_agreement
from fuzz.flat import generate_flat, generate_flat_product
from fuzz.model import check

BATCH = 40
DEFAULT_SEEDS = "0:1000" if os.environ.get("TILEWRIGHT_TEST_LONG") else "0:120"
SEEDS = range(*map(int, os.environ.get("TILEWRIGHT_TEST_SEEDS", DEFAULT_SEEDS).split(":")))
BATCHES = [SEEDS[i : i + BATCH] for i in range(0, len(SEEDS), BATCH)]


@pytest.mark.model
@pytest.mark.parametrize("seeds", BATCHES, ids=str)
def test_programs_on_the_cpu_and_the_models(seeds):
    assert check(seeds, generate_flat) <= 2


@pytest.mark.model
@pytest.mark.parametrize("seeds", BATCHES, ids=str)
def test_products_on_the_cpu_and_the_models(seeds):
    assert check(seeds[::4], generate_flat_product) <= 2


def test_programs_on_each_processor(device):
    assert_agreement(device, [generate_flat(seed) for seed in SEEDS[-BATCH:]])
