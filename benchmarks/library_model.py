"""Measures one group of the library's workloads on the model, and prints JSON."""

import json
import math
import runpy
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from goals import PROJECT

import tilewright as tw
from tilewright import ops

# Each chip, and the bytes of its L2 cache.
CHIPS = {"Ascend910B1": 192 << 20, "Ascend950PR_9599": 128 << 20}
COLUMNS = 1024

Results = Iterator[tuple[str, float]]


@tw.jit
def plain_copy(x: tw.Tensor, out: tw.Tensor, size: int, tile: tw.ConstExpr[int]) -> None:
    for start in tw.range(tw.block_idx() * tile, size, tw.block_num() * tile, unroll_factor=2):
        tw.copy_out(tw.copy_in(x, [start], [tile]), out, [start])


def bandwidth(call: Callable[..., Any], *arrays: Any) -> float:
    """The bytes of the operands and the result, for each estimated cycle."""
    profiler = tw.profiling.Profiler()
    with profiler.profile():
        result = call(*arrays)
    cycles = sum(task.cycles for task in profiler.last_result.tasks)
    return float(sum(each.nbytes for each in (*arrays, result))) / cycles


def best_copy(total_bytes: int) -> float:
    x = np.zeros(total_bytes // 8, np.float32)
    out = np.empty_like(x)
    cores = tw._native.platform()[2]
    reports = (plain_copy[cores](x, out, x.size, tile) for tile in (4096, 8192, 16384))
    return total_bytes / min(float(report.cycles) for report in reports)


def kernels(total_bytes: int, dtype: Any) -> Results:
    """Only the time is estimated, so the pages of these arrays are never touched."""

    def part(count: int) -> Any:
        row_bytes = COLUMNS * np.dtype(dtype).itemsize
        return np.zeros((math.ceil(total_bytes / count / row_bytes), COLUMNS), dtype)

    whole, half, row = part(1), part(2), np.zeros(COLUMNS, dtype)
    yield "add", bandwidth(ops.add, part(3), part(3))
    yield "add-relu-mul", bandwidth(ops.add_relu_mul, half, row, row)
    yield "swiglu", bandwidth(ops.swiglu, part(3), part(3))
    for name in "gelu", "silu", "softmax", "log_softmax", "transpose":
        yield name, bandwidth(getattr(ops, name), half)
    yield "layer norm", bandwidth(ops.layer_norm, half, row, row)
    yield "RMS norm", bandwidth(ops.rms_norm, half, row)
    angles = np.zeros((2, 1024, 64), dtype)
    yield "rotary", bandwidth(ops.rotary_embedding, half.reshape(-1, 1024, 128), *angles)
    yield "embedding", bandwidth(ops.embedding, np.arange(len(half)), half)
    yield "row sums", bandwidth(lambda x: ops.sum(x, 1), whole)
    yield "argmax", bandwidth(lambda x: ops.argmax(x, 1), whole)
    yield "cross-entropy", bandwidth(ops.cross_entropy, whole, np.zeros(len(whole), np.int64))
    yield "matvec", bandwidth(ops.matvec, whole, row)


def memory() -> Results:
    for soc, l2_bytes in CHIPS.items():
        tw.set_platform("Model", soc, timing_only=True)
        copy = best_copy(4 * l2_bytes)
        for dtype, type_name in (np.float32, "f32"), (np.float16, "f16"):
            for name, rate in kernels(4 * l2_bytes, dtype):
                yield f"{type_name} {name} on {soc}", rate / copy


def gpt2() -> Results:
    example = runpy.run_path(str(PROJECT / "examples" / "python" / "gpt2.py"))
    model = example["Gpt2"](example["find_folder"](example["NAME"]))
    for soc in CHIPS:
        tw.set_platform("Model", soc, strict=True)
        start = time.perf_counter()
        model.logits(model.hidden_states(range(32), 0))
        yield f"GPT-2 on 32 tokens, on the model of {soc}", time.perf_counter() - start


if __name__ == "__main__":
    json.dump(dict({"model-memory": memory, "model-gpt2": gpt2}[sys.argv[1]]()), sys.stdout)
