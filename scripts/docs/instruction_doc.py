"""Rewrites docs/instruction-table.md from what tests/docs/instruction_table.cpp prints."""

import json
import re
import subprocess
from itertools import groupby
from pathlib import Path

from generated_page import PROJECT, refresh, table


def forms() -> list[str]:
    """The comment of each `Form`, in their order. A long one stands before its name."""
    header = (PROJECT / "src/chip/instructions.h").read_text()
    body = header.partition("enum class Form")[2].partition("};")[0]
    entries = re.findall(r"((?:  /// .*\n)*)  \w+,(?: +///< (.*))?", body)
    return [" ".join((before + after).replace("///", "").split()) for before, after in entries]


def render(printer: Path) -> list[str]:
    tables = json.loads(subprocess.check_output([printer]))
    meanings = forms()
    rows = []
    by_form = sorted(tables["instructions"], key=lambda row: row["form"])
    for form, group in groupby(by_form, lambda row: row["form"]):
        alike: dict[tuple[str, ...], list[str]] = {}
        for row in group:
            name = f"`{row['name']}`" + "\\*" * row["scratch"]
            cells = row["pipe"].removeprefix("PIPE_"), row["a2a3"] or "-", row["a5"] or "-"
            alike.setdefault(cells, []).append(name)
        for index, (facts, names) in enumerate(alike.items()):
            rows.append([", ".join(names), "The same" if index else meanings[form], *facts])

    conversions = [
        [row["from"], row["a2a3"] or "-", row["a5"] or "-"]
        for row in tables["conversions"]
        if row["a2a3"] or row["a5"]
    ]
    return [
        *table(["Instructions", "Form", "Pipe", "A2 and A3", "950"], rows),
        "\n## Conversions\n\nOne `tcvt` makes these types.",
        *table(["From", "A2 and A3", "950"], conversions),
    ]


if __name__ == "__main__":
    refresh("instruction-table.md", "src/chip/instructions.def", render)
