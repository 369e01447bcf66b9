"""How soon a kernel in C++ gets its verdict, and how fast it runs beside the same .pto.

docs/performance.md explains the method.
"""

import functools
import json
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from goals import PROJECT, Goal, output_of, print_goals
from model_speed import ELEMENTS, KERNELS, best_times

import tilewright as tw


def as_cpp(kernel: str, folder: Path) -> Path:
    source = folder / f"{kernel}.cpp"
    source.write_text(tw.load_kernel(KERNELS / f"{kernel}.pto").emit("pto-cpp"))
    return source


def verdict_seconds(build: Path, source: Path) -> float:
    """With an empty cache, which is what an edit leaves."""
    arguments = ["rand:256x256:f16", "rand:256x256:f16", "zeros:256x256:f32", 256, 256, 256]
    with tempfile.TemporaryDirectory() as cache:
        start = time.perf_counter()
        output_of([build / "bin/tilewright", "run", source, *arguments], TILEWRIGHT_CACHE_DIR=cache)
        return time.perf_counter() - start


def launch_ratios(folder: Path) -> dict[str, float]:
    """The time of a launch of the C++, over that of the .pto from which it was printed."""
    x = np.random.default_rng(0).standard_normal((ELEMENTS // 1024, 1024), np.float32)
    ratios = {}
    for name, sizes in (("add_relu_mul", (x.size,)), ("softmax", x.shape)):
        kernels = [tw.load_kernel(as_cpp(name, folder)), tw.load_kernel(KERNELS / f"{name}.pto")]
        outputs = [np.zeros_like(x), np.zeros_like(x)]
        launches = (
            functools.partial(kernel[48], x, y, *sizes)
            for kernel, y in zip(kernels, outputs, strict=True)
        )
        native, interpreted = best_times(*launches, rounds=7)
        np.testing.assert_array_equal(outputs[0], outputs[1])
        ratios[name] = native / interpreted
    return ratios


def goals(build: Path) -> Iterator[Goal]:
    with tempfile.TemporaryDirectory() as folder:
        source = as_cpp("matmul", Path(folder))
        lines = len(source.read_text().splitlines())
        seconds = statistics.median(verdict_seconds(build, source) for _ in range(5))
        yield Goal(
            f"from a changed C++ kernel of {lines} lines to its verdict", seconds, " s", 2, True
        )
        command = [sys.executable, __file__, "--here", folder]
        ratios = json.loads(output_of(command, TILEWRIGHT_DEVICE="model", TILEWRIGHT_THREADS=1))
    for name, ratio in ratios.items():
        yield Goal(f"model, {name} in C++: of the time of its .pto", ratio, "x", 1.2, True)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--here"]:
        json.dump(launch_ratios(Path(sys.argv[2])), sys.stdout)
    else:
        print_goals(goals(PROJECT / "build"))
