"""Rewrites the table of operations in docs/tile-ir.md from the dialect's TableGen records."""

import json
import re
from pathlib import Path
from typing import Any

from generated_page import refresh

Record = dict[str, Any]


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


def render(dump: Path) -> list[str]:
    """`dump` is the output of llvm-tblgen --dump-json."""
    records = json.loads(dump.read_text())
    lines = ["", "| Operation | Meaning |", "|---|---|"]
    for op in instances(records, "Tile_Op"):
        lines.append(f"| `{syntax(op, records)}` | {op['summary']}{domain(op, records)} |")

    lines += ["", "| Keyword | Values |", "|---|---|"]
    for enum in instances(records, "Tile_Enum"):
        cases = ", ".join(f"`{records[case['def']]['str']}`" for case in enum["enumerants"])
        lines.append(f"| {enum['className']} | {cases} |")
    return lines


if __name__ == "__main__":
    refresh("tile-ir.md", "src/ir/tile/ops.td", render)
