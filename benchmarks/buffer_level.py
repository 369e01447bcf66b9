"""The model's cycles for the buffer-level softmax, beside the same written by hand in Ascend C.

docs/buffer-kernels.md has the figures.
"""

import csv
import tempfile
from collections.abc import Iterator
from pathlib import Path

from goals import PROJECT, Goal, output_of, print_goals


def goals(build: Path) -> Iterator[Goal]:
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder) / "cycles.csv"
        output_of([build / "examples/softmax_buffer", "--soc", "Ascend310P3", "--csv", table])
        rows = list(csv.DictReader(table.read_text().splitlines()))
    for row in rows:
        ratio = int(row["vector_cycles"]) / int(row["ascendc_vector_cycles"])
        what = f"buffer-level softmax of {row['size']}: of the cycles of hand-written Ascend C"
        yield Goal(what, ratio, "x", 1.02, True)


if __name__ == "__main__":
    print_goals(goals(PROJECT / "build"))
