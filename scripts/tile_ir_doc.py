"""Rewrites the table of operations in docs/tile-ir.md from the dialect's TableGen records."""

import argparse
import json
import re
import sys
from pathlib import Path
from typing import Any

Record = dict[str, Any]

MARKER = "<!-- `make docs` generates the rest of this page from src/ir/tile/ops.td. -->\n"

DOMAINS = {
    "Numbers": "integers and floats",
    "Integers": "integers",
    "Floats": "floats",
    "Bits": "integers and masks",
}


def instances(records: Record, base: str) -> list[Record]:
    """The definitions of a class, in the order of the source."""

    def line(record: Record) -> int:
        return int(record["!locs"][-1].rpartition(":")[2])

    return sorted((records[name] for name in records["!instanceof"][base]), key=line)


def syntax(op: Record, records: Record) -> str:
    """The assembly format as one would write it: `add %lhs, %rhs : type(result)`."""
    attributes = {
        name
        for kind, name in op["arguments"]["args"]
        if "AttrConstraint" in records[kind["def"]]["!superclasses"]
    }
    text = " ".join(op["assemblyFormat"].replace("attr-dict", "").split())
    text = re.sub(r"qualified\((type\(\$\w+\))\)", r"\1", text)
    text = re.sub(r"type\(\$(\w+)\)", r"type(\1)", text)
    text = re.sub(r"\(`(\w+)` \$\1\^\)\?", r"(\1)?", text)  # a keyword that is its own flag
    text = re.sub(r"\$(\w+)", lambda m: m[1].upper() if m[1] in attributes else f"%{m[1]}", text)
    text = text.replace("`", "").replace("^", "")
    text = re.sub(r" (?=[,\]])|(?<=\[) |(?<=\w) (?=\[)", "", text)
    return f"{op['opName']} {text}".strip()


def domain(op: Record, records: Record) -> str:
    traits = (records[trait["def"]].get("trait", "") for trait in op["traits"])
    names = (re.search(r"Domain::(\w+)", trait) for trait in traits)
    return next((f" Takes {DOMAINS[name[1]]}." for name in names if name), "")


def render(records: Record) -> str:
    lines = ["", "| Operation | Meaning |", "|---|---|"]
    for op in instances(records, "Tile_Op"):
        lines.append(f"| `{syntax(op, records)}` | {op['summary']}{domain(op, records)} |")

    lines += ["", "| Keyword | Values |", "|---|---|"]
    for enum in instances(records, "Tile_Enum"):
        cases = ", ".join(f"`{records[case['def']]['str']}`" for case in enum["enumerants"])
        lines.append(f"| {enum['className']} | {cases} |")
    return "\n".join(lines) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("records", type=Path, help="the output of llvm-tblgen --dump-json")
    parser.add_argument("page", type=Path)
    parser.add_argument("--check", action="store_true", help="fail if the page would change")
    arguments = parser.parse_args()

    old = arguments.page.read_text()
    new = old[: old.index(MARKER)] + MARKER + render(json.loads(arguments.records.read_text()))
    if not arguments.check:
        arguments.page.write_text(new)
    elif new != old:
        sys.exit(f"{arguments.page} is out of date; run `make docs`")


if __name__ == "__main__":
    main()
