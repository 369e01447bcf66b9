"""A launch uses a recorded kernel exactly when it is still the right one."""

import collections
import contextvars
import dataclasses
import enum
import functools
import gc
import os
import sys
import types
import weakref

import numpy as np
import pytest
import torch
from host_kernels import check_scale, put, result_of

import tilewright as tw

RATE = 2
UNRELATED = 0


@pytest.fixture
def recordings(monkeypatch):
    """The names of the kernels that the test records, in order."""
    names = []
    record = tw._jit.record

    def counting(function, *args, **kwargs):
        names.append(function.__name__)
        return record(function, *args, **kwargs)

    monkeypatch.setattr(tw._jit, "record", counting)
    return names


def test_each_closure_has_its_own_value(device):
    def factory(k):
        @tw.jit
        def kernel(out, x):
            put(out, k * x)

        def set_k(value):
            nonlocal k
            k = value

        return kernel, set_k

    (two, set_k), (three, _) = factory(2), factory(3)
    assert (result_of(two, 1), result_of(three, 1)) == (2, 3)
    set_k(4)
    assert (result_of(two, 1), result_of(three, 1)) == (4, 3)


def plain_rate():
    return sum(RATE for _ in range(1))


@tw.jit
def jit_rate():
    return RATE


class Rates:
    @property
    def current(self):
        return RATE

    def __call__(self):
        return RATE


class Plan(enum.IntEnum):
    BASIC = 1

    def rate(self):
        return RATE


@pytest.mark.parametrize(
    "read",
    [
        *(jit_rate, plain_rate, Rates(), functools.partial(lambda rates: rates.current, Rates())),
        *(lambda: Plan.BASIC.rate(), lambda: globals()["RATE"]),
    ],
)
def test_a_global_that_a_callee_reads(monkeypatch, read):
    @tw.jit
    def kernel(out):
        put(out, read())

    assert result_of(kernel) == 2
    monkeypatch.setitem(globals(), "RATE", 3)
    assert result_of(kernel) == 3


def test_a_replaced_or_reloaded_callee(monkeypatch):
    @tw.jit
    def kernel(out):
        put(out, jit_rate() + 10 * plain_rate())

    assert result_of(kernel) == 22
    monkeypatch.setitem(globals(), "jit_rate", tw.jit(lambda: 5))
    assert result_of(kernel) == 25
    monkeypatch.setattr(plain_rate, "__code__", (lambda: 7).__code__)
    assert result_of(kernel) == 75


@dataclasses.dataclass(slots=True)
class Slotted:
    k: object


def module_with(k):
    module = types.ModuleType("settings")
    module.k = k
    return module


def torch_module_with(k):
    module = torch.nn.Module()
    module.register_buffer("k", torch.tensor(k))
    return module


def set_k(holder):
    holder.k = 3


def set_item(holder):
    holder[0] = 3


def shadow_k(holder):
    type(holder).k = 3


MUTABLES = {
    "list": (lambda: [2], lambda h: h[0], set_item),
    "longer list": (lambda: [2], lambda h: h[-1], lambda h: h.append(3)),
    "dict": (lambda: {0: 2}, lambda h: h[0], set_item),
    "nested": (lambda: ({0: [2]},), lambda h: h[0][0][0], lambda h: set_item(h[0][0])),
    "set": (lambda: {2}, lambda h: max(h), lambda h: h.add(3)),
    "ndarray": (lambda: np.array([2]), lambda h: int(h[0]), set_item),
    "tensor": (lambda: torch.tensor([2]), lambda h: int(h[0]), set_item),
    "namespace": (lambda: types.SimpleNamespace(k=2), lambda h: h.k, set_k),
    "getattr": (lambda: module_with(2), lambda h: getattr(h, chr(107)), set_k),
    "UserDict": (lambda: collections.UserDict({0: 2}), lambda h: h[0], set_item),
    "objects": (lambda: np.array([Slotted(2)]), lambda h: h[0].k, lambda h: set_k(h[0])),
    "context": (
        lambda: contextvars.ContextVar("k", default=2),
        lambda h: h.get(),
        lambda h: h.set(3),
    ),
    "buffer": (lambda: torch_module_with(2), lambda h: h.k, lambda h: h.k.fill_(3)),
    "submodule": (
        lambda: torch.nn.Sequential(torch_module_with(2)),
        lambda h: h[0].k,
        lambda h: setattr(h[0], "k", torch.tensor(3)),
    ),
    "slots": (lambda: Slotted(2), lambda h: h.k, set_k),
    "module": (lambda: module_with(2), lambda h: h.k, set_k),
    "class": (lambda: type("C", (), {"k": 2}), lambda h: h.k, set_k),
    "instance": (lambda: type("C", (), {"k": 2})(), lambda h: h.k, set_k),
    "subclass": (lambda: type("D", (type("C", (), {"k": 2}),), {})(), lambda h: h.k, shadow_k),
}


@pytest.mark.parametrize(("make", "read", "change"), MUTABLES.values(), ids=MUTABLES)
def test_a_value_that_changes_in_place(recordings, make, read, change):
    holder = make()

    @tw.jit
    def captured(out):
        put(out, read(holder))

    @tw.jit
    def passed(out, constant: tw.ConstExpr):
        put(out, read(constant))

    for expected in (2, 3):
        for _ in range(2):
            assert (result_of(captured), result_of(passed, holder)) == (expected, expected)
        change(holder)
    assert recordings == ["captured", "passed"] * 2


