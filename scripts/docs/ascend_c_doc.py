"""Rewrites the lists of calls in docs/ascend-c.md from the headers of Ascend C."""

import re
from itertools import groupby
from pathlib import Path

from generated_page import refresh


def rows(text: str, macro: str) -> list[list[str]]:
    """The arguments of each use of a macro, after the heading that it stands under."""
    found, heading = [], ""
    for name, arguments in re.findall(r"^(TW_\w+)\((.*)\)$", text, re.MULTILINE):
        if name == "TW_GROUP":
            heading = arguments.strip('"')
        elif name == macro:
            found.append([heading, *arguments.split(", ")])
    return found


def names(calls: list[list[str]]) -> str:
    return ", ".join(f"`{call[1]}`" for call in calls)


def render(headers: Path) -> list[str]:
    table = (headers / "calls.def").read_text()
    types = {name: " ".join(each).lower() for _, name, *each in rows(table, "TW_TYPES")}
    types |= {"none": "-", "any": "any"}
    lines = ["", "## Calls", "", "The types are those of the first source."]
    for heading, group in groupby(rows(table, "TW_CALL"), lambda call: call[0]):
        alike: dict[str, list[list[str]]] = {}
        for call in group:
            alike.setdefault(" | ".join(types[name] for name in call[2:]), []).append(call)
        lines += ["", f"| {heading} | 310P | A2 and A3 | 950 |", "|---|---|---|---|"]
        lines += [f"| {names(calls)} | {cells} |" for cells, calls in alike.items()]

    lines += ["", "## Missing calls", "", "| Part | Calls |", "|---|---|"]
    missing = rows((headers / "missing.h").read_text(), "TW_MISSING")
    for heading, group in groupby(missing, lambda call: call[0]):
        lines.append(f"| {heading} | {names(list(group))} |")
    return lines


if __name__ == "__main__":
    refresh("ascend-c.md", "include/compat/tw/asc", render)
