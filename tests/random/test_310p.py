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
# What the chip cannot do with a tensor of under 32 bytes.
SMALL_TENSOR_FINDINGS = ("adds whole blocks of 32 bytes", "cache line")

pytestmark = pytest.mark.model


def is_beyond_the_chip(program, outcome):
    def span(tensor):
        steps = zip(tensor.sizes, tensor.strides, strict=True)
        return (1 + sum((size - 1) * abs(stride) for size, stride in steps)) * tensor.element.size

    # Bytes are added in pairs, which can cost an end of the tensor one.
    is_small = outcome.memory is None and any(span(tensor) <= 33 for tensor in program.tensors)
    is_small = is_small and any(words in outcome.printed for words in SMALL_TENSOR_FINDINGS)
    return is_small or is_too_large(outcome)


def test_random_programs_agree_with_the_reference():
    programs = [generate_for_310p(seed) for seed in SEEDS]
    runs = zip(programs, CHIP.run(programs), strict=True)
    possible = [run for run in runs if not is_beyond_the_chip(*run)]
    print(f"{len(programs) - len(possible)} of {len(programs)} are beyond the chip")
    assert_right(possible)
    assert len(possible) >= 0.85 * len(programs)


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
