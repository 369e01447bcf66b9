"""Python's kernels and the host's arrays."""

import signal
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from kernels import CHECKS, axpy, check_vector, normal, product, reverse_rows
from stand_in import HERE, commands_in, when_long, words_in, write_refusing_tool

import tilewright as tw


def take_route(route, cann, monkeypatch):
    if route == "ptoas":
        monkeypatch.setenv("TILEWRIGHT_PTOAS_PATH", str(cann / "bin"))
    else:
        monkeypatch.setenv("TILEWRIGHT_CODEGEN", route)
    tw.set_platform("NPU")


@pytest.mark.parametrize(
    ("route", "kind"),
    [
        *(("pto", kind) for kind in CHECKS),
        ("ascendc", "vector"),
        ("ascendc", "mixed"),
        *when_long(("ascendc", "cube"), ("ascendc", "barrier"), ("ptoas", "mixed")),
    ],
)
def test_each_kind_of_kernel_runs(acl, cann, monkeypatch, route, kind):
    take_route(route, cann, monkeypatch)
    launches = acl.stand_in_calls(b"launch")
    CHECKS[kind]()
    assert acl.stand_in_calls(b"launch") == launches + 1


@pytest.mark.parametrize(
    ("soc", "kind", "flag"),
    [
        ("Ascend950PR_9579", "mixed", "--cce-aicore-arch=dav-c310"),
        *when_long(("Ascend310P3", "vector", "--npu-arch=dav-2002")),
    ],
)
def test_other_chips_are_detected(shell, soc, kind, flag):
    script = (
        f"import sys; sys.path.insert(0, {str(HERE)!r}); import kernels; kernels.CHECKS[{kind!r}]()"
    )
    done = shell(
        sys.executable, "-Bc", script, TILEWRIGHT_DEVICE="npu", STAND_IN_SOC=soc, TILEWRIGHT_LOG=1
    )
    (command,) = commands_in(done.stderr, "bisheng")
    assert flag in command


def refusal_of(kernel, *arguments):
    """From a compiler that shows what it is given. The kernel is recorded anew."""
    with pytest.raises(tw.CompileError, match="CANN's compiler cannot build") as refusal:
        kernel[1](*arguments, always_compile=True)
    return refusal.value.message


@pytest.mark.parametrize(("takes_abs", "cores"), [(False, "dav-c220-cube"), (True, "dav-c220")])
def test_the_cores_decide_the_flags(acl, own_cann, takes_abs, cores):
    write_refusing_tool(own_cann / "bin/bisheng")
    a = normal(32, 32, dtype=np.float16)
    message = refusal_of(product, a, a, normal(32, 32), takes_abs)
    assert f"--cce-aicore-arch={cores}" in words_in(message)
    assert ("set_ffts_base_addr" in message) == takes_abs


def test_a_barrier_is_set_up_as_cann_wants(acl, own_cann):
    """The model needs none of this, and a card would hang or refuse to load it."""
    write_refusing_tool(own_cann / "bin/bisheng")
    message = refusal_of(reverse_rows, *normal(3, 1, 64))
    assert "--cce-aicore-arch=dav-c220-vec" in words_in(message)
    assert "void reverse_rows_mix_aiv(" in message
    assert "PTO_SYNCALL_AIV_KERNEL_META(reverse_rows_mix_aiv);" in message
    assert "set_ffts_base_addr(" in message


def test_a_barrier_needs_a_core_for_each_block(acl):
    with pytest.raises(tw.UsageError, match="0 to 48 blocks for a kernel with a barrier, got 49"):
        reverse_rows[49](*normal(3, 49, 64))


def test_arrays_with_strides_are_copied_in_and_out(acl):
    x, y = normal(5, 3), normal(30)
    expected = y.astype(np.float64)
    expected[::2] += 2 * x.T.ravel().astype(np.float64)
    x.flags.writeable = False
    axpy[None](x.T, y[::2], 2.0, 15)
    np.testing.assert_allclose(y, expected, atol=1e-6)


