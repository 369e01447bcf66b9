import json
import math
import mmap
import os
import pty
import signal
import time

import numpy as np
import pytest
from host_kernels import scale

import tilewright as tw


@pytest.fixture(autouse=True)
def nothing_stored(monkeypatch, tmp_path):
    monkeypatch.setenv("TILEWRIGHT_CACHE_DIR", str(tmp_path / "cache"))


def is_searched(file, size=256, kernel=scale, **choices):
    """Whether a new tuner, as in another process, has to run anything for its first launch."""
    runs = []
    x, out = np.ones(size, "f4"), np.zeros(size, "f4")
    choices = choices or {"tile": [64, 128]}
    tw.autotune(file=file, before_launch=runs.append, **choices)(kernel)[2](x, out, x.size)
    assert (out == 2).all()
    return len(runs) > 1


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


def test_what_was_over_the_limit_is_tried_again_once_that_is_raised():
    tuned = tw.autotune(tile=[64, 2048])(scale)
    x = np.ones(65536, "f4")
    for limit, is_skipped in [(2000, True), (None, False)]:
        tw.set_platform("Model", max_instructions=limit)
        tuned[1](x, x, x.size)
        assert bool(tuned.results[1].reason) == is_skipped


def test_the_model_picks_by_cycles_and_skips_what_does_not_fit():
    tw.set_platform("Model")
    configs = [{"tile": 64}, {"tile": 65536}, {"tile": 2048, "reuse_alloc": 2}]
    tuned = tw.autotune(*configs)(scale)
    x, out = np.ones(8192, "f4"), np.zeros(8192, "f4")

    report = tuned[lambda config: 1](x, out, x.size)

    assert (out == 2).all()
    slow = scale[1](x, out, x.size, tile=64).cycles
    assert tuned.results == [
        (configs[2], report.cycles, ""),
        (configs[0], slow, ""),
        (configs[1], math.inf, tuned.results[2].reason),
    ]
    assert "do not fit in UB" in tuned.results[2].reason
    assert "2048xf32" in tuned.emit("tile", x, out, x.size)
    with pytest.raises(tw.KernelError, match=r"(?s)capacity.*tile=65536: the.*tile=99999: the"):
        tw.autotune(tile=[65536, 99999])(scale)[1](x, out, x.size)


def test_it_searches_tiles_buffers_and_blocks_together():
    @tw.jit
    def negate(x: tw.Tensor, out: tw.Tensor, tile: tw.ConstExpr, depth: tw.ConstExpr):
        step = tw.block_num() * tile
        for at in range(tw.block_idx() * tile, x.shape[0], step, unroll_factor=depth):
            tw.copy_out(-tw.copy_in(x, [at], [tile]), out, [at])

    tw.set_platform("Model")
    tuned = tw.autotune({"tile": 512}, {"tile": 4096}, depth=[1, 2], blocks=[1, 4])(negate)
    x, out = np.arange(2**17, dtype="f4"), np.zeros(2**17, "f4")
    tuned[None](x, out)

    assert (out == -x).all()
    assert len(tuned.results) == 8
    assert tuned.best_result.config == {"tile": 4096, "depth": 2, "blocks": 4}
    for config, cost, _ in tuned.results:
        assert cost == negate[config["blocks"]](x, out, config["tile"], config["depth"]).cycles
    with pytest.raises(tw.UsageError, match=r"negate\[None\]"):
        tuned[3](x, out)


def test_the_clock_picks_the_one_with_far_less_work():
    @tw.autotune(trips=[1_000_000, 1, 2_000_000])
    @tw.jit
    def count(x: tw.Tensor, trips: tw.ConstExpr):
        for _ in range(trips):
            tw.copy_out(tw.copy_in(x, [0], [16]) + 1, x, [0])

    x = np.zeros(16, "i4")
    count[1](x)
    assert x.tolist() == [1] * 16


