"""The types that each instruction takes, and shapes and values to try it on."""

import functools
import re

import numpy as np
from folders import PROJECT
from fuzz.data import edge_values
from fuzz.elements import BF16, F16, F32, FLOATS, I8, I16, I32, I64, NUMBERS, U8, U16, U32, U64
from harness import rounded

WORDS = {I16, I32, U16, U32, F16, BF16, F32}
# What the instruction table calls them.
TYPE_SETS = {
    "none": set(),
    **{element.name: {element} for element in NUMBERS},
    "floats": {F16, F32},
    "numbers": {F16, F32, I16, I32},
    "int8s": {I8, U8},
    "int16s": {I16, U16},
    "int32s": {I32, U32},
    "unsigned_words": {U16, U32},
    "int_words": {I16, I32, U16, U32},
    "ints": {I8, U8, I16, I32, U16, U32},
    "words": WORDS,
    "narrow": WORDS | {I8, U8},
    "all": WORDS | {I8, U8, I64, U64},
}


@functools.cache
def table():
    text = (PROJECT / "src/chip/instructions.def").read_text()
    rows = re.findall(r'^TW_INSTRUCTION\(\w+, +"([\w.]+)",.*,([^,]+),([^,]+)\)$', text, re.M)
    return {name: columns for name, *columns in rows}


def types_of(name, k):
    sets = [TYPE_SETS[part.strip()] for part in table()[name][k.is_a5].split("|")]
    return [element for element in NUMBERS if any(element in each for each in sets)]


def layouts(element):
    """Valid shapes and shapes that together take every way of covering a tile with repeats."""
    repeat, block = 256 // element.size, 32 // element.size
    return [
        ((3, 2 * repeat), (3, 2 * repeat)),  # no gaps
        ((3, repeat + block), (3, repeat + block)),  # no gaps, and a last short repeat
        ((5, block + 3), (6, 3 * block)),  # a masked repeat for each row
        ((4, 2 * repeat + 5), (4, 3 * repeat)),  # strips, and a masked one
        ((2, 3 * repeat + 1), (2, 4 * repeat)),  # a call for each row
    ]


def ordinary(rng, element, shape):
    if element in FLOATS:
        return rounded(element, rng.normal(0, 3, shape))
    return rounded(element, rng.integers(-9, 20, shape))


def awkward(rng, element, shape):
    """A third each of edge values, random bits and ordinary numbers."""
    edges = rng.choice(edge_values(element), shape)
    noise = np.frombuffer(rng.bytes(edges.nbytes), element.storage).reshape(shape)
    kinds = [element.decode(edges), element.decode(noise), ordinary(rng, element, shape)]
    return np.choose(rng.integers(3, size=shape), kinds)
