"""Inserted sync against sync by hand, in model cycles, and how much of it is needed."""

import json
import re
import sys
import tempfile
from pathlib import Path

from goals import PROJECT, Goal, output_of, print_goals

KERNELS = {
    "add_relu_mul": "zeros:4194304:f32 zeros:4194304:f32 4194304",
    "softmax": "zeros:4096x1024:f32 zeros:4096x1024:f32 4096 1024",
    "matmul": "zeros:3072x3072:f16 zeros:3072x3072:f16 zeros:3072x3072:f32 3072 3072 3072 "
    "--blocks 24",
}
# A tenth of each one's sync is removed in turn. A few large programs hold most of the misses.
FIRST_SEED, RANDOM_PROGRAMS = 1000, 500


def cycles_of(build: Path, text: str, arguments: str, *flags: str) -> float:
    """Of a run that must pass --strict."""
    with tempfile.TemporaryDirectory() as folder:
        source, report = Path(folder) / "kernel.pto", Path(folder) / "report.json"
        source.write_text(text)
        command = [build / "bin" / "tilewright", "run", source, *arguments.split(), *flags]
        output_of([*command, "--soc", "Ascend910B1", "--strict", "--report", report])
        return float(json.loads(report.read_text())["cycles"])


def measure(build: Path) -> list[Goal]:
    goals = []
    for name, arguments in KERNELS.items():
        by_hand = (PROJECT / "examples" / "pto" / f"{name}.pto").read_text()
        bare = re.sub(r".*pto\.(set_flag|wait_flag|barrier).*\n", "", by_hand)
        inserted = cycles_of(build, bare, arguments, "--insert-sync")
        ratio = inserted / cycles_of(build, by_hand, arguments)
        goals.append(Goal(f"inserted against hand sync, {name}", ratio, "x", 1.02, True))

    driver = build / "bin" / "tilewright-random-sync"
    counts = json.loads(output_of([driver, "removals", FIRST_SEED, RANDOM_PROGRAMS]))
    removals = {
        "one set, wait or barrier": ["halves", "barriers"],
        "a whole flag or a barrier": ["flags", "barriers"],
    }
    for what, kinds in removals.items():
        total, reported, never_run = (
            sum(counts[kind + suffix] for kind in kinds)
            for suffix in ("", "_reported", "_never_run")
        )
        goals += [
            Goal(f"removals that the model reports, {what}", 100 * reported / total, "%", 95),
            Goal("  of those that some input runs", 100 * reported / (total - never_run), "%"),
        ]
    return goals


if __name__ == "__main__":
    print_goals(measure(Path(sys.argv[1]) if len(sys.argv) > 1 else PROJECT / "build"))
