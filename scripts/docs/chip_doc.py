"""Rewrites docs/chips.md from the tables that `tilewright devices` prints."""

import re
import subprocess
from pathlib import Path

from generated_page import refresh, table


def render(command: Path) -> list[str]:
    # Its first paragraph lists this machine's devices.
    _, *paragraphs = subprocess.check_output([command, "devices"], text=True).split("\n\n")
    lines = []
    for paragraph in paragraphs:
        rows = [re.split(r"  +", line.strip()) for line in paragraph.splitlines()]
        width = max(map(len, rows))
        head, *body = (row + [""] * (width - len(row)) for row in rows)
        lines += table(head, body)
    return lines


if __name__ == "__main__":
    refresh("chips.md", "src/chip/chip.cpp", render)
