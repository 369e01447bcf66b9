"""Vector kernels on the model of the 310P, whose transfers move only whole blocks."""

import os

import pytest
from fuzz.check import assert_right
from fuzz.devices import Model
from fuzz.model import generate_for_310p, is_too_large

DEFAULT_SEEDS = "800:1400" if os.environ.get("TILEWRIGHT_TEST_LONG") else "970:1100"
SEEDS = range(*map(int, os.environ.get("TILEWRIGHT_TEST_SEEDS", DEFAULT_SEEDS).split(":")))
# What the chip cannot do with a view of under 32 bytes.
SMALL_VIEW_FINDINGS = ("adds whole blocks of 32 bytes", "cache line")


def is_beyond_the_chip(outcome):
    is_small = outcome.memory is None and any(s in outcome.printed for s in SMALL_VIEW_FINDINGS)
    return is_small or is_too_large(outcome)


@pytest.mark.model
def test_random_programs_agree_with_the_reference():
    programs = [generate_for_310p(seed) for seed in SEEDS]
    runs = zip(programs, Model("Ascend310P3").run(programs), strict=True)
    possible = [run for run in runs if not is_beyond_the_chip(run[1])]
    print(f"{len(programs) - len(possible)} of {len(programs)} are beyond the chip")
    assert_right(possible)
    assert len(possible) >= 0.75 * len(programs)
