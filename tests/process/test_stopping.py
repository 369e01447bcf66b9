"""Progress on a terminal, and Ctrl-C."""

import os
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from folders import COMMAND
from terminal import is_running, wait_until

NO_LIMIT = ["--max-instructions", str(2**62)]
ON_THE_MODEL = r"running on the model of Ascend910B1: 2 of 3 blocks, \d+ instructions, \d+ s"


def endless(file, device="model"):
    return ["run", file, "zeros:4:f32", "2", "--blocks", "3", "--device", device, *NO_LIMIT]


def names_in(folder):
    return sorted(path.name for path in Path(folder).iterdir())


@pytest.mark.parametrize(
    ("file", "device", "line"),
    [
        ("endless.mlir", "cpu", r"running endless: 2 of 3 blocks, \d+ s"),
        ("endless.mlir", "model", ON_THE_MODEL),
        ("endless.pto", "cpu", ON_THE_MODEL),
        ("endless.cce", "model", ON_THE_MODEL),
    ],
    ids=["tile-cpu", "tile-model", "pto-cpu", "source-model"],
)
def test_an_endless_kernel_shows_progress_and_stops(terminal, monkeypatch, file, device, line):
    # A thread for each block, so that those that can end have ended.
    monkeypatch.setenv("TILEWRIGHT_THREADS", "3")
    Path("out/x.npy").write_text("old")
    terminal.start(*endless(file, device), "--save", "0=out/x.npy", "--report", "out/report.json")
    terminal.wait_for(line)
    assert terminal.shown().startswith("running")
    terminal.press_ctrl_c()
    assert terminal.status() == -signal.SIGINT
    assert terminal.shown() == ""
    with pytest.raises(ProcessLookupError):
        os.killpg(terminal.process.pid, 0)
    assert (names_in("out"), names_in("tmp")) == (["x.npy"], [])
    assert Path("out/x.npy").read_text() == "old"


@pytest.fixture
def stalled_compilation(monkeypatch):
    """The compiler waits for a reader of one of its stages, and this pipe is given."""
    monkeypatch.setenv("TILEWRIGHT_DUMP_DIR", "out")
    os.mkfifo("out/put.o")
    return Path("out/put.o")


PUT = ["run", "put.mlir", "zeros:4:f32", "--device", "cpu"]


def test_a_long_compilation_shows_progress_and_stops(terminal, stalled_compilation):
    terminal.start(*PUT)
    terminal.wait_for(r"compiling put: \d+ s")
    terminal.press_ctrl_c()
    assert terminal.status() == -signal.SIGINT
    assert terminal.shown() == ""


def test_progress_leaves_no_trace_in_the_output(terminal, stalled_compilation):
    terminal.start(*PUT)
    terminal.wait_for("compiling put")
    stalled_compilation.read_bytes()
    assert terminal.status() == 0
    stalled_compilation.unlink()
    assert terminal.shown() == subprocess.check_output([COMMAND, *PUT], text=True).strip()


@pytest.mark.parametrize("where", ["file", "dumb terminal"])
def test_only_a_terminal_gets_progress(terminal, stalled_compilation, monkeypatch, where):
    with Path("log").open("w") as log:
        if where == "file":
            terminal.start(*PUT, stderr=log)
        else:
            monkeypatch.setenv("TERM", "dumb")
            terminal.start(*PUT)
    wait_until(Path("out/put.tile.mlir").exists)
    time.sleep(2)
    stalled_compilation.read_bytes()
    assert terminal.status() == 0
    assert "compiling" not in terminal.received
    assert Path("log").read_text() == ""


@pytest.mark.parametrize(
    ("words", "stop"),
    [
        (endless("endless.cce"), "Ctrl-C"),
        (endless("endless.cce"), signal.SIGTERM),
        (["cc", "-xcce", "-c", "endless.cce", "-o", "out/endless.o"], signal.SIGHUP),
    ],
    ids=["run-ctrl-c", "run-kill", "cc-hang-up"],
)
def test_the_users_compiler_and_its_files_go_too(terminal, monkeypatch, words, stop):
    compiler = Path("slow-c++").absolute()
    compiler.write_text('#!/bin/sh\n[ "$1" = --version ] && exit\necho $$ >> pids\nexec sleep 999')
    compiler.chmod(0o700)
    monkeypatch.setenv("CXX", str(compiler))
    terminal.start(*words)
    wait_until(Path("pids").exists)
    terminal.wait_for(r"compiling with slow-c\+\+: \d+ s")
    assert names_in("tmp") != []
    if stop == "Ctrl-C":
        terminal.press_ctrl_c()
    else:
        terminal.process.send_signal(stop)
    assert terminal.status() == -(signal.SIGINT if stop == "Ctrl-C" else stop)
    assert terminal.shown() == ""
    assert names_in("tmp") == names_in("out") == []
    wait_until(lambda: not any(map(is_running, Path("pids").read_text().split())))


def test_an_output_is_never_half_written(terminal):
    count = 16 << 20
    np.save("out/x.npy", np.zeros(1, "f4"))
    terminal.start(
        "run", "put.mlir", f"zeros:{count}:f32", "--device", "cpu", "--save", "0=out/x.npy"
    )
    wait_until(lambda: len(names_in("out")) > 1 or terminal.process.poll() is not None)
    terminal.process.send_signal(signal.SIGINT)
    terminal.status()
    assert names_in("out") == ["x.npy"]
    assert np.load("out/x.npy").size in (1, count)


def test_a_signal_that_is_ignored_stays_ignored(stalled_compilation):
    with subprocess.Popen(["nohup", COMMAND, *PUT], stdout=subprocess.DEVNULL) as process:
        wait_until(Path("out/put.tile.mlir").exists)
        process.send_signal(signal.SIGHUP)
        pipe = os.open(stalled_compilation, os.O_RDONLY | os.O_NONBLOCK)
    os.close(pipe)
    assert process.returncode == 0
