"""The kernel library against its peers and its targets. docs/ops.md explains the method."""

import argparse
import json
import os
import statistics
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from goals import PROJECT, Goal, output_of, print_goals, print_table
from plot import bar_chart

HERE = Path(__file__).resolve().parent
OURS = "tilewright"
# What each group of rows must reach, over the best of its peers.
CPU_TARGETS = {"cache": 1, "memory": 0.9, "matmul": 1, "bf16": 1, "attention": 1.2, "gpt2": 1.5}
MODEL_GROUPS = ("model-gpt2", "model-memory")
GROUPS = (*CPU_TARGETS, *MODEL_GROUPS)


@dataclass(frozen=True)
class Row:
    group: str
    workload: str
    threads: int
    # For one call, by contender. "peak" is what the call would take at the measured peak.
    seconds: dict[str, float]

    def __str__(self) -> str:
        return f"{self.workload}, {self.threads} thread(s)"

    @property
    def peer(self) -> str:
        return min(self.seconds.keys() - {OURS, "peak"}, key=self.seconds.__getitem__)

    @property
    def lead(self) -> float:
        return self.seconds[self.peer] / self.seconds[OURS]


def measure_rows(build: Path, groups: Sequence[str], thread_counts: Sequence[int]) -> Iterator[Row]:
    # These hold OpenBLAS to the kernels of an older processor.
    unset = ["env", "-u", "OPENBLAS_CORETYPE", "-u", "OPENBLAS_L2_SIZE"]
    for group in (each for each in groups if each in CPU_TARGETS):
        for threads in thread_counts:
            print(f"Measuring {group} with {threads} thread(s)...", file=sys.stderr)
            command = [*unset, sys.executable, HERE / "library_cpu.py", build, group]
            pools = ("TILEWRIGHT_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS")
            output = output_of(command, TILEWRIGHT_DEVICE="cpu", **dict.fromkeys(pools, threads))
            for workload, seconds in json.loads(output).items():
                yield Row(group, workload, threads, seconds)


def cpu_goals(rows: Sequence[Row]) -> Iterator[Goal]:
    for row in rows:
        yield Goal(f"ops, {row}: against {row.peer}", row.lead, "x", CPU_TARGETS[row.group])
        if "peak" in row.seconds:
            share = 100 * row.seconds["peak"] / row.seconds[OURS]
            yield Goal(f"ops, {row}: of the measured peak", share, "%", 85)
    cached = [row for row in rows if row.group == "cache"]
    for threads in sorted({row.threads for row in cached}):
        mean = statistics.geometric_mean(row.lead for row in cached if row.threads == threads)
        yield Goal(f"ops in cache, {threads} thread(s): geometric mean", mean, "x", 2)


def model_goals(groups: Sequence[str]) -> Iterator[Goal]:
    for group in (each for each in groups if each in MODEL_GROUPS):
        figures = json.loads(output_of([sys.executable, HERE / "library_model.py", group]))
        for what, value in figures.items():
            if group == "model-gpt2":
                yield Goal(f"ops, {what}", value, " s", 30, is_upper_limit=True)
            else:
                yield Goal(f"ops, {what}: of a copy's bandwidth", 100 * value, "%", 90)


def print_times(rows: Sequence[Row]) -> None:
    contenders = list(dict.fromkeys(name for row in rows for name in row.seconds))
    table = [["us for one call", *contenders]]
    for row in rows:
        cells = (f"{1e6 * row.seconds[c]:,.1f}" if c in row.seconds else "-" for c in contenders)
        table.append([str(row), *cells])
    print_table(table)


def plot(rows: Sequence[Row], path: Path) -> None:
    series: dict[str, dict[str, float]] = {}
    for row in rows:
        series.setdefault(f"{row.threads} thread(s)", {})[row.workload] = row.lead
    path.write_text(bar_chart("Speed of tw.ops over that of the best peer", series))


def all_thread_counts() -> list[int]:
    return sorted({1, len(os.sched_getaffinity(0))})


def goals(build: Path) -> list[Goal]:
    rows = list(measure_rows(build, GROUPS, all_thread_counts()))
    print_times(rows)
    plot(rows, build / "benchmarks" / "ops.svg")
    return [*cpu_goals(rows), *model_goals(GROUPS)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", help=f"some of {', '.join(GROUPS)}; by default all")
    parser.add_argument("--build", type=Path, default=PROJECT / "build")
    parser.add_argument("--threads", type=int, help="by default one, and then all")
    parser.add_argument("--plot", type=Path, help="an SVG file for the rows of the cpu")
    options = parser.parse_args()
    if unknown := set(options.groups) - set(GROUPS):
        parser.error(f"there is no group {unknown.pop()}; choose from {', '.join(GROUPS)}")
    groups = options.groups or GROUPS
    thread_counts = [options.threads] if options.threads else all_thread_counts()

    rows = list(measure_rows(options.build, groups, thread_counts))
    if rows:
        print_times(rows)
        if options.plot:
            plot(rows, options.plot)
    print_goals([*cpu_goals(rows), *model_goals(groups)])


if __name__ == "__main__":
    main()
