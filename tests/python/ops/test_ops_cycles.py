"""The model's estimates, which depend on no clock."""

import json

import pytest
import torch
from checking import F16, F32, randn

import tilewright as tw
from tilewright import ops

pytestmark = pytest.mark.parametrize("soc", ["Ascend910B1", "Ascend950PR_9599"])


def cycles_of(operation, *args):
    operation(*args)
    return sum(report.cycles for report in tw._native.ops.take_reports())


@pytest.mark.parametrize(("columns", "dtype"), [(1024, F16), (4096, F32)])
def test_memory_bound_kernels_keep_up_with_a_copy(soc, columns, dtype):
    tw.set_platform("Model", soc, timing_only=True)
    x = torch.zeros((4 << 20) // columns, columns, dtype=dtype)
    calls = {
        "add": (ops.add, x, x[0]),
        "add_relu_mul": (ops.add_relu_mul, x, x[0], x[1]),
        "silu": (ops.silu, x),
        "softmax": (ops.softmax, x),
        "rms_norm": (ops.rms_norm, x, x[0]),
        "transpose": (ops.transpose, x),
        "embedding": (ops.embedding, torch.arange(len(x)), x),
        "sum": (ops.sum, x, 1),
        "argmax": (ops.argmax, x, 1),
        "matvec": (ops.matvec, x, x[0]),
    }
    # This copy writes only to the L2 cache. One that is larger takes twice as long for each byte.
    limit = 2 * cycles_of(ops.copy, x)
    assert [name for name, call in calls.items() if cycles_of(*call) > limit] == []


@pytest.mark.parametrize("width", [64, 128])
def test_attention_keeps_cube_and_vector_cores_busy_at_once(soc, width):
    tw.set_platform("Model", soc, trace=True)
    ops.attention(randn(128, width, dtype=F16), *randn(2, 2048, width, dtype=F16))
    (report,) = tw._native.ops.take_reports()
    events = json.loads(report.trace())["traceEvents"]
    pipes = {(e["pid"], e["tid"]): e["args"]["name"] for e in events if e["name"] == "thread_name"}

    def busy(*names):
        """The nanoseconds in which one of these pipes works on some core."""
        slices = (e for e in events if e["ph"] == "X" and pipes[e["pid"], e["tid"]] in names)
        return {
            t for e in slices for t in range(int(1e3 * e["ts"]), int(1e3 * (e["ts"] + e["dur"])))
        }

    cube, vector = busy("MTE1", "M", "FIX"), busy("V")
    assert len(vector) > 0.45 * max(vector)
    assert len(cube & vector) > 0.4 * len(cube)
