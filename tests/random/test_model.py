"""Seeded random programs agree with the reference on the CPU and the models, with no finding.

TILEWRIGHT_TEST_SEEDS=FIRST:END picks others, and TILEWRIGHT_TEST_JOBS how many run at once.
"""

import os
from concurrent.futures import ProcessPoolExecutor

import pytest
from fuzz.devices import MODELS
from fuzz.model import check

BATCH = 25
# Both ranges hold long programs and compact ones.
DEFAULT_SEEDS = "0:2000" if os.environ.get("TILEWRIGHT_TEST_LONG") else "850:1200"
SEEDS = range(*map(int, os.environ.get("TILEWRIGHT_TEST_SEEDS", DEFAULT_SEEDS).split(":")))


@pytest.mark.model
def test_agrees_with_the_reference():
    failures, too_large = [], 0
    with ProcessPoolExecutor(int(os.environ.get("TILEWRIGHT_TEST_JOBS", "2"))) as pool:
        for batch in [
            pool.submit(check, SEEDS[i : i + BATCH]) for i in range(0, len(SEEDS), BATCH)
        ]:
            try:
                too_large += batch.result()
            except AssertionError as failure:
                failures.append(str(failure))
    runs = len(SEEDS) * len(MODELS)
    print(f"{too_large} of {runs} runs did not fit their chip")
    assert not failures, "\n\n".join(sorted(failures, key=len)[:20])
    assert too_large <= 1 + runs / 100
