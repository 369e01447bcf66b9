"""Every instruction that goes lane by lane, in every type, on every kind of shape."""

import numpy as np
import pytest
from fuzz.elements import F16, F32, FLOATS, I32, U8
from harness import rounded
from operands import awkward, layouts, ordinary, types_of


def is_float(values):
    return np.asarray(values).dtype != object


def extreme(pick, zero):
    """+0 is above -0, which NumPy leaves open."""

    def function(a, b):
        result = pick(a, b)
        return np.where((a == 0) & (b == 0), zero(a, b), result) if is_float(a) else result

    return function


def by_kind(on_floats, on_integers):
    return lambda a, b: (on_floats if is_float(a) else np.frompyfunc(on_integers, 2, 1))(a, b)


def quotient(a, b):
    return 0 if b == 0 else abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def integer_power(a, b):
    return pow(a, b, 2**64) if b >= 0 else a ** (b % 2) if abs(a) == 1 else 0


maximum = extreme(np.maximum, lambda a, b: a + b)
minimum = extreme(np.minimum, lambda a, b: -(-a - b))

# The reference, and the error that it allows in ulps of f32.
UNARY = {
    "tneg": (np.negative, None),
    "tabs": (np.abs, None),
    "trelu": (lambda a: maximum(a, np.zeros_like(a)), None),
    "tnot": (np.invert, None),
    "tsqrt": (np.sqrt, None),
    "trecip": (lambda a: 1 / a, None),
    "texp": (np.exp, 1.1),
    "tlog": (np.log, 1),
    "trsqrt": (lambda a: 1 / np.sqrt(a), 1.5),
}
BINARY = {
    "tadd": (np.add, None),
    "tsub": (np.subtract, None),
    "tmul": (np.multiply, None),
    "tdiv": (by_kind(np.divide, quotient), None),
    "tmax": (maximum, None),
    "tmin": (minimum, None),
    "tand": (np.bitwise_and, None),
    "tor": (np.bitwise_or, None),
    "txor": (np.bitwise_xor, None),
    "tshl": (by_kind(None, lambda a, b: a << b if 0 <= b < 64 else 0), None),
    "tshr": (by_kind(None, lambda a, b: a >> (b if 0 <= b < 64 else 64)), None),
    "tfmod": (by_kind(np.fmod, lambda a, b: b and a - quotient(a, b) * b), None),
    "trem": (by_kind(np.remainder, lambda a, b: b and a % b), None),
    "tpow": (by_kind(np.power, integer_power), 0.51),
    "tprelu": (lambda a, b: np.where(a > 0, a, a * b), None),
}
WITH_SCALAR = {("tlrelu" if name == "tprelu" else name + "s"): row for name, row in BINARY.items()}


def expect(k, tile, values, ulps):
    """A narrower float is that f32 result, rounded."""
    if ulps is None or tile.element not in FLOATS:
        k.expect(tile, values)
    else:
        k.expect(tile, values, ulps=ulps if tile.element is F32 else 0.5 + ulps * 2.0**-13)


def cases(k, name):
    for element in types_of(name, k):
        for valid, shape in layouts(element):
            k.case(name, element, valid)
            yield element, valid, shape


@pytest.mark.parametrize("name", UNARY)
def test_unary(k, rng, name):
    function, ulps = UNARY[name]
    for element, valid, shape in cases(k, name):
        x = awkward(rng, element, valid)
        a = k.load(element, x, shape)
        expect(k, k.op(name, a, out=k.like(a)), function(x), ulps)
    k.check()


@pytest.mark.parametrize("name", BINARY)
def test_binary(k, rng, name):
    function, ulps = BINARY[name]
    for element, valid, shape in cases(k, name):
        x, y = awkward(rng, element, valid), awkward(rng, element, valid)
        a, b = k.load(element, x, shape), k.load(element, y, shape)
        expect(k, k.op(name, a, b, out=k.like(a)), function(x, y), ulps)
    k.check()


