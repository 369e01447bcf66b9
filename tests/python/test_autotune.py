import math
import mmap

import numpy as np
import pytest
from host_kernels import scale

import tilewright as tw


def test_trials_leave_no_trace_in_an_argument_that_is_updated_in_place(device):
    tried = []
    tuned = tw.autotune({"tile": 64}, {"tile": 1024}, before_launch=tried.append)(scale)
    x = np.ones(8000, "f4")
    for expected in (2, 4):
        tried.clear()
        tuned[2](x[::2], x[::2], 4000)
        assert x.tolist() == [expected, 1] * 4000
    assert tried == [tuned.best_result.config]

    tuned[2](x, x, 8000)
    assert len(tried) > 3


def test_the_model_picks_by_cycles_and_skips_what_does_not_fit():
    tw.set_platform("Model")
    configs = [{"tile": 64}, {"tile": 65536}, {"tile": 2048, "reuse_alloc": 2}]
    tuned = tw.autotune(*configs)(scale)
    x, out = np.ones(8192, "f4"), np.zeros(8192, "f4")

    report = tuned[lambda config: 1](x, out, x.size)

    assert (out == 2).all()
    slow = scale[1](x, out, x.size, tile=64).cycles
    assert tuned.results == [
        (configs[2], report.cycles),
        (configs[0], slow),
        (configs[1], math.inf),
    ]
    assert "2048xf32" in tuned.emit("tile", x, out, x.size)
    with pytest.raises(tw.KernelError, match="capacity"):
        tw.autotune(configs[1])(scale)[1](x, out, x.size)


def test_a_fault_is_not_skipped_and_changes_nothing():
    tw.set_platform("Model")

    @tw.autotune({"value": 1}, {"value": 2})
    @tw.jit
    def clash(out, value: tw.ConstExpr):
        tw.copy_out(tw.full([64], value, tw.int32), tw.global_tensor(out, [64]), [0])

    out = np.zeros(64, "i4")
    with pytest.raises(tw.KernelError, match="race"):
        clash[2](out)
    assert not out.any()


def test_read_only_memory_is_not_restored():
    x = np.frombuffer(mmap.mmap(-1, 4096, prot=mmap.PROT_READ), "f4")
    with pytest.raises(tw.UsageError, match="read-only"):
        tw.autotune({"tile": 64})(scale)[1](x, x, x.size)


@pytest.mark.parametrize(
    ("decorator", "function", "message"),
    [
        (tw.autotune({"size": 1}), scale, "ConstExpr parameter of scale .* got size"),
        (tw.autotune(), scale, "one or more dicts"),
        (tw.autotune({}, runs=0), scale, "runs >= 1"),
        (tw.autotune({}), scale.fn, "put it above @jit"),
    ],
)
def test_wrong_use(decorator, function, message):
    with pytest.raises(tw.UsageError, match=message):
        decorator(function)
