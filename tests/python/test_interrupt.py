"""Progress and Ctrl-C during work that would never end."""

import os
import pty
import re
import signal
import threading
import time
from pathlib import Path

import numpy as np
import pytest
from host_kernels import check_scale, result_of

import tilewright as tw


@tw.jit
def spins(x: tw.Tensor):
    while tw.copy_in(x, [0]) == 0:
        tw.copy_out(1, x, [tw.block_idx() * 64 + 64])


@tw.jit
def counts(x: tw.Tensor):
    for _ in range(2**62):
        tw.sync_all()


@tw.jit
def sorts(x: tw.Tensor):
    tw.copy_out(tw.sort(tw.copy_in(x, [1], [4096]))[0], x, [tw.block_idx() + 1])


@pytest.fixture
def soon():
    """Sends the main thread a SIGINT in a moment, for this handler."""
    before = signal.getsignal(signal.SIGINT)
    timer = threading.Timer(0.2, signal.pthread_kill, [threading.get_ident(), signal.SIGINT])

    def start(handler):
        signal.signal(signal.SIGINT, handler)
        timer.start()

    yield start
    timer.cancel()
    signal.signal(signal.SIGINT, before)


@pytest.mark.parametrize(
    ("device", "kernel", "blocks"),
    [("cpu", spins, 3), ("cpu", counts, 3), ("cpu", sorts, 2**31 - 1), ("model", spins, 3)],
)
def test_it_stops_the_launch_and_the_next_one_works(soon, device, kernel, blocks):
    tw.set_platform(device, max_instructions=2**62)
    soon(signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        kernel[blocks](np.zeros(8, np.float32))
    check_scale()


def test_a_handler_that_raises_nothing_lets_the_launch_go_on(soon):
    x = np.zeros(1, np.float32)
    soon(lambda *_: x.fill(1))
    spins[1](x)
    assert x.item() == 1


@pytest.fixture
def interrupt_when():
    """Sends a SIGINT to this process alone, once another thread finds that the condition holds."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    is_over = threading.Event()

    def watch(condition):
        while not condition():
            if is_over.wait(0.01):
                return
        os.kill(os.getpid(), signal.SIGINT)

    yield lambda condition: threading.Thread(target=watch, args=[condition], daemon=True).start()
    is_over.set()
    signal.signal(signal.SIGINT, before)


def test_a_terminal_shows_the_launch_until_it_is_stopped(interrupt_when, device, monkeypatch):
    tw.set_platform(device, max_instructions=2**62)
    monkeypatch.setenv("TERM", "xterm")
    screen, terminal = pty.openpty()
    shown = bytearray()

    def shows_progress():
        shown.extend(os.read(screen, 4096))
        return re.search(rb"running .*: 0 of 3 blocks, .*\d s", shown)

    before = os.dup(2)
    os.dup2(terminal, 2)
    try:
        interrupt_when(shows_progress)
        with pytest.raises(KeyboardInterrupt):
            spins[3](np.zeros(8, np.float32))
    finally:
        os.dup2(before, 2)
    os.write(terminal, b"end")
    while not shown.endswith(b"end"):
        shown.extend(os.read(screen, 4096))
    for descriptor in (screen, terminal, before):
        os.close(descriptor)
    assert shown.endswith(b"\x1b[Kend")


def test_it_stops_a_recording():
    signals = [signal.SIGALRM]

    def stumble():
        if signals:
            signal.raise_signal(signals.pop())

    @tw.jit
    def kernel(out):
        for _ in range(tw.block_num()):
            stumble()
            tw.copy_out(5.0, tw.global_tensor(out, [1]), [0])

    before = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            result_of(kernel)
    finally:
        signal.signal(signal.SIGALRM, before)
    assert result_of(kernel) == 5


def test_it_abandons_a_compilation(interrupt_when, device, tmp_path, monkeypatch):
    @tw.jit
    def stalls(out):
        tw.copy_out(6.0, tw.global_tensor(out, [1]), [0])

    # The compiler waits until someone reads this stage.
    stage = tmp_path / ("stalls.o" if device == "cpu" else "stalls.6-synced.pto")
    os.mkfifo(stage)
    monkeypatch.setenv("TILEWRIGHT_DUMP_DIR", str(tmp_path))
    interrupt_when(lambda: len(list(tmp_path.glob("stalls.*"))) > 2)
    with pytest.raises(KeyboardInterrupt):
        result_of(stalls)
    check_scale()
    assert stage.read_bytes()
    stage.unlink()
    assert result_of(stalls) == 6
    # This waits for the abandoned work, which must not outlive the test's folder.
    if (child := os.fork()) == 0:
        os._exit(0)
    os.waitpid(child, 0)


def test_it_ends_the_users_compiler(interrupt_when, tmp_path, monkeypatch):
    compiler, pids = tmp_path / "slow", tmp_path / "pids"
    compiler.write_text(
        f'#!/bin/sh\n[ "$1" = --version ] && exit\necho $$ >> {pids}\nexec sleep 999'
    )
    compiler.chmod(0o700)
    pids.touch()
    (tmp_path / "kernel.cce").touch()
    (tmp_path / "tmp").mkdir()
    monkeypatch.setenv("CXX", str(compiler))
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    # One is for the vector core, and one for the cube.
    interrupt_when(lambda: len(pids.read_text().split()) == 2)
    start = time.monotonic()
    with pytest.raises(KeyboardInterrupt):
        tw.load_kernel(tmp_path / "kernel.cce")
    assert time.monotonic() - start < 999
    assert not any(Path("/proc", pid).exists() for pid in pids.read_text().split())
    assert list((tmp_path / "tmp").iterdir()) == []
    check_scale()
