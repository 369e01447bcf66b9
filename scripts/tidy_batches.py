"""Joins source files into one text, so that clang-tidy reads their headers once.

clang-tidy spends seconds on MLIR's headers for each file that it is given, and a fraction of that
on the file. Joined files may disturb each other, so a finding in a batch only names a suspect.
"""

import re
from dataclasses import dataclass, field
from pathlib import Path

MAX_FILES = 24

# Our layout does not indent what stands in a namespace.
TYPE = re.compile(r"^(?:struct|class|enum class|enum) (\w+) [{:]", re.MULTILINE)
# A function goes with the first word of its parameters, which tells most overloads apart.
OTHER = re.compile(r"^(?!namespace|using)\w[^=({\n]* (\w+(?:\([^ ,)]*|(?= ?[={\[])))", re.MULTILINE)
# The linter objects to these when they are repeated.
ONCE_ONLY = re.compile(r"#include |using [\w:]+;|namespace \w+ = ")


def defined_names(text: str) -> set[str]:
    return {*TYPE.findall(text), *OTHER.findall(text)}


@dataclass
class Batch:
    files: list[Path] = field(default_factory=list)
    names: set[str] = field(default_factory=set)

    def lines(self) -> list[tuple[Path, str]]:
        """Each line of the joined text, with the file that it comes from."""
        joined: list[tuple[Path, str]] = []
        seen: set[str] = set()
        for file in self.files:
            lines = file.read_text().splitlines()
            joined += [(file, line) for line in lines if line not in seen]
            seen.update(filter(ONCE_ONLY.match, lines))
        return joined


def split_into_batches(files: list[Path]) -> list[Batch]:
    """No two files of a batch seem to define the same name."""
    batches: list[Batch] = []
    for file in files:
        names = defined_names(file.read_text())
        has_room = (b for b in batches if len(b.files) < MAX_FILES and not b.names & names)
        batch = next(has_room, None)
        if batch is None:
            batches.append(batch := Batch())
        batch.files.append(file)
        batch.names |= names
    return batches
