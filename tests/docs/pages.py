"""The manual's pages, with their blocks of code. docs/development.md explains the marks."""

from dataclasses import dataclass
from pathlib import Path

from markdown_it import MarkdownIt

PROJECT = Path(__file__).parents[2]
PAGES = [PROJECT / "README.md", *sorted((PROJECT / "docs").glob("*.md"))]
MARKDOWN = MarkdownIt("commonmark").enable("table")


@dataclass
class Block:
    page: Path
    line: int  # of the opening fence
    language: str
    marks: dict[str, str]
    text: str

    def __str__(self):
        return f"{self.page}:{self.line}"


def blocks(page, text=None, lines_before=0):
    """In order, with those that a comment hides."""
    for token in MARKDOWN.parse(page.read_text() if text is None else text):
        if token.type in ("fence", "code_block"):
            language, *words = token.info.split() or [""]
            marks = dict(word.partition("=")[::2] for word in words)
            yield Block(page, lines_before + token.map[0] + 1, language, marks, token.content)
        elif token.type == "html_block" and token.content.startswith("<!--"):
            inside = token.content.strip().removeprefix("<!--").removesuffix("-->")
            yield from blocks(page, inside, lines_before + token.map[0])


def page_id(page):
    return str(page.relative_to(PROJECT))
