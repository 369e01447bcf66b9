"""Rewrites the list of calls in docs/pto-cpp.md from the headers in include/compat/pto."""

import re

from generated_page import PROJECT, refresh

HEADERS = PROJECT / "include/compat/pto/common"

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


def render() -> list[str]:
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
    return lines


if __name__ == "__main__":
    refresh("pto-cpp.md", "include/compat/pto", render)
