"""Devices, reports, stages, kernels from files, and the profiler."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from host_kernels import check_scale, copy_matrix, scale

import tilewright as tw

SOFTMAX = Path(__file__).parents[2] / "examples" / "pto" / "softmax.pto"
X = np.arange(100, dtype=np.float32)


def test_set_platform_wins_over_the_environment(monkeypatch):
    monkeypatch.setenv("TILEWRIGHT_DEVICE", "model")
    monkeypatch.setenv("TILEWRIGHT_SOC", "Ascend910B4")
    assert "Ascend910B4" in check_scale().summary()
    tw.set_platform(tw.Backend.CPU)
    assert check_scale().cycles == 0
    tw.set_platform("model", soc="Ascend910B2")
    assert json.loads(check_scale().json())["chip"] == "Ascend910B2"


@pytest.mark.parametrize("platform", tw.Platform)
def test_each_platform_is_a_chip(platform):
    config = tw.runtime.config
    config.set_platform(config.Backend.Model, platform, 0, check=True)
    assert tw.runtime.is_model()
    chip = tw.runtime.get_soc_version()
    assert chip == (tw.Platform.Ascend950PR_9599 if platform.name == "Ascend910_9599" else platform)


def test_a_refused_platform_changes_nothing():
    tw.set_platform("Model")
    for arguments, message in [
        ([tw.Backend.NPU], "npu device"),
        (["GPU"], "CPU, Model or NPU"),
        (["Model", "Ascend1"], "unknown chip 'Ascend1'"),
    ]:
        with pytest.raises(tw.UsageError, match=message) as caught:
            tw.set_platform(*arguments)
        assert caught.value.location.file == __file__
    assert check_scale().cycles > 0

    tw.set_platform("NPU", check=False)
    with pytest.raises(tw.UsageError, match="npu device"):
        check_scale()


def test_findings_are_those_of_the_json_report_at_python_lines():
    @tw.jit
    def clash(out):
        tw.copy_out(tw.full([64], 1.0), tw.global_tensor(out, [64]), [0])

    tw.set_platform("Model")
    with pytest.raises(tw.KernelError, match=r"race(.|\n)*tw\.copy_out") as caught:
        clash[2](np.zeros(64, "f4"))
    (finding,) = caught.value.findings
    assert [finding] == json.loads(caught.value.report.json())["findings"]
    assert finding.kind == finding["kind"] == "race"
    place = finding.locations[0]
    assert (place.file, place.line) == (__file__, clash.fn.__code__.co_firstlineno + 2)


def test_an_overflow_is_a_capacity_finding():
    tw.set_platform("Model")
    with pytest.raises(tw.KernelError, match="196608") as caught:
        scale[1](X, X.copy(), 100, tile=65536)
    assert [finding.kind for finding in caught.value.findings] == ["capacity"]


def test_the_options_of_the_model():
    tw.set_platform("Model", trace=True)
    assert any(event["ph"] == "X" for event in json.loads(check_scale().trace())["traceEvents"])
    tw.set_platform("Model", max_instructions=5)
    with pytest.raises(tw.KernelError, match="limit") as caught:
        check_scale()
    assert not caught.value.report.is_complete


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"soc_version": "Ascend910B1", "soc": "Ascend910B3"}, "pass only one"),
        ({"max_instructions": 1e9}, "at least 1 instruction, got 1000000000.0"),
        ({"max_instructions": 0, "check": False}, "at least 1 instruction, got 0"),
    ],
)
def test_wrong_options_of_the_platform(keywords, message):
    with pytest.raises(tw.UsageError, match=message):
        tw.set_platform("Model", **keywords)


@pytest.mark.parametrize(
    ("stage", "text"),
    [("tile", "tile.load"), ("pto", "pto.tload"), ("pto-cpp", "TLOAD"), ("llvm", "fmul")],
)
def test_emit_gives_text_and_runs_nothing(stage, text):
    out = np.zeros_like(X)
    assert text in scale.emit(stage, X, out, 100, tile=32)
    assert not out.any()


def test_emit_follows_the_platform():
    tw.set_platform("CPU", tw.Platform.Ascend950PR_9599)
    assert '"a5"' in scale.emit("pto", X, X, 100)


def test_tile_ir_and_kernel_files_load_back(device, tmp_path):
    x = X.reshape(4, 25).T
    (tmp_path / "copy.mlir").write_text(copy_matrix.emit("tile", x, x))
    (tmp_path / "copy.kernel").write_bytes(copy_matrix.emit("kernel", x, x))
    for path in tmp_path.iterdir():
        out = np.zeros(x.shape, "f4")
        tw.load_kernel(path)[1](x, out)
        np.testing.assert_array_equal(out, x)


def test_a_pto_file_runs_on_tensors(device):
    softmax = tw.load_kernel(SOFTMAX, "softmax")
    x, out = torch.randn(100, 20).T, torch.zeros(20, 100)
    softmax[2](x, out, *x.shape)
    torch.testing.assert_close(out, x.double().softmax(1).float())
    assert "TROWMAX" in softmax.emit("pto-cpp")

    for arguments, message in [
        ((x.half(), out, 20, 100), r"argument 0 \(%x\): expected a tensor of f32, got .* f16"),
        ((x, out, 20), "expected 4 positional arguments, got 3"),
        ((None, out, 20, 100), "argument 0: expected an array or a number"),
    ]:
        with pytest.raises(tw.UsageError, match=message):
            softmax[1](*arguments)


def test_a_pto_file_gets_the_sync_that_it_lacks(tmp_path):
    lines = SOFTMAX.read_text().splitlines(keepends=True)
    path = tmp_path / "racy.pto"
    path.write_text("".join(line for line in lines if "<PIPE_MTE2>, <PIPE_V>" not in line))
    x, out = torch.randn(20, 100), torch.zeros(20, 100)
    tw.set_platform("Model")
    with pytest.raises(tw.KernelError, match=r"racy\.pto:\d+:\d+: error: race"):
        tw.load_kernel(path)[1](x, out, 20, 100)
    tw.set_platform("Model", insert_sync=True)
    assert tw.load_kernel(path)[1](x, out, 20, 100).is_complete
    torch.testing.assert_close(out, x.softmax(1))

    assert "set_flag(PIPE_MTE2, PIPE_V" in tw.load_kernel(path).emit("pto-cpp")
    (tmp_path / "synced.kernel").write_bytes(tw.load_kernel(path).emit("kernel"))
    tw.set_platform("Model")
    tw.load_kernel(tmp_path / "synced.kernel")[1](x, out.zero_(), 20, 100)
    torch.testing.assert_close(out, x.softmax(1))


def test_a_pointer_takes_any_array_whatever_its_file_is_called(tmp_path):
    (tmp_path / "SOFTMAX.PTO").write_text(SOFTMAX.read_text())
    (tmp_path / "softmax.kernel").write_bytes(tw.load_kernel(SOFTMAX).emit("kernel"))
    for path in tmp_path.iterdir():
        x, out = torch.randn(100, 20).T, torch.zeros(20, 100)
        tw.load_kernel(path)[1](x, out, *x.shape)
        torch.testing.assert_close(out, x.double().softmax(1).float())


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(tw.UsageError, match=r"absent\.pto"):
        tw.load_kernel(tmp_path / "absent.pto")


def test_the_profiler_sees_only_its_block(device):
    from tilewright.lib.profiling import Profiler, task_time_median

    profiler = Profiler()
    check_scale()
    with profiler.profile():
        reports = [check_scale(size) for size in (100, 5000, 5000)]
    check_scale()
    tasks = profiler.last_result.tasks
    assert [(task.name, task.type) for task in tasks] == [("scale", device)] * 3
    median = task_time_median(tasks, skip=1)
    assert median == (tasks[1].duration + tasks[2].duration) / 2 > 0
    if device == "model":
        assert median == pytest.approx(reports[1].cycles / 1850, rel=1e-3)


def test_the_import_paths_of_asctile_work_without_torch(run_script):
    output = run_script("""
        import sys
        import tilewright.lib.runtime as rt
        import tilewright.runtime.config as config
        from host_kernels import put, np

        config.set_platform(config.Backend.Model, config.Platform.Ascend910B3)
        out = np.zeros(1, "i4")
        put[1, rt.current_stream()](out, 5)
        rt.synchronize()
        print(out[0], rt.current_platform(), "torch" in sys.modules)
    """)
    assert output.split() == ["5", "Ascend910B3", "False"]


@pytest.mark.foreign
def test_other_copies_of_llvm_may_come_before_or_after(run_script):
    triton = pytest.importorskip("triton._C.libtriton", reason="PyTorch came without Triton")
    triton.ir.load_dialects(triton.ir.context())
    check_scale(factor=np.int16(3))
    script = """
        import torch
        from triton._C.libtriton import ir
        ir.load_dialects(ir.context())
        import host_kernels
        host_kernels.check_scale(factor=torch.tensor(3, dtype=torch.int8).numpy()[()])
    """
    assert run_script(script, TILEWRIGHT_LOG=1).count("scale: compiled") == 1


@pytest.mark.foreign
def test_the_package_holds_the_command_and_the_headers():
    command = [sys.executable, "-m", "tilewright", "run", SOFTMAX]
    assert subprocess.run(command, capture_output=True, env=os.environ).returncode == 2
    assert "Ascend910B1" in subprocess.check_output([*command[:3], "devices"], text=True)
    assert Path(tw.sdk_path(), "include/tilewright/tilewright.h").is_file()
