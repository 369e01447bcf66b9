"""Times one group of the library's workloads on the cpu, with their peers, and prints JSON.

library_speed.py starts it once for each thread count, since thread pools are sized once.
"""

import ctypes
import functools
import json
import runpy
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from goals import PROJECT
from measure import LARGE_BYTES, SETTLE_SECONDS, Arena, Timer
from torch.nn import functional

from tilewright import ops

Call = Callable[[], Any]
Results = Iterator[tuple[str, dict[str, float]]]

ROUND_SECONDS, WORKLOAD_SECONDS = 0.01, 4
# OpenBLAS's threads spin for longer than PyTorch's.
OPENBLAS_SETTLE_SECONDS = 0.15
# As in peers.h.
PEAK_ROUNDS = 120_000

# Ours and PyTorch's, each of an array, a weight and a bias.
LINE_KERNELS: dict[str, tuple[Callable[..., Any], Callable[..., Any]]] = {
    "softmax": (
        lambda x, w, b, out=None: ops.softmax(x, out=out),
        lambda x, w, b: torch.softmax(x, -1),
    ),
    "layer norm": (
        lambda x, w, b, out=None: ops.layer_norm(x, w, b, out=out),
        lambda x, w, b: functional.layer_norm(x, x.shape[-1:], w, b),
    ),
    "RMS norm": (
        lambda x, w, b, out=None: ops.rms_norm(x, w, out=out),
        lambda x, w, b: functional.rms_norm(x, x.shape[-1:], w, 1e-6),
    ),
    "gelu": (
        lambda x, w, b, out=None: ops.gelu(x, out=out),
        lambda x, w, b: functional.gelu(x),
    ),
}


def expect(name: str, result: Any, expected: Any, tolerance: float) -> None:
    error = (torch.as_tensor(result).double() - expected).abs().max()
    if not error <= tolerance * expected.abs().max():
        sys.exit(f"error: {name} gave a wrong result")


def timer_of(call: Call) -> Timer:
    def time_calls(count: int) -> float:
        start = time.perf_counter()
        for _ in range(count):
            call()
        return (time.perf_counter() - start) / count

    call()
    return functools.partial(time_calls, max(1, int(ROUND_SECONDS / time_calls(1))))


def race(timers: dict[str, Timer]) -> dict[str, float]:
    """The best time of each, in 3 to 25 rounds in which they take turns."""
    times: dict[str, list[float]] = {name: [] for name in timers}
    end = time.perf_counter() + WORKLOAD_SECONDS
    for done in range(25):
        if done >= 3 and time.perf_counter() > end:
            break
        for name, timer in timers.items():
            times[name].append(timer())
            time.sleep(OPENBLAS_SETTLE_SECONDS if name == "openblas" else SETTLE_SECONDS)
    return {name: min(each) for name, each in times.items()}


def contenders(
    ours: Callable[..., Any],
    theirs: Callable[..., Any],
    *arrays: Any,
    tolerance: float = 2e-5,
    **others: Call,
) -> dict[str, Timer]:
    """Each is checked against float64, and allocates its result."""
    torch.compiler.reset()
    compiled = torch.compile(theirs, dynamic=False, fullgraph=True)
    functions = {"tilewright": ours, "eager": theirs, "compiled": compiled}
    calls: dict[str, Call] = {n: functools.partial(f, *arrays) for n, f in functions.items()}
    calls |= others
    expected = theirs(*(each.double() for each in arrays))
    for name, call in calls.items():
        expect(name, call(), expected, tolerance)
    return {name: timer_of(call) for name, call in calls.items()}


@functools.cache
def native_peers() -> ctypes.CDLL:
    library = ctypes.CDLL(str(Path(sys.argv[1], "benchmarks", "libcontenders.so")))
    library.time_contender.restype = ctypes.c_double
    return library


def in_cache() -> Results:
    for name, (ours, theirs) in LINE_KERNELS.items():
        for rows, columns in (512, 256), (128, 1024), (32, 4096), (1000, 777):
            arrays = 3 * torch.randn(rows, columns), *torch.randn(2, columns)
            yield f"{name} {rows}x{columns}", race(contenders(ours, theirs, *arrays))