def test_the_model_computes_what_steers_the_kernel():
    @tw.jit
    def steered(x: tw.Tensor, tile: tw.ConstExpr):
        for _ in range(tw.copy_in(x, [0], [tile]).sum().to(tw.int32)):
            tw.copy_out(tw.zeros([tile], tw.float32), x, [0])

    tw.set_platform("Model")
    tuned = tw.autotune(tile=[64, 8])(steered)
    tuned[1](np.ones(64, "f4"))
    for config, cost, _ in tuned.results:
        assert cost == steered[1](np.ones(64, "f4"), **config).cycles


def test_what_cannot_be_compiled_or_started_is_skipped(device, capsys):
    @tw.jit(debug=True)
    def kernel(x: tw.Tensor, tile: tw.ConstExpr):
        tw.static_assert(tile % 8 == 0, "whole blocks only")
        print("ran")
        tw.sync_all()
        tw.atomic_add(tw.full([tile], 1), x, [0])

    x = np.zeros(8, "i4")
    configs = [{"tile": t, "blocks": b} for t, b in ((3, 1), (8, 5000), (8, 0), (8, 1))]
    tuned = tw.autotune(*configs)(kernel)
    tuned[None](x)
    assert (x.tolist(), capsys.readouterr().out) == ([1] * 8, "ran\n")
    assert [trial.config for trial in tuned.results] == [configs[3], *configs[:3]]
    assert "whole blocks only" in tuned.results[1].reason
    with pytest.raises(tw.CompileError, match=r"(?s)no configuration.*whole blocks.*5000"):
        tw.autotune(*configs[:2])(kernel)[None](x)
    with pytest.raises(tw.CodegenError, match="whole blocks only"):
        tw.autotune(configs[0])(kernel)[None](x)


def test_arguments_that_overlap_do_so_in_the_trials(device):
    @tw.autotune(tile=[8, 16])
    @tw.jit(debug=True)
    def kernel(written: tw.Tensor, read: tw.Tensor, tile: tw.ConstExpr):
        assert tw.copy_in(read, [0]) == 4
        tw.copy_out(tw.full([tile], -1), written, [0])
        assert tw.copy_in(read, [0]) == -1

    x = np.arange(12, dtype="i4")
    kernel[1](x[:8], x[4:])
    assert x.tolist() == [-1] * 8 + [8, 9, 10, 11]


def test_an_interrupted_search_changes_and_stores_nothing(tmp_path):
    def interrupt(config):
        if config["tile"] == 128:
            signal.raise_signal(signal.SIGINT)

    x = np.ones(256, "f4")
    tuned = tw.autotune(tile=[64, 128], before_launch=interrupt, file=tmp_path / "results")(scale)
    with pytest.raises(KeyboardInterrupt):
        tuned[1](x, x, x.size)
    assert (x == 1).all()
    assert not (tmp_path / "results").exists()


@pytest.mark.parametrize("name", [None, "results.jsonl"])
def test_results_are_kept_by_kernel_device_chip_and_shapes(tmp_path, name):
    @tw.jit
    def changed(x, out, size, tile: tw.ConstExpr):
        scale(x, out, size + 0, 2, tile)

    changed.fn.__name__ = "scale"
    file = name and tmp_path / name
    for expected in (True, False):
        for platform in (["CPU"], ["Model", "Ascend910B1"], ["Model", "Ascend910B4"]):
            tw.set_platform(*platform)
            assert is_searched(file) == expected
        assert is_searched(file, size=512) == expected
        assert is_searched(file, size=(2, 128)) == expected
        assert is_searched(file, tile=[64, 256]) == expected
        assert is_searched(file, kernel=changed) == expected


def test_damage_costs_only_the_lines_that_it_touches(tmp_path):
    file = tmp_path / "results.jsonl"
    assert is_searched(file)
    line = file.read_bytes()
    newer = line.replace(b'tuning":1', b'tuning":2')
    emptied = json.dumps(json.loads(line) | {"trials": []}).encode()
    for damaged in (b"", line[:9], line[:-20], newer, emptied, line.replace(b"nano", b"\0\xff")):
        file.write_bytes(damaged)
        assert is_searched(file)
        assert not is_searched(file)
        assert file.read_bytes().startswith(damaged)
    file.write_bytes(b"\xff[[[\n" + line + line[:-20])
    assert not is_searched(file)


