"""Names and source text stay text, whatever they hold."""

from dataclasses import replace

import pytest
from runs import DOUBLE

MARKUP = """</script><!--<script><b id="made">&amp; 'a' "b" \\ ${c} {{data}} 中文"""


def with_source(text):
    return replace(DOUBLE, other_files=(("double.py", text),))


def quoted(name):
    return '"' + "".join(f"\\{byte:02X}" for byte in name) + '"'


@pytest.mark.parametrize(
    ("stored", "shown"),
    [
        (f"x = {MARKUP}  # {MARKUP}".encode(), f"x = {MARKUP}  # {MARKUP}"),
        ("# 加载一块数据".encode("gbk"), "# 加载一块数据"),
        (b"# caf\xe9s \xff\xfe", "# caf\ufffds \ufffd\ufffd"),
        ("a\0b\x1b\u2028c\u202ed\te".encode(), "a\ufffdb\ufffd\ufffdc\ufffdd\te"),
        (b"x" * 100_000, "x" * 2000 + "…"),
    ],
    ids=["markup", "gbk", "stray bytes", "controls", "endless"],
)
def test_source_text(read, stored, shown):
    page = read(with_source(b"first\r\n" + stored + b"\r\nthird\r\nlast"))
    assert page.texts("#source-lines .text") == ["first", shown, "third", "last"]
    assert page("#made").count() == 0


def test_names_of_kernels_and_files(read, write_reports):
    name = MARKUP.encode() + b"\xff"
    run = DOUBLE.edited("@double", f"@{quoted(name)}").edited('"double.py"', quoted(name))
    page = read(run)
    shown = f"{MARKUP}\ufffd"
    assert page.text("h1") == shown == page.report["kernel"]
    assert page.page.title().startswith(shown)
    assert page("#files").get_attribute("title") == shown
    page.row(2).locator(".busy").hover()
    assert shown.split("/")[-1] in page.text("#tooltip")
    assert page("#made").count() == 0
    path, _ = write_reports(run)
    assert path.read_bytes().decode().count("</script>") == 2


def test_a_long_file_is_built_as_it_is_read(read):
    far = 50_000
    run = with_source(b"pass\n" * 2 * far).edited('"double.py":4:', f'"double.py":{far}:')
    page = read(run)
    page("[data-topic=pipe] button, [data-topic=waits] button").filter(
        has_text=f":{far}"
    ).first.click()
    assert page.chosen_lines() == [far]
    assert page("#source-lines .row").count() < 2000
