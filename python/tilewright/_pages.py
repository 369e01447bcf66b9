"""What the page of a report needs in a notebook."""

from __future__ import annotations

import html
import linecache
import os


def read_cell(path: bytes) -> bytes | None:
    """The text of a source that is in no file."""
    name = os.fsdecode(path)
    if os.path.isfile(name):  # noqa: PTH113 (it takes any name, however long)
        return None
    return "".join(linecache.getlines(name)).encode(errors="replace") or None


def frame(page: str) -> str:
    """The page in a frame whose styles and scripts cannot reach the notebook's own."""
    return (
        '<iframe title="Tilewright report" sandbox="allow-scripts" '
        f'style="width: 100%; height: 820px; border: 0" srcdoc="{html.escape(page)}"></iframe>'
    )
