"""Times every contender on every workload at one thread count, and prints the times as JSON.

Contenders take turns, round after round, so that a noisy neighbour costs them all alike. Each
result is checked against float64 before its time counts.
"""

import ctypes
import functools
import json
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import torch

SOFTMAX_COLUMNS = (256, 1024, 4096, 16384)
# With its result, 512 KiB for each thread: inside a core's second-level cache.
SOFTMAX_ELEMENTS_PER_THREAD = 64 * 1024
LARGE_BYTES = 256 * 1024 * 1024
BIAS, SCALE = 0.5, 1.5
# PyTorch's threads spin for a while after each call, and would slow down whoever runs next.
SETTLE_SECONDS = 0.03

Timer = Callable[[], float]


class Work(ctypes.Structure):
    _fields_ = [(name, ctypes.c_void_p) for name in ("x", "y", "out")] + [
        (name, ctypes.c_size_t) for name in ("count", "columns")
    ]


class Arena:
    """The arrays of one workload, and timers that run on them."""

    def __init__(self, library: ctypes.CDLL, rows: int, columns: int, repeats: int) -> None:
        self.library, self.repeats = library, repeats
        self.x = 3 * torch.randn(rows, columns)
        self.y = torch.randn(rows, columns)
        self.out = torch.zeros(rows, columns)
        self.work = Work(
            self.x.data_ptr(), self.y.data_ptr(), self.out.data_ptr(), rows * columns, columns
        )

    def native(self, contender: str, workload: str) -> Timer:
        return functools.partial(
            self.library.time_contender,
            contender.encode(),
            workload.encode(),
            ctypes.byref(self.work),
            torch.get_num_threads(),
            self.repeats,
        )

    def python(self, call: Callable[[], object]) -> Timer:
        def timer() -> float:
            call()
            start = time.perf_counter()
            for _ in range(self.repeats):
                call()
            return (time.perf_counter() - start) / self.repeats

        return timer

    def contenders(self, workload: str, pytorch: Callable[[], object]) -> dict[str, Timer]:
        timers = {name: self.native(name, workload) for name in ("tilewright", "scalar", "highway")}
        return timers | {"pytorch": self.python(pytorch)}

    def race(
        self, timers: dict[str, Timer], expected: torch.Tensor, rounds: int
    ) -> dict[str, float]:
        """The best time of each contender: other work on the machine can only add to it."""
        for name, timer in timers.items():
            self.out.zero_()
            timer()
            wanted = self.x.double() if name == "memcpy" else expected
            if not torch.allclose(self.out.double(), wanted, rtol=1e-4, atol=1e-9):
                sys.exit(f"error: {name} gave a wrong result")

        times: dict[str, list[float]] = {name: [] for name in timers}
        for _ in range(rounds):
            for name, timer in timers.items():
                time.sleep(SETTLE_SECONDS)
                times[name].append(timer())
        return {name: min(each) for name, each in times.items()}


def softmax(library: ctypes.CDLL, columns: int) -> dict[str, float]:
    rows = SOFTMAX_ELEMENTS_PER_THREAD * torch.get_num_threads() // columns
    arena = Arena(library, rows, columns, repeats=100)
    timers = arena.contenders("softmax", lambda: torch.softmax(arena.x, 1, out=arena.out))
    timers["one-row tiles"] = arena.native("tilewright", "one-row tiles")
    return arena.race(timers, arena.x.double().softmax(1), rounds=25)


def large(library: ctypes.CDLL) -> Iterator[tuple[str, dict[str, float]]]:
    arena = Arena(library, LARGE_BYTES // 4 // 1024, 1024, repeats=1)
    x, y, out = arena.x, arena.y, arena.out
    memcpy = {"memcpy": arena.native("memcpy", "copy")}

    timers = arena.contenders("add", lambda: torch.add(x, y, out=out)) | memcpy
    yield "add", arena.race(timers, x.double() + y, rounds=7)

    timers = arena.contenders("fused", lambda: torch.add(x, BIAS, out=out).relu_().mul_(SCALE))
    timers |= memcpy | {"three kernels": arena.native("tilewright", "three kernels")}
    yield "fused", arena.race(timers, (x.double() + BIAS).relu() * SCALE, rounds=7)


def main() -> None:
    folder, threads = sys.argv[1:]
    torch.manual_seed(0)
    torch.set_num_threads(int(threads))
    library = ctypes.CDLL(str(Path(folder) / "libcontenders.so"))
    library.time_contender.restype = ctypes.c_double

    results = {f"softmax {columns}": softmax(library, columns) for columns in SOFTMAX_COLUMNS}
    json.dump(results | dict(large(library)), sys.stdout)


if __name__ == "__main__":
    main()