@pytest.mark.parametrize("name", WITH_SCALAR)
def test_with_scalar(k, rng, name):
    function, ulps = WITH_SCALAR[name]
    for element, valid, shape in cases(k, name):
        x, s = awkward(rng, element, valid), awkward(rng, element, (1, 1))
        a = k.load(element, x, shape)
        scalar = k.scalar(F32 if name == "tlrelu" else element, s[0, 0])
        expect(k, k.op(name, a, scalar, out=k.like(a)), function(x, s), ulps)
        if name == "tdivs":
            k.expect(k.op(name, scalar, a, out=k.like(a)), function(s, x))
    k.check()


@pytest.mark.parametrize("name", ["texp", "tlog", "trsqrt"])
def test_accuracy_over_the_whole_range(a2a3, rng, name):
    k = a2a3
    function, ulps = UNARY[name]
    every_half = F16.decode(np.arange(2**16)).reshape(4, 8, -1)
    floats = rng.uniform(-105, 90, 2**16) if name == "texp" else 2 ** rng.uniform(-149, 128, 2**16)
    near_one = rng.uniform(0.5, 2, 2**16)
    for element, batches in [(F16, every_half), (F32, floats), (F32, near_one)]:
        for x in rounded(element, batches).reshape(4, 8, -1):
            k.case(element)
            a = k.load(element, x)
            expect(k, k.op(name, a, out=a), function(x), ulps)
    k.check()


def test_three_operands(k, rng):
    for name, sign in [("taddc", 1), ("tsubc", -1), ("taddsc", 1), ("tsubsc", -1)]:
        for element in types_of(name, k):
            k.case(name, element)
            x, y, z = (ordinary(rng, element, (3, 70)) for _ in range(3))
            a, b, c = (k.load(element, values) for values in (x, y, z))
            if name.endswith("sc"):
                y, b = y[0, 0], k.scalar(element, y[0, 0])
            k.expect(k.op(name, a, b, c, out=c), rounded(element, x + sign * y) + z)
    for element in types_of("taddrelu", k):
        k.case("taddrelu", element)
        x, y = (ordinary(rng, element, (3, 70)) for _ in range(2))
        a, b = k.load(element, x), k.load(element, y)
        k.expect(k.op("taddrelu", a, b, out=k.like(a)), np.maximum(x + y, 0))
    for source, target in [(each, each) for each in types_of("taxpy", k)] + [(F16, F32)]:
        k.case("taxpy", source, target)
        x, y = ordinary(rng, source, (3, 70)), ordinary(rng, target, (3, 70))
        d = k.op("taxpy", k.load(source, x), k.scalar(source, 1.5), out=k.load(target, y))
        k.expect(d, y + rounded(target, 1.5 * x))
    k.check()


def test_precise_reciprocal_root(k, rng):
    for element in (F16, F32):
        k.case(element)
        x = np.abs(ordinary(rng, element, (3, 70)))
        a = k.load(element, x)
        k.expect(k.op("trsqrt", a, k.tile(element, (1, 16)), out=k.like(a)), x**-0.5, ulps=1.5)
    k.check()


def test_strides_and_orders(k, rng):
    x, y = ordinary(rng, F32, (12, 200)), ordinary(rng, F32, (12, 200))
    k.case("parts of tiles with three pitches")
    a, b = k.load(F32, x), k.load(F32, y, (12, 256))
    d = k.load(F32, y, (12, 208))
    parts = [k.subview(t, at, (7, 131), (7, 136)) for t, at in [(a, (1, 8)), (b, (5, 64))]]
    k.op("tsub", *parts, out=k.subview(d, (2, 16), (7, 131), (7, 136)))
    expected = y.copy()
    expected[2:9, 16:147] = x[1:8, 8:139] - y[5:12, 64:195]
    k.expect(d, expected)

    k.case("columns")
    a = k.load(F32, x[:, :3], blayout="col_major")
    k.expect(k.op("tmuls", a, k.scalar(F32, 3), out=k.like(a)), x[:, :3] * 3)
    k.expect(k.op("tmuls", a, k.scalar(F32, 3), out=k.tile(F32, a.valid)), x[:, :3] * 3)

    k.case("more rows than a repeat count holds")
    tall = ordinary(rng, F32, (300, 5))
    a = k.load(F32, tall)
    k.expect(k.op("tmul", a, a, out=a), tall * tall)

    k.case("no valid rows")
    d = k.load(F32, y)
    empty = k.tile(F32, (0, 200), d.shape, address=d.address, is_dynamic=True)
    k.op("texp", empty, out=empty)
    k.expect(d, y)
    k.check()


