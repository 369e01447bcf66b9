"""`tcvt` between every pair of types, in every rounding mode, and quantisation."""

import numpy as np
import pytest
from fuzz.data import edge_values
from fuzz.elements import BF16, F16, F32, FLOATS, I8, I16, I32, I64, U8, U16, U32, round_to_integer
from harness import rounded
from operands import awkward, layouts, ordinary

EVERYWHERE = {
    F32: [F32, F16, BF16, I16, I32, I64],
    F16: [F32, I8, U8, I16, I32],
    BF16: [F32, I32],
    I8: [F16],
    U8: [F16],
    I16: [F16, F32],
    I32: [F32, I16, I64],
    I64: [F32, I32],
}
ONLY_ON_A5 = {
    BF16: [F16],
    I8: [I16, I32],
    U8: [U16],
    I16: [U8, I32, U32],
    I32: [U8, U16],
    U32: [U8, I16, U16],
}
MODES = {
    "RINT": "nearest_even",
    "ROUND": "nearest_away",
    "FLOOR": "down",
    "CEIL": "up",
    "TRUNC": "toward_zero",
    "ODD": "odd",
}


def convert(k, a, out, mode="RINT", saturates=False, scratch=()):
    saturation = f"satmode = #pto<saturation_mode {'ON' if saturates else 'OFF'}>"
    inside = f" {{rmode = #pto<round_mode {mode}>, {saturation}}}"
    return k.op("tcvt", a, *scratch, out=out, inside=inside)


def reference(x, source, target, rounding, saturates):
    if target in FLOATS:
        if source is target:
            return np.copysign(np.where(np.isfinite(x), round_to_integer(x, rounding), x), x)
        # A long double holds any i64.
        exact = x if source in FLOATS else x.astype(np.int64).astype(np.longdouble)
        y = target.decode(target.encode(exact, rounding))
        limit = np.where(np.isfinite(exact) & saturates, target.highest, np.inf)
        return np.clip(y, -limit, limit)
    if source in FLOATS:
        whole = round_to_integer(np.clip(np.nan_to_num(x, nan=0), -(2.0**70), 2.0**70), rounding)
        x = np.frompyfunc(int, 1, 1)(whole)
    bounds = target if saturates else I64
    return np.clip(x, bounds.lowest, bounds.highest)


@pytest.mark.parametrize("saturates", [False, True])
def test_every_pair_and_mode(k, rng, saturates):
    for source, targets in (ONLY_ON_A5 if k.is_a5 else EVERYWHERE).items():
        edges = source.decode(edge_values(source))
        x = np.concatenate([edges, awkward(rng, source, (300,))])[np.newaxis]
        for target in targets:
            for mode, rounding in MODES.items():
                # Ascend C refuses these, which would skip the whole test.
                is_odd = mode == "ODD" and (source, target) != (F32, F16)
                if k.goes_through_ascend_c and (is_odd or (saturates and target is BF16)):
                    continue
                k.case(source, target, mode)
                d = convert(k, k.load(source, x), k.tile(target, x.shape), mode, saturates)
                k.expect(d, reference(x, source, target, rounding, saturates))
    k.check()


def test_shapes(k, rng):
    for source, target in [(F32, F16), (F16, F32), (F16, I8), (I8, F16), (I32, I64), (F32, I16)]:
        for valid, shape in layouts(min(source, target, key=lambda each: each.size)):
            k.case(source, target, valid)
            x = ordinary(rng, source, valid)
            a = k.load(source, x, shape)
            expected = reference(x, source, target, "nearest_even", False)
            k.expect(convert(k, a, k.like(a, target), scratch=[k.tile(I32, (1, 64))]), expected)
            if target.size < source.size:
                k.expect(convert(k, a, k.like(a, target, address=a.address)), expected)
    k.check()


def test_default_rounding_and_overflow(k):
    def cast(values, target, **attributes):
        a = k.load(F32, np.array(values, float))
        return k.op("tcvt", a, out=k.tile(target, a.valid), **attributes)

    k.expect(cast([2049, 2051, 65519, 65520], F16), [2048, 2052, 65504, np.inf])
    k.expect(cast([257, 259], BF16), [256, 260])
    k.expect(cast([2051], F16, inside=" {rmode = #pto<round_mode TRUNC>}"), [2050])
    k.check()


def test_quantize_and_dequantize(k, rng):
    x = ordinary(rng, F32, (5, 70))
    scale, offset = rounded(F32, rng.uniform(5, 40, (2, 5, 1)))
    a = k.load(F32, x)
    scales, offsets = (k.load(F32, each, blayout="col_major") for each in (scale, offset))
    scaled = rounded(F32, x * scale)
    for kind, target, inputs, exact in [
        ("SYM", I8, [scales], scaled),
        ("SYM", I8, [scales, k.like(a)], scaled),
        ("ASYM", U8, [scales, offsets], rounded(F32, scaled + offset)),
    ]:
        attributes = f"{{quant_type = #pto<quant_type INT8_{kind}>}}"
        d = k.op("tquant", a, *inputs, out=k.tile(target, a.valid), attributes=attributes)
        k.expect(d, reference(exact, F32, target, "nearest_even", True))
    for source in (I8, I16):
        q = awkward(rng, source, a.valid)
        d = k.op("tdequant", k.load(source, q), scales, offsets, out=k.like(a))
        k.expect(d, rounded(F32, q.astype(float) - offset) * scale)
    k.check()
