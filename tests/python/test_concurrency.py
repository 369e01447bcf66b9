"""Launches from several threads, and across fork and exit."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from host_kernels import check_scale, scale

import tilewright as tw


def test_threads_get_their_own_results_and_errors(device):
    fresh = tw.jit(scale.fn)
    start = threading.Barrier(4)

    def work(factor):
        x, out = np.ones(3000, "f4"), np.zeros(3000, "f4")
        start.wait()
        for round_ in range(20):
            if factor == 1:
                with pytest.raises(tw.KernelError):
                    fresh[2](x, out, 3001)
            fresh[2](x, out, 3000, factor + round_, tile=256 * factor)
            assert (out == factor + round_).all()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(1, 5)))


def test_python_runs_while_a_kernel_does():
    @tw.jit
    def count(state: tw.Tensor, trips):
        for _ in range(trips):
            tw.atomic_add(tw.full([1], 1, tw.int32), state, [0])

    # With the GIL held, this thread could see only the first value and the last.
    state, trips, seen = np.zeros(1, np.int32), 3_000_000, set()
    launch = threading.Thread(target=count[1], args=(state, trips))
    launch.start()
    while launch.is_alive() and len(seen) < 3:
        seen.add(state.item())
    launch.join()
    assert state == trips
    assert seen - {0, trips}


def test_set_platform_reaches_other_threads():
    with ThreadPoolExecutor(1) as pool:
        tw.set_platform("CPU")
        assert pool.submit(check_scale).result().cycles == 0
        tw.set_platform("Model")
        assert pool.submit(check_scale).result().cycles > 0


@pytest.mark.foreign
def test_fork_and_exit_while_other_threads_compile_and_launch(device, run_script):
    output = run_script("""
        import itertools, os, signal, threading, warnings
        import numpy as np
        from host_kernels import check_scale, scale

        warnings.simplefilter("ignore", DeprecationWarning)
        x, out = np.ones(50_000, "f4"), np.zeros(50_000, "f4")

        def launch_for_ever(tiles):
            for tile in tiles:
                scale[4](x, out, x.size, tile=tile)

        for tiles in (itertools.count(512, 8), itertools.repeat(1024)):
            threading.Thread(target=launch_for_ever, args=[tiles], daemon=True).start()
        for _ in range(4):
            if os.fork() == 0:
                signal.alarm(120)
                check_scale(50_000)
                raise SystemExit(0)
            print(os.wait()[1], flush=True)
    """)
    assert output.split() == ["0"] * 4
