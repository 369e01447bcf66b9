"""Random programs for the model of an Ascend chip, which has little memory and few atomics."""

from collections import Counter

from .check import assert_right
from .devices import DEVICES, MODELS
from .elements import BF16, ELEMENTS, F16, F32, I16, NUMBERS, U16
from .generator import Generator
from .rules import ALL_RULES, control, grow_program, reductions

# From this seed on, programs are compact.
FIRST_COMPACT_SEED = 1000


class ChipGenerator(Generator):
    max_lanes = 600
    atomic_kinds = ("add",)
    atomic_elements = tuple(element for element in NUMBERS if element.size <= 4)


class CompactGenerator(ChipGenerator):
    """One or two rules in a loop, and often in a loop or branch in that.

    Compiling takes more than in proportion to a program's length, so these try many more programs
    in the same time.
    """

    carried_counts = (0, 0, 0, 1)
    rules_left = 2

    def shape(self, rank=None):
        return super().shape(rank or self.random.choice([1, 1, 1, 2, 2, 2, 2, 3]))

    def grow(self, steps):
        if len(self.open_regions) == 2 and self.rules_left == 2 and self.chance(0.5):
            self.random.choice([control.loop, control.branch])(self)
        elif steps and self.rules_left > 0:
            self.rules_left -= 1
            super().grow(1)


class Within310P:
    """No bf16, matmul or barrier, and fewer atomics and casts."""

    lacking = (control.exchange, reductions.matmul)
    atomic_elements = (I16, U16, F16, F32)
    roundings_to_f16 = ("nearest_even", "odd")

    def __init__(self, seed, rules):
        rules = {rule: weight for rule, weight in rules.items() if rule not in self.lacking}
        super().__init__(seed, rules, tuple(e for e in ELEMENTS if e is not BF16))


class Generator310P(Within310P, ChipGenerator):
    pass


class CompactGenerator310P(Within310P, CompactGenerator):
    pass


def generate_for_310p(seed):
    return generate(seed, Generator310P, CompactGenerator310P)


def generate(seed, long=ChipGenerator, compact=CompactGenerator):
    if seed < FIRST_COMPACT_SEED:
        g = grow_program(long(seed, ALL_RULES))
    else:
        g = compact(seed, ALL_RULES)
        with g.scope():
            control.loop(g)
    fix_strides_of_aliases(g)
    return g


def fix_strides_of_aliases(g):
    """A launch copies a view whose strides the code does not expect, which would part two."""
    views = Counter(tensor.buffer for tensor in g.tensors)
    for tensor in g.tensors:
        tensor.has_fixed_strides |= views[tensor.buffer] > 1 and not has_ordered_rows(tensor)


def has_ordered_rows(tensor):
    strides = list(tensor.strides)
    return strides[-1] == 1 and all(
        outer >= inner * size
        for outer, inner, size in zip(strides, strides[1:], tensor.sizes[1:], strict=False)
    )


def is_too_large(outcome):
    return outcome.memory is None and "do not fit" in outcome.printed


def check(seeds, generate=generate):
    """Runs each program on the CPU and both chips. Returns how many runs did not fit."""
    programs = [generate(seed) for seed in seeds]
    devices = [DEVICES["host"], *MODELS.values()]
    runs = [run for d in devices for run in zip(programs, d.run(programs), strict=True)]
    fitting = [run for run in runs if not is_too_large(run[1])]
    assert_right(fitting)
    return len(runs) - len(fitting)
