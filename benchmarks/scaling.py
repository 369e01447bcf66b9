"""Measures how CPU time and peak memory grow with each size of an input. See docs/limits.md."""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

COMMAND = Path(__file__).resolve().parents[1] / "build/bin/tilewright"
TENSOR = "!tile.tensor<?xf32>"

PYTHON_HEAD = """\
import tilewright as tw
import numpy as np
@tw.jit
def kernel(x: tw.Tensor):
    total = tw.copy_in(x, [0], [64])
"""
PYTHON_TAIL = """
    tw.copy_out(total, x, [0])
kernel.emit("tile", np.zeros(64, np.float32))
"""


def written(name: str, text: str) -> str:
    Path(name).write_text(text)
    return name


def tile_step(i: int, lanes: int = 256) -> str:
    tile = f"!tile<{lanes}xf32>"
    return f"""
    %at{i} = tile.constant {i * lanes} : i64
    %a{i} = tile.load %x[%at{i}] pad %pad : {TENSOR} -> {tile}
    %b{i} = tile.mul %a{i}, %a{i} : {tile}
    tile.store %y[%at{i}], %b{i} : {TENSOR}, {tile}"""


def tile_kernel(body: str) -> str:
    head = f"func.func @k(%x: {TENSOR}, %y: {TENSOR}) {{\n%pad = tile.constant 0.0 : f32"
    return written("k.mlir", f"{head}{body}\nreturn\n}}\n")


def unrolled(steps: int) -> str:
    return tile_kernel("".join(map(tile_step, range(steps))))


def nested(depth: int) -> str:
    head = f"\n%c0 = tile.constant 0 : i64\n%n = tile.dim %x axis 0 : {TENSOR}"
    loops = "".join(f"\nscf.for %i{i} = %c0 to %n step %n : i64 {{" for i in range(depth))
    return tile_kernel(head + loops + tile_step(0) + "}" * depth)


def pto_kernel(name: str, steps: int) -> str:
    tile = "!pto.tile_buf<vec, 8x64xf32>"
    step = f"\npto.texpands ins(%one : f32) outs(%t : {tile})\npto.barrier <PIPE_V>"
    head = f"%one = arith.constant 1.0 : f32\n%t = pto.alloc_tile : {tile}"
    return f"func.func @{name}() attributes {{pto.entry}} {{\n{head}{step * steps}\nreturn\n}}\n"


def pto_file(kernels: int, steps: int) -> str:
    return written("k.pto", "".join(pto_kernel(f"k{i}", steps) for i in range(kernels)))


def run(file: str, device: str, *flags: str, lanes: int = 256) -> list[str]:
    arrays = [f"rand:{lanes}:f32", f"zeros:{lanes}:f32"]
    return [str(COMMAND), "run", file, *arrays, "--device", device, *flags]


def command(*words: str) -> list[str]:
    return [str(COMMAND), *words]


def python(body: str) -> list[str]:
    return [sys.executable, written("k.py", PYTHON_HEAD + body + PYTHON_TAIL)]


def python_unrolled(trips: int) -> list[str]:
    return python(f"    for i in tw.static_range({trips}): total += tw.copy_in(x, [i], [64])")


def python_nested(depth: int) -> list[str]:
    """Python itself allows only 20 in one function."""
    body = "    def level0(total): return total * total\n"
    for i in range(depth):
        body += f"    def level{i + 1}(total):\n"
        body += (
            f"        for i in range(x.shape[0]): total = level{i}(total)\n        return total\n"
        )
    return python(f"{body}    total = level{depth}(total)")


def array_file(mebibytes: int) -> list[str]:
    np.save("x.npy", np.ones((mebibytes << 8, 1024), ">f4", order="F"))
    kernel = written("k.mlir", "func.func @k(%x: !tile.tensor<?x?xf32>) { return }")
    return command("run", kernel, "x.npy", "--device", "cpu")


def cpp_file(calls: int) -> list[str]:
    head = '#include "kernel_operator.h"\n__global__ __aicore__ void k() {\n'
    body = "AscendC::PipeBarrier<PIPE_ALL>();\n" * calls
    return command("run", written("k.cpp", head + body + "}"))


def blocks(count: int, device: str) -> list[str]:
    step = tile_step(0).replace("tile.constant 0 : i64", "tile.block_idx")
    return run(tile_kernel(step.replace("256x", "1x")), device, f"--blocks={count}", lanes=count)


class Case(NamedTuple):
    name: str
    usual: int
    make: Callable[[int], list[str]]


CASES = [
    Case("Unrolled steps, cpu", 50, lambda n: run(unrolled(n), "cpu")),
    Case("Unrolled steps, model", 50, lambda n: run(unrolled(n), "model")),
    Case("Unrolled steps, check", 50, lambda n: command("check", unrolled(n))),
    Case(
        "Unrolled steps, Ascend C", 50, lambda n: command("compile", unrolled(n), "--emit=ascendc")
    ),
    Case("Unrolled steps, Python", 200, python_unrolled),
    Case("Nested loops, cpu", 4, lambda n: run(nested(n), "cpu")),
    Case("Nested loops, model", 4, lambda n: run(nested(n), "model")),
    Case("Nested loops, check", 4, lambda n: command("check", nested(n))),
    Case("Nested loops, Python", 4, python_nested),
    Case(
        "Lanes of a tile, cpu", 65536, lambda n: run(tile_kernel(tile_step(0, n)), "cpu", lanes=n)
    ),
    Case(
        "Lanes of a tile, model",
        2048,
        lambda n: run(tile_kernel(tile_step(0, n)), "model", lanes=n),
    ),
    Case("Blocks, cpu", 100_000, lambda n: blocks(n, "cpu")),
    Case("Blocks, model", 2048, lambda n: blocks(n, "model")),
    Case("Steps in a .pto file, run", 500, lambda n: command("run", pto_file(1, n))),
    Case("Steps in a .pto file, check", 500, lambda n: command("check", pto_file(1, n))),
    Case("Kernels in a .pto file, check", 100, lambda n: command("check", pto_file(n, 50))),
    Case(
        "Kernels in a .pto file, PTO C++",
        100,
        lambda n: command("compile", pto_file(n, 50), "--emit=pto-cpp"),
    ),
    Case("Calls in a C++ file", 300, cpp_file),
    Case("MiB of a big-endian Fortran .npy", 8, array_file),
]


def measure(words: list[str]) -> str:
    """With a cold cache."""
    with tempfile.TemporaryDirectory() as cache:
        variables = os.environ | {"TILEWRIGHT_CACHE_DIR": cache, "OPENBLAS_NUM_THREADS": "1"}
        process = subprocess.Popen(words, stdout=subprocess.DEVNULL, env=variables)
        _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        return f"failed with {process.returncode}"
    return f"{usage.ru_utime + usage.ru_stime:.2f} s, {usage.ru_maxrss >> 10} MiB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", default="", help="of the names of the rows to measure")
    parser.add_argument("--times", type=int, nargs="+", default=[1, 10])
    options = parser.parse_args()
    print("| What grows | Usual size |", *(f"{times}x |" for times in options.times))
    print("|---" * (2 + len(options.times)) + "|")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name, usual, make in CASES:
            if options.part in name:
                cells = (f"{measure(make(usual * times))} |" for times in options.times)
                print(f"| {name} | {usual:,} |", *cells, flush=True)


if __name__ == "__main__":
    main()