def test_constants_that_python_calls_equal_stay_apart(recordings):
    @tw.jit
    def length(out, constant: tw.ConstExpr):
        put(out, len(repr(constant)))

    def constants():
        numbers = [1, True, 1.0, 0.0, -0.0, float("nan"), 2**70, -(2**70), np.int8(1), 1j]
        others = [(1,), [1], (1.0,), torch.Size([1]), Slotted(1), Slotted(True), "a", b"a", None]
        return numbers + others + [tw.DataType("int8"), tw.float16, torch.int8, range(3), {1: 2}]

    for constant in constants() + constants():
        assert result_of(length, constant) == len(repr(constant))
    assert len(recordings) == len(constants())


def test_a_constant_that_holds_itself():
    @tw.jit
    def first(out, constant: tw.ConstExpr):
        put(out, constant[0])

    loop = [2]
    loop.append(loop)
    assert result_of(first, loop) == 2
    loop[0] = 3
    assert result_of(first, loop) == 3


def test_a_kernel_that_asks_for_the_platform_follows_it(recordings):
    @tw.jit
    def kernel(out):
        put(out, 3 if tw.runtime.is_model() else 2)

    for device, expected in [("CPU", 2), ("CPU", 2), ("Model", 3)]:
        tw.set_platform(device)
        assert result_of(kernel) == expected
    assert len(recordings) == 2


def test_always_compile_records_every_launch(recordings):
    @tw.jit(always_compile=True)
    def kernel(out):
        put(out, int(os.environ.get("NO_SUCH_RATE", 1)))

    assert result_of(kernel) + result_of(kernel) == 2
    assert recordings == ["kernel"] * 2


def test_sizes_scalars_and_other_globals_cost_no_compilation(
    device, recordings, monkeypatch, capfd
):
    check_scale()
    recordings.clear()
    monkeypatch.setenv("TILEWRIGHT_LOG", "1")
    for value in range(1, 101):
        monkeypatch.setitem(globals(), "UNRELATED", value)
        check_scale(size=value, factor=value)
    assert (recordings, capfd.readouterr().err) == ([], "")


def test_the_guards_stop_at_installed_packages(recordings):
    @tw.jit
    def kernel(out):
        assert out.dtype == tw.float32
        put(out, pytest.approx(RATE).expected)

    assert result_of(kernel) + result_of(kernel) == 4
    assert recordings == ["kernel"]
    assert len(tw._guards.Guards([kernel])._items) < 20


def test_a_warm_launch_runs_only_the_guards_in_python():
    out, calls = torch.zeros(16), []
    put[1](out, 1.0)
    sys.setprofile(lambda frame, event, _: event == "call" and calls.append(frame.f_code.co_name))
    try:
        put[1](out, value=2.0)
    finally:
        sys.setprofile(None)
    assert set(calls) - {"increment_version"} == {"__getitem__", "launch", "hold"}
    assert out[0] == 2


def test_kernels_and_arguments_are_freed():
    @tw.jit
    def kernel(out):
        put(out, len(kernel.__name__))

    out = np.zeros(1, "f4")
    kernel[1](out)
    array = weakref.ref(out)
    del out
    gc.collect()
    assert array() is None
    function = weakref.ref(kernel)
    kernel = None
    gc.collect()
    assert function() is None


SCRIPT = "import host_kernels; host_kernels.check_scale()"


def test_the_disk_cache_serves_heals_and_may_be_unwritable(run_script, tmp_path):
    cache = tmp_path / "cache"

    def run(folder=cache, **variables):
        return run_script(SCRIPT, TILEWRIGHT_CACHE_DIR=folder, TILEWRIGHT_LOG=1, **variables)

    assert "scale: compiled" in run()
    assert "scale: loaded from the disk cache" in run()
    (entry,) = cache.iterdir()
    entry.write_bytes(entry.read_bytes()[:200])
    assert "scale: compiled" in run()
    # Permissions would not stop root.
    assert "scale: compiled" in run(folder=entry / "below a file")


def test_another_target_is_compiled_anew(monkeypatch):
    tw.set_platform("Model", "Ascend910B1")
    assert "Ascend910B1" in check_scale().summary()
    tw.set_platform("Model", "Ascend950PR_9599")
    assert "Ascend950PR_9599" in check_scale().summary()


@pytest.mark.foreign
def test_processes_race_for_a_cold_cache_and_one_dies_writing(start_script, tmp_path):
    script = """
        import os, resource, signal
        import host_kernels

        children = []
        for index in range(16):
            if (child := os.fork()) == 0:
                if index == 0:
                    # The kernel ends this process when its entry reaches 100 bytes.
                    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
                    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
                    resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
                host_kernels.check_scale()
                os._exit(0)
            children.append(child)
            if index == 0:
                # So that it cannot find a finished entry.
                os.waitid(os.P_PID, child, os.WEXITED | os.WNOWAIT)
        print(*(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) for child in children))
    """
    process = start_script(script, TILEWRIGHT_CACHE_DIR=tmp_path / "cache")
    assert process.communicate(timeout=300)[0].split() == ["-25"] + ["0"] * 15
