"""What Python adds to a kernel. docs/performance.md explains the method."""

import ctypes
import json
import statistics
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from goals import PROJECT, Goal, output_of, print_goals

HERE = Path(__file__).resolve().parent


def measure_here(build: Path) -> dict[str, dict[str, float]]:
    """Seconds for one call, by workload and contender."""
    import torch
    from measure import Arena
    from python_kernels import TILE, add, add_at, softmax, softmax_at

    torch.set_num_threads(1)
    library = ctypes.CDLL(str(build / "benchmarks" / "libcontenders.so"))
    library.time_contender.restype = ctypes.c_double

    small = Arena(library, 1, 16, repeats=1000)
    a, b, c = small.x, small.y, small.out
    launches = {
        "python": small.python(lambda: add_at[1](a, b, c, 16, tile=16)),
        "peer": small.python(lambda: torch.add(a, b, out=c)),
    }
    # Enough calls that waking from the pause between contenders does not count. The C++ side has
    # woken by the time that it has recorded its kernel.
    large = Arena(library, 1024, 1024, repeats=50)
    x, y, out, blocks = large.x, large.y, large.out, 1024 * 1024 // TILE
    flat = x.view(-1), y.view(-1), out.view(-1)
    adds = {
        "python": large.python(lambda: add[blocks](*flat)),
        "pointers": large.python(lambda: add_at[blocks](x, y, out, x.numel())),
        "peer": large.native("tilewright", "add"),
    }
    softmaxes = {
        "python": large.python(lambda: softmax[blocks](x, out, 1024)),
        "pointers": large.python(lambda: softmax_at[blocks](x, out, 1024, 1024, 1024)),
        "peer": large.native("tilewright", "softmax"),
    }
    return {
        "launch": small.race(launches, a.double() + b, rounds=25),
        "add": large.race(adds, x.double() + y, rounds=25),
        "softmax": large.race(softmaxes, x.double().softmax(1), rounds=25),
    }


def first_result() -> float:
    with tempfile.TemporaryDirectory() as cache:
        command = [sys.executable, HERE / "python_kernels.py"]
        return float(output_of(command, TILEWRIGHT_CACHE_DIR=cache))


def goals(build: Path) -> Iterator[Goal]:
    command = [sys.executable, __file__, "--here", build]
    times = json.loads(output_of(command, TILEWRIGHT_THREADS=1, TILEWRIGHT_DEVICE="cpu"))
    ratios = {name: seconds["python"] / seconds["peer"] for name, seconds in times.items()}
    yield Goal("Python, warm launch", 1e6 * times["launch"]["python"], " us")
    yield Goal("Python, warm launch: of torch.add's time", ratios["launch"], "x", 4, True)
    for name in ("add", "softmax"):
        yield Goal(f"Python, {name}: of its C++ twin's time", ratios[name], "x", 1.05, True)
        ratio = times[name]["pointers"] / times[name]["peer"]
        yield Goal(f"Python, {name} on pointers: of its C++ twin's time", ratio, "x", 1.05, True)
    seconds = statistics.median(first_result() for _ in range(9))
    yield Goal("Python, import and first result, cold cache", seconds, " s", 0.4, True)
    with tempfile.TemporaryDirectory() as folder:
        wheel = Path(output_of([PROJECT / "scripts" / "package.sh", "wheel", folder]).strip())
        yield Goal("Python, wheel", wheel.stat().st_size / 1e6, " MB", 60, True)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--here"]:
        json.dump(measure_here(Path(sys.argv[2])), sys.stdout)
    else:
        print_goals(goals(PROJECT / "build"))
