"""Each link and each path in the manual leads somewhere, and each page can be found."""

import re
from functools import cache
from itertools import pairwise
from urllib.parse import unquote, urlsplit

import pytest
from folders import PROJECT
from pages import MARKDOWN, PAGES, page_id

PATH = re.compile(r"(benchmarks|cmake|docs|examples|include|python|scripts|src|tests)/[\w./*-]+")
# Pages name these paths of other projects.
FOREIGN = ("docs/zh/", "examples/01_", "include/pto/", "python/test/", "tests/npu/a2a3/")


@cache
def tokens(page):
    return MARKDOWN.parse(page.read_text())


def spans(page):
    return [span for token in tokens(page) for span in token.children or []]


def anchors(page):
    """As GitHub makes them."""
    pairs = pairwise(tokens(page))
    titles = [title.content for before, title in pairs if before.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def links(page):
    """The file and the anchor of each link that stays in the project."""
    addresses = [span.attrGet("href") or span.attrGet("src") for span in spans(page)]
    return [
        ((page.parent / unquote(url.path)).resolve() if url.path else page, unquote(url.fragment))
        for url in map(urlsplit, filter(None, addresses))
        if not url.scheme
    ]


@pytest.mark.parametrize("page", PAGES, ids=page_id)
def test_links(page):
    broken = [
        f"{file}#{anchor}"
        for file, anchor in links(page)
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]
    assert broken == []


@pytest.mark.parametrize("page", PAGES, ids=page_id)
def test_paths(page):
    words = [span.content for span in spans(page) if span.type == "code_inline"]
    paths = [word for word in words if PATH.fullmatch(word) and not word.startswith(FOREIGN)]
    assert [path for path in paths if not any(PROJECT.glob(path))] == []


def test_the_index_has_every_page():
    index = PROJECT / "docs" / "README.md"
    listed = {file for file, _ in links(index)}
    assert [page for page in PAGES[1:] if page != index and page.resolve() not in listed] == []