def test_threads_launch_side_by_side_on_the_chosen_card(acl):
    tw.set_platform("NPU", device_id=1)
    with ThreadPoolExecutor(4) as pool:
        for result in [pool.submit(check_vector) for _ in range(12)]:
            result.result()
    with pytest.raises(tw.UsageError, match="no card 2; this process sees 2 cards"):
        tw.set_platform("NPU", device_id=2)
    with pytest.raises(tw.UsageError, match="the number of a card, got -1"):
        tw.set_platform("NPU", device_id=-1)


@pytest.mark.parametrize(
    ("call", "code", "error", "meaning"),
    [
        ("aclrtMalloc", 207001, tw.UsageError, "out of memory"),
        ("launch", 107044, tw.UsageError, "build it again"),
        ("aclrtSynchronizeStream", 507034, tw.KernelError, "a core has hung"),
        ("aclrtSynchronizeStream", 507015, tw.KernelError, "a core has faulted"),
        ("aclrtMemcpy", 654321, tw.UsageError, "rt_error_codes.h"),
    ],
)
def test_a_failure_leaks_nothing_and_the_next_launch_works(acl, call, code, error, meaning):
    def launch():
        a = normal(32, 32, dtype=np.float16)
        product[2](a, a, normal(32, 32), True)

    CHECKS["mixed"]()
    live = acl.stand_in_live()
    acl.stand_in_fail(call.encode(), 0, code)
    with pytest.raises(error, match=f"{call}.* ACL error {code}: .*{meaning}"):
        launch()
    assert acl.stand_in_live() == live
    CHECKS["mixed"]()


def test_ctrl_c_waits_for_the_card(acl):
    check_vector()
    live = acl.stand_in_live()
    before = signal.signal(signal.SIGALRM, signal.default_int_handler)
    acl.stand_in_delay(600)
    try:
        with pytest.raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_REAL, 0.2)
            check_vector()
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)
        acl.stand_in_delay(0)
    assert acl.stand_in_live() == live
    check_vector()


def test_tuning_goes_by_the_cards_clock(acl):
    """The stand-in's clock is the model's estimate, on which more blocks win."""
    x, y = np.ones((2, 1 << 15), np.float32)
    tuned = tw.autotune(blocks=[1, 16, 70_000], file="/dev/null")(axpy)
    tuned[None](x, y, 2.0, x.size)
    assert (y == 3).all()
    assert [trial.config["blocks"] for trial in tuned.results] == [16, 1, 70_000]
    assert 0 < tuned.results[0].cost < 1e-4
    assert "65535" in tuned.results[2].reason


def softmax(x):
    powers = np.exp(x.astype(np.float64))
    return powers / powers.sum(-1, keepdims=True)


def attention(q, k, v):
    return softmax(q.astype(np.float64) @ k.swapaxes(-1, -2) / q.shape[-1] ** 0.5) @ v


@pytest.mark.parametrize(
    ("name", "reference", "arrays", "bound"),
    [
        ("softmax", softmax, [normal(6, 100)], 1e-6),
        *when_long(
            ("sum", lambda x: x.astype(np.float64).sum(), [normal(300_000)], 1e-2),
            ("attention", attention, list(normal(3, 1, 2, 40, 32, dtype=np.float16)), 1e-2),
        ),
    ],
)
def test_the_library_takes_the_hosts_arrays(acl, name, reference, arrays, bound):
    launches = acl.stand_in_calls(b"launch")
    np.testing.assert_allclose(getattr(tw.ops, name)(*arrays), reference(*arrays), atol=bound)
    assert acl.stand_in_calls(b"launch") > launches


def test_a_saved_kernel_needs_no_compiler(acl, tmp_path, monkeypatch):
    x, y = np.ones((2, 8), np.float32)
    (tmp_path / "axpy.twk").write_bytes(axpy.emit("kernel", x, y, 2.0, 8))
    monkeypatch.setenv("ASCEND_HOME_PATH", str(tmp_path))
    tw.load_kernel(tmp_path / "axpy.twk")[1](x, y, 2.0, 8)
    assert (y == 3).all()