@pytest.mark.parametrize("in_place", [False, True])
def test_partial(k, rng, in_place):
    functions = {"tpartadd": np.add, "tpartmul": np.multiply}
    for name, function in {**functions, "tpartmax": maximum, "tpartmin": minimum}.items():
        for element in types_of(name, k):
            for rows, cols in [(5, 37), (3, 70), (5, 70)]:
                k.case(name, element, rows, cols)
                x, y = ordinary(rng, element, (5, 70)), ordinary(rng, element, (rows, cols))
                a = k.load(element, x)
                b = k.load(element, y, a.shape)
                d = k.like(a, address=b.address if in_place else None)
                x[:rows, :cols] = function(x[:rows, :cols], y)
                k.expect(k.op(name, a, b, out=d), x)
    k.check()


def test_partial_with_indices(k, rng):
    for name, wins in [("tpartargmax", np.greater), ("tpartargmin", np.less)]:
        k.case(name)
        x, y = rounded(F32, rng.integers(4, size=(2, 5, 70)))
        i, j = rounded(I32, rng.integers(1000, size=(2, 5, 70)))
        a, a_indices = k.load(F32, x), k.load(I32, i)
        b, b_indices = k.load(F32, y[:, :37], a.shape), k.load(I32, j[:, :37], a.shape)
        d, indices = k.op(name, a, b, a_indices, b_indices, out=(k.like(a), k.like(a_indices)))
        takes_a = wins(x, y) | ((x == y) & (not k.is_a5)) | (np.arange(70) >= 37)
        k.expect(d, np.where(takes_a, x, y))
        k.expect(indices, np.where(takes_a, i, j))
    k.check()


COMPARISONS = {
    "eq": np.equal,
    "ne": np.not_equal,
    "lt": np.less,
    "le": np.less_equal,
    "gt": np.greater,
    "ge": np.greater_equal,
}


def packed(bits):
    return np.packbits(bits.astype(bool), axis=1, bitorder="little")


@pytest.mark.parametrize("name", ["tcmp", "tcmps"])
def test_compare(k, rng, name):
    for element in types_of(name, k):
        for mode, function in COMPARISONS.items():
            if element is I32 and not k.is_a5 and mode not in ("eq", "ne"):
                continue
            k.case(name, element, mode)
            x, y = awkward(rng, element, (3, 275)), awkward(rng, element, (3, 275))
            y = y[0, 0] if name == "tcmps" else y
            x = np.where(rng.random(x.shape) < 0.2, y, x)
            a = k.load(element, x, (3, 288))
            b = k.scalar(element, y) if name == "tcmps" else k.load(element, y, a.shape)
            bits = k.tile(U8, (3, 35), a.shape)
            k.op(name, a, b, out=bits, inside=f" {{cmpMode = #pto<cmp {mode}>}}")
            k.expect(bits, packed(function(x, y)))
    k.check()


@pytest.mark.parametrize("name", ["tsel", "tsels"])
def test_select(k, rng, name):
    for element, valid, shape in cases(k, name):
        x, y = awkward(rng, element, valid), awkward(rng, element, valid)
        takes_x = rng.random(valid) < 0.5
        a, bits = k.load(element, x, shape), k.load(U8, packed(takes_x))
        scratch = k.tile(element, (1, 16))
        if name == "tsel":
            k.op(name, bits, a, k.load(element, y, shape), scratch, out=a)
        else:
            y = y[0, 0]
            k.op(name, bits, a, scratch, k.scalar(element, y), out=a)
        k.expect(a, np.where(takes_x, x, y))
    k.check()
