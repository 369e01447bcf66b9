"""Runs a function of tiles as a kernel."""

import linecache

import numpy as np

import tilewright as tw


def whole(tensor, shape):
    return tw.copy_in(tensor, [0] * len(shape), shape)


@tw.jit
def _apply(a, b, c, out, shapes: tw.ConstExpr, function: tw.ConstExpr):
    result = function(*[whole(tw.global_tensor(p, s), s) for p, s in zip((a, b, c), shapes)])  # noqa: B905
    shape = result.shape if isinstance(result, tw.LocalTensor) else [1]
    tw.copy_out(result, tw.global_tensor(out, shape), [0] * len(shape))


def on_tiles(function, *arrays, shape=None, dtype=None):
    """Gives `function` each array as one tile. The result is like the first unless stated."""
    out = np.full(arrays[0].shape if shape is None else shape, 99, dtype or arrays[0].dtype)
    padded = [*arrays, arrays[0], arrays[0]][:3]
    _apply[1](*padded, out, [array.shape for array in arrays], function)
    return out


def run_cell(source, name, **names):
    """Runs code as a notebook does: from no file, with its lines in `linecache`."""
    linecache.cache[name] = (len(source), None, source.splitlines(keepends=True), name)
    namespace = {"tw": tw, **names}
    exec(compile(source, name, "exec"), namespace)
    return namespace


def normal(*shape, dtype=np.float32, seed=0):
    return np.random.default_rng(seed).standard_normal(shape).astype(dtype)
