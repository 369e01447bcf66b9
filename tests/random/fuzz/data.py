"""Random contents for tensors and scalars, rich in the values at which arithmetic goes wrong."""

import functools

import numpy as np

from .elements import F64, FLOATS, MASK


@functools.cache
def edge_values(element):
    """The limits of every type, the ties of every rounding, and their neighbours."""
    if element is MASK:
        return element.encode([0, 1])
    powers = [2**n for n in (0, 3, 4, 5, 6, 7, 8, 11, 15, 16, 23, 24, 25, 31, 32, 53, 62, 63, 64)]
    ties = [p + odd * (p >> n) for p in powers for n in (8, 11, 24) for odd in (1, 3)]
    wholes = [0, 65504, 65520, *powers, *ties]
    if element not in FLOATS:
        near = [sign * n + step for n in wholes for sign in (1, -1) for step in (-1, 0, 1)]
        return np.unique(element.encode(near))

    tiny = [m * 2.0**n for n in (-14, -24, -25, -126, -133, -134, -149) for m in (1, 1.5)]
    halves = [0.5, 1.5, 2.5, 127.5, 128.5, 255.5, 32767.5, 65535.5, 2**23 - 0.5]
    limits = [element.highest, np.inf]
    if element is F64:
        # Where f32 and bf16 overflow, and the ends of the subnormals.
        limits += [2.0**128 - gap for gap in (0, 2**103, 2**104, 2**119)]
        limits += [2.0**-150, 2.0**-1022, 2.0**-1074]
    bits = element.encode([*map(float, wholes), *tiny, *halves, *limits])
    bits = np.concatenate([bits - 1, bits, bits + 1])
    return np.unique([bits, bits ^ (1 << (8 * element.size - 1))])


def summable_values(rng, element, count):
    """Floats that keep the promise of `Value.sums_exactly`."""
    values = rng.integers(-8, 9, count).astype(float)
    if count > 8 and rng.random() < 0.25:
        values[rng.integers(count)] = rng.choice([np.inf, -np.inf, np.nan])
    return element.encode(values)


def random_values(rng, element, count):
    if element is MASK:
        return element.encode(rng.random(count) < rng.choice([0.03, 0.5, 0.5, 0.97]))
    kinds = [
        np.frombuffer(rng.bytes(count * element.size), element.storage),
        rng.choice(edge_values(element), count),
        element.encode(rng.integers(-4, 12, count)),
    ]
    if element in FLOATS:
        kinds.append(element.encode(rng.normal(0, 10 ** rng.uniform(-1, 2), count)))
        kinds.append(element.encode(rng.choice([0.0, -0.0, np.inf, -np.inf, np.nan], count)))
        # Mostly ordinary numbers, as a NaN hides every other lane of its reduction.
        weights = rng.dirichlet([0.3, 0.4, 0.6, 2, 0.1])
    else:
        weights = rng.dirichlet([1, 0.6, 1])
    values = np.choose(rng.choice(len(kinds), count, p=weights), kinds)
    if element in FLOATS:
        values[values == element.any_nan] += 1
    return values
