"""What the scripts share that write the end of a page of the manual."""

import argparse
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

PROJECT = Path(__file__).parents[2]


def table(head: list[str], rows: Iterable[Iterable[str]]) -> list[str]:
    """Its lines, after a blank one."""
    lines = ["| " + " | ".join(row) + " |" for row in (head, *rows)]
    return ["", lines[0], "|" + "---|" * len(head), *lines[1:]]


def refresh(name: str, source: str, render: Callable[..., list[str]]) -> None:
    """Replaces what follows the page's marker. `render` gets the paths on the command line."""
    parser = argparse.ArgumentParser(description=f"Rewrites docs/{name} from {source}.")
    parser.add_argument("inputs", nargs="*", type=Path)
    parser.add_argument("--check", action="store_true", help="fail if the page would change")
    arguments = parser.parse_args()

    page = PROJECT / "docs" / name
    marker = f"<!-- `make docs` generates the rest of this page from {source}. -->\n"
    old = page.read_text()
    new = old[: old.index(marker)] + marker + "\n".join(render(*arguments.inputs)) + "\n"
    if not arguments.check:
        page.write_text(new)
    elif new != old:
        sys.exit(f"{page} is out of date; run `make docs`")