def out_of_cache() -> Results:
    for columns in 1024, 777:
        arena = Arena(native_peers(), LARGE_BYTES // 4 // columns, columns, repeats=1)
        weight, bias = torch.randn(2, columns)
        for name, (ours, theirs) in LINE_KERNELS.items():
            call = functools.partial(ours, arena.x, weight, bias, arena.out)
            expected = theirs(arena.x[::97].double(), weight.double(), bias.double())
            expect(name, call()[::97], expected, 2e-5)
            timers = {"tilewright": timer_of(call), "memcpy": arena.native("memcpy", "copy")}
            yield f"{name} of 256 MB, rows of {columns}", race(timers)


def peak_timer(multiply_adds: int) -> Timer:
    """What so many would take if nothing else had to be done."""
    arena = Arena(native_peers(), torch.get_num_threads(), 2048, repeats=1)
    arena.x.fill_(0.5)
    share = multiply_adds / (arena.x.numel() * PEAK_ROUNDS)
    # The arena must outlive the timer.
    return lambda: share * arena.native("highway", "peak")()


def matmuls(dtype: Any, sizes: list[tuple[int, int, int]]) -> Results:
    is_f32 = dtype == torch.float32
    for m, k, n in sizes:
        a, b = torch.randn(m, k).to(dtype), torch.randn(k, n).to(dtype)
        if is_f32:
            openblas = functools.partial(np.matmul, a.numpy(), b.numpy())
            timers = contenders(ops.matmul, lambda a, b: a @ b, a, b, openblas=openblas)
        else:
            timers = contenders(ops.matmul, lambda a, b: a @ b, a, b, tolerance=1e-2)
        if is_f32 and min(m, k, n) >= 1024:
            timers["peak"] = peak_timer(m * k * n)
        yield f"{'f32' if is_f32 else 'bf16'} matmul {m}x{k}x{n}", race(timers)


def attention() -> Results:
    q, k, v = torch.randn(3, 1, 8, 1024, 64)
    for causal in False, True:
        ours = functools.partial(ops.attention, causal=causal)
        theirs = functools.partial(functional.scaled_dot_product_attention, is_causal=causal)
        name = f"{'causal ' if causal else ''}attention 8x1024x64"
        yield name, race(contenders(ours, theirs, q, k, v))


def gpt2() -> Results:
    from transformers import GPT2LMHeadModel

    example = runpy.run_path(str(PROJECT / "examples" / "python" / "gpt2.py"))
    folder = example["find_folder"](example["NAME"])
    ours = example["Gpt2"](folder)
    theirs: Any = GPT2LMHeadModel.from_pretrained(folder)
    text = ours.tokenizer.encode(example["PROMPT"]).ids

    def their_tokens(prompt: list[int]) -> Iterator[int]:
        """A bare loop, which is faster than `generate`."""
        tokens, cache = torch.tensor([prompt]), None
        while True:
            # By position, since releases differ in what they call the cache.
            logits, cache = theirs(tokens, cache, use_cache=True, logits_to_keep=1)[:2]
            tokens = logits.argmax(-1)
            yield int(tokens)

    def run(start: Callable[[list[int]], Iterator[int]], prompt: list[int], count: int) -> Any:
        """The tokens, and the seconds for each of the prompt's, or for each that follows."""
        began, stream = time.perf_counter(), start(prompt)
        tokens = [next(stream)]
        if count:
            began = time.perf_counter()
            tokens += [next(stream) for _ in range(count)]
        return tokens, (time.perf_counter() - began) / (count or len(prompt))

    def seconds(*arguments: Any) -> float:
        return float(run(*arguments)[1])

    starts = {"tilewright": lambda prompt: ours.generate(prompt, 99), "transformers": their_tokens}
    for length, count in (32, 0), (512, 0), (32, 32):
        prompt = (text * length)[:length]
        first, second = (run(start, prompt, count)[0] for start in starts.values())
        if first != second:
            sys.exit("error: the two models gave different tokens")
        timers: dict[str, Timer] = {
            name: functools.partial(seconds, start, prompt, count) for name, start in starts.items()
        }
        yield f"GPT-2, a token {'after' if count else 'of'} a prompt of {length}", race(timers)


def squares(*sizes: int) -> list[tuple[int, int, int]]:
    return [(size, size, size) for size in sizes]


def bf16_sizes() -> list[tuple[int, int, int]]:
    # Without AVX-512, PyTorch takes minutes over the larger ones.
    if torch.backends.cpu.get_cpu_capability() != "AVX512":
        return [*squares(256, 512), (500, 377, 500)]
    return [*squares(256, 1024, 2048), (1000, 777, 1000)]


GROUPS: dict[str, Callable[[], Results]] = {
    "cache": in_cache,
    "memory": out_of_cache,
    "matmul": lambda: matmuls(
        torch.float32, [*squares(256, 512, 1024, 2048, 4096), (1000, 777, 1000), (777, 1000, 777)]
    ),
    "bf16": lambda: matmuls(torch.bfloat16, bf16_sizes()),
    "attention": attention,
    "gpt2": gpt2,
}

if __name__ == "__main__":
    torch.manual_seed(0)
    with torch.no_grad():
        json.dump(dict(GROUPS[sys.argv[2]]()), sys.stdout)
