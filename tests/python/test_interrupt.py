"""Ctrl-C during a launch that would never end."""

import signal
import threading

import numpy as np
import pytest
from host_kernels import check_scale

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
