"""Rewrites the list of calls in docs/pto-cpp.md from the headers in include/compat/pto."""

import argparse
import re
import sys
from pathlib import Path

PROJECT = Path(__file__).parents[1]
HEADERS = PROJECT / "include/compat/pto/common"
PAGE = PROJECT / "docs/pto-cpp.md"
MARKER = "<!-- `make docs` generates the rest of this page from include/compat/pto. -->\n"

GROUPS = {
    "vector_instr": "Vector",
    "memory_instr": "Addresses and transfers",
    "cube_instr": "Cube",
    "event": "Sync",
    "fifo": "Queues",
    "intrinsics": "The chip's own instructions",
}
# A function, or a macro that defines one and takes its name first or after the form.
DEFINITION = re.compile(
    r"^(?:inline )?(?:RecordEvent|void|int64_t) (\w+)\("
    r"|\bPTO_(?!LACKING|APPLY_MERGE)\w+\((?:\d, |SCALAR\w*, )?(\w+)[,)]",
    re.M,
)


def listing(names: set[str]) -> str:
    return ", ".join(f"`{name}`" for name in sorted(names))


def render() -> str:
    lines = ["", "| Group | Calls |", "|---|---|"]
    lacking = set()
    for header, group in GROUPS.items():
        text = (HEADERS / f"{header}.hpp").read_text()
        text = re.sub(r"#define(?:.*\\\n)*.*", "", text)
        text = re.sub(r"namespace detail \{.*?// namespace detail", "", text, flags=re.S)
        refused = set(re.findall(r'(?:PTO_LACKING\(|\{\n  tw::compat::unsupported\(")(\w+)', text))
        names = {function or made for function, made in DEFINITION.findall(text)} - {"TileArgument"}
        lines.append(f"| {group} | {listing(names - refused)} |")
        lacking |= refused
    lines.append(f"| Refused by name | {listing(lacking)} |")
    return "\n".join(lines) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="fail if the page would change")
    old = PAGE.read_text()
    new = old[: old.index(MARKER)] + MARKER + render()
    if not parser.parse_args().check:
        PAGE.write_text(new)
    elif new != old:
        sys.exit(f"{PAGE} is out of date; run `make docs`")


if __name__ == "__main__":
    main()
