"""Runs the benchmarks, prints them beside their targets, and writes results.csv.

docs/performance.md explains the method.
"""

import argparse
import csv
import json
import os
import statistics
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import buffer_level
import compile_speed
import library_speed
import matmul
import model_speed
import pipelining
import python_speed
import report_speed
import source_speed
import sync
from goals import Goal, output_of, print_goals, print_table

HERE = Path(__file__).resolve().parent
CONTENDERS = (
    "tilewright",
    "scalar",
    "highway",
    "pytorch",
    "memcpy",
    "three kernels",
    "one-row tiles",
)
# How many arrays each workload reads or writes.
ARRAYS_MOVED = {"add": 3, "fused": 2, "memcpy": 2}

# Seconds for one call, by thread count and workload, then by contender.
Times = dict[tuple[int, str], dict[str, float]]


def measure_times(folder: Path) -> Times:
    times: Times = {}
    # Thread pools are sized once, so each count needs a process of its own.
    for threads in sorted({1, len(os.sched_getaffinity(0))}):
        print(f"Measuring with {threads} thread(s)...", file=sys.stderr)
        command = [sys.executable, HERE / "measure.py", folder, threads]
        results = json.loads(output_of(command, TILEWRIGHT_THREADS=threads))
        times |= {(threads, workload): each for workload, each in results.items()}
    return times


def speed_goals(times: Times) -> Iterator[Goal]:
    for (threads, workload), seconds in times.items():
        name, ours = f"{workload}, {threads} thread(s)", seconds["tilewright"]
        if workload.startswith("softmax"):
            yield Goal(f"{name}: against PyTorch", seconds["pytorch"] / ours, "x", 2)
            yield Goal(f"{name}: against Highway", seconds["highway"] / ours, "x", 1)
            continue
        share = (ARRAYS_MOVED[workload] / ours) / (ARRAYS_MOVED["memcpy"] / seconds["memcpy"])
        yield Goal(f"{name}: of memcpy's bandwidth", 100 * share, "%", 90)
        if workload == "fused":
            yield Goal(f"{name}: against three kernels", seconds["three kernels"] / ours, "x", 2.5)


def overhead_goals(folder: Path) -> Iterator[Goal]:
    def overhead(*arguments: object, **variables: object) -> float:
        return float(output_of([folder / "overheads", *arguments], **variables))

    cold, warm = [], []
    for _ in range(9):
        with tempfile.TemporaryDirectory() as cache:
            cold.append(overhead("compile", TILEWRIGHT_CACHE_DIR=cache))
            warm.append(overhead("compile", TILEWRIGHT_CACHE_DIR=cache))
    yield Goal("compiling softmax, cold", 1e3 * statistics.median(cold), " ms", 100, True)
    yield Goal(
        "compiling softmax, from the disk cache", 1e3 * statistics.median(warm), " ms", 5, True
    )
    yield Goal(
        "launching and synchronising an empty kernel", 1e6 * overhead("launch"), " us", 2, True
    )
    for megabytes in (16, 1024):
        with tempfile.TemporaryDirectory() as cache:
            extra = overhead("memory", megabytes << 20, TILEWRIGHT_CACHE_DIR=cache)
        yield Goal(f"memory beyond two buffers of {megabytes} MB", extra / 2**20, " MB", 200, True)


def duration(seconds: float | None) -> str:
    if seconds is None:
        return "-"
    return f"{seconds * 1e3:.1f} ms" if seconds >= 1e-3 else f"{seconds * 1e6:.1f} us"


def write_csv(path: Path, times: Times, goals: list[Goal]) -> None:
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["measurement", "value", "unit", "target", "verdict"])
        for (threads, workload), seconds in times.items():
            for contender, value in seconds.items():
                writer.writerow(
                    [f"{workload}, {threads} thread(s): {contender}", value, "s", "", ""]
                )
        for goal in goals:
            writer.writerow([goal.what, goal.value, goal.unit.strip(), *goal.row()[2:]])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=HERE.parent / "build")
    build = parser.parse_args().build
    folder = build / "benchmarks"

    times = measure_times(folder)
    overlap = pipelining.measure(build)
    goals = [
        *speed_goals(times),
        *overhead_goals(folder),
        *model_speed.goals(build),
        *report_speed.goals(build),
        *sync.measure(build),
        *pipelining.goals(overlap),
        *matmul.matmul_goals(build),
        *compile_speed.goals(build),
        *python_speed.goals(build),
        *source_speed.goals(build),
        *library_speed.goals(build),
        *buffer_level.goals(build),
    ]

    rows = [["time for one call", "threads", *CONTENDERS]]
    for (threads, workload), seconds in times.items():
        rows.append([workload, str(threads), *(duration(seconds.get(c)) for c in CONTENDERS)])
    print_table(rows)
    pipelining.print_figures(overlap)
    print_goals(goals)
    write_csv(folder / "results.csv", times, goals)
    print(f"\nWrote {folder / 'results.csv'}")


if __name__ == "__main__":
    main()
