"""Vector kernels on the model of the 310P, whose transfers move only whole blocks.

TILEWRIGHT_TEST_SEEDS=FIRST:END picks other random ones.
"""

import os

import pytest
import test_accuracy as accuracy
import test_directed as directed
import test_edge_values as edges
import test_large as large
import test_tails as tails
from fuzz.check import assert_agreement, assert_right
from fuzz.data import edge_values
from fuzz.devices import Model
from fuzz.elements import BF16, ELEMENTS, F16, F32, FLOATS, ROUNDINGS
from fuzz.model import Within310P, generate_for_310p, is_too_large

DEFAULT_SEEDS = "800:1400" if os.environ.get("TILEWRIGHT_TEST_LONG") else "970:1150"
SEEDS = range(*map(int, os.environ.get("TILEWRIGHT_TEST_SEEDS", DEFAULT_SEEDS).split(":")))
CHIP = Model("Ascend310P3", lacks=[BF16])
TYPES = [element for element in ELEMENTS if element is not BF16]

pytestmark = pytest.mark.model


def test_random_programs_agree_with_the_reference():
    programs = [generate_for_310p(seed) for seed in SEEDS]
    runs = zip(programs, CHIP.run(programs), strict=True)
    possible = [run for run in runs if not is_too_large(run[1])]
    print(f"{len(programs) - len(possible)} of {len(programs)} do not fit the chip")
    assert_right(possible)
    assert len(possible) >= 0.98 * len(programs)


def test_every_cast_on_edge_values():
    def casts(p, x):
        for target in TYPES:
            modes = Within310P.roundings_to_f16 if target is F16 else ROUNDINGS
            for rounding in modes if x.element in FLOATS or target in FLOATS else [None]:
                if rounding != "odd" or target in FLOATS:
                    yield p.cast(x, target, rounding), None

    assert_agreement(CHIP, [edges.sweep(e, [edge_values(e)], (edges.TILE,), casts) for e in TYPES])


def test_every_exact_operation_on_edge_values():
    assert_agreement(CHIP, [edges.on_pairs(element, (edges.TILE,)) for element in TYPES])


@pytest.mark.parametrize("element", [F32, F16], ids=lambda element: element.name)
def test_functions(element):
    accuracy.test_functions_on_a_chip(CHIP, element)


@pytest.mark.parametrize(
    "test",
    [
        test
        for module in (tails, directed, large)
        for name, test in vars(module).items()
        if name.startswith("test_") and "any_device" in test.__code__.co_varnames
    ],
    ids=lambda test: test.__name__,
)
def test_as_on_other_chips(test):
    test(CHIP)