def test_a_file_of_no_use_is_left_alone_with_a_warning(tmp_path, capfd):
    notes = tmp_path / "notes.txt"
    notes.write_text("mine")
    for file in (notes, tmp_path / "missing" / "results", tmp_path):
        assert is_searched(file)
        assert f"{file}: warning: autotune: the results are not kept" in capfd.readouterr().err
    assert notes.read_text() == "mine"
    assert is_searched(os.devnull)
    assert capfd.readouterr().err == ""


def test_a_log_gets_progress_only_from_a_long_search(capfd):
    tw.set_platform("Model")
    assert is_searched(os.devnull)
    assert capfd.readouterr().err == ""

    delays = [5]
    slow = tw.autotune(tile=[64, 128], before_launch=lambda _: delays and time.sleep(delays.pop()))
    slow(scale)[1](np.ones(256, "f4"), np.ones(256, "f4"), 256)
    progress, outcome = capfd.readouterr().err.splitlines()
    assert progress == "autotune scale: 2/2, tile=128"
    assert "is the best of 2, at an estimated" in outcome


def test_a_terminal_gets_one_line_of_progress():
    screen, terminal = pty.openpty()
    before = os.dup(2)
    os.dup2(terminal, 2)
    try:
        is_searched(os.devnull)
    finally:
        os.dup2(before, 2)
    shown = b""
    while not shown.endswith(b"\n"):
        shown += os.read(screen, 4096)
    for descriptor in (screen, terminal, before):
        os.close(descriptor)
    assert b"\rautotune scale: round 1/4, 2/2, tile=128" in shown
    assert b"is the best of 2" in shown


def test_a_fault_is_not_skipped_and_changes_nothing():
    tw.set_platform("Model")

    @tw.autotune({"value": 1}, {"value": 2})
    @tw.jit
    def clash(out, value: tw.ConstExpr):
        tw.copy_out(tw.full([64], value, tw.int32), tw.global_tensor(out, [64]), [0])

    out = np.zeros(64, "i4")
    with pytest.raises(tw.KernelError, match=r"(?s)race.*was trying value=1"):
        clash[2](out)
    assert not out.any()


def test_a_configuration_replaces_a_keyword_of_the_launch():
    x = np.ones(256, "f4")
    tuned = tw.autotune(tile=np.array([64]))(scale)
    tuned[1](x, x, x.size, tile=32)
    assert (x == 2).all()
    assert "64xf32" in tuned.emit("tile", x, x, x.size, tile=32)


def test_read_only_memory_is_not_restored():
    x = np.frombuffer(mmap.mmap(-1, 4096, prot=mmap.PROT_READ), "f4")
    with pytest.raises(tw.UsageError, match="read-only"):
        tw.autotune({"tile": 64})(scale)[1](x, x, x.size)


@pytest.mark.parametrize(
    ("decorator", "function", "message"),
    [
        (tw.autotune({"size": 1}), scale, "ConstExpr parameter of scale.* got size"),
        (tw.autotune(), scale, "one or more dicts"),
        (tw.autotune(tile=64), scale, "a list of values for tile"),
        (tw.autotune(tile=[]), scale, "a list of values for tile"),
        (tw.autotune, scale, "the values to try"),
        (tw.autotune({}, file=3), scale, "a path as file"),
        (tw.autotune({}, file="a\0b"), scale, "a path as file"),
        (tw.autotune({}, before_launch=3), scale, "a function as before_launch"),
        (tw.autotune({})(scale), 1, r"launch a tuned kernel as scale\[blocks\]"),
        (tw.autotune({}, runs=0), scale, "runs >= 1"),
        (tw.autotune({}), scale.fn, "put it above @jit"),
    ],
)
def test_wrong_use(decorator, function, message):
    with pytest.raises(tw.UsageError, match=message):
        decorator(function)
