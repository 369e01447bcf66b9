"""Names and source text stay text, whatever they hold."""

from dataclasses import replace

import pytest
from runs import DOUBLE, TOO_LARGE

MARKUP = """</script><!--<script><b id="made">&amp; 'a' "b" \\ ${c} {{data}} 中文"""


def with_source(text):
    return replace(DOUBLE, other_files=(("double.py", text),))


def quoted(name):
    return '"' + "".join(f"\\{byte:02X}" for byte in name) + '"'


def test_source_text(read):
    lines = {
        f"x = {MARKUP}  # {MARKUP}": f"x = {MARKUP}  # {MARKUP}",
        "a\0b\x1b\u2028c\u202ed\te": "a\ufffdb\ufffd\ufffdc\ufffdd\te",
        "x" * 100_000: "x" * 2000 + "…",
        "last": "last",
    }
    page = read(with_source("\r\n".join(lines).encode("utf-8-sig")))
    assert page.texts("#source-lines .text") == list(lines.values())
    assert page("#made").count() == 0


def test_source_text_in_other_encodings(read):
    lines = {
        "# 加载一块数据": "gbk",
        "# café au lait": "latin-1",
        "# 中文": "utf-8",
        "last": "ascii",
    }
    page = read(with_source(b"\n".join(line.encode(encoding) for line, encoding in lines.items())))
    assert page.texts("#source-lines .text") == list(lines)


@pytest.mark.parametrize("run", [DOUBLE, TOO_LARGE], ids=["clean", "finding"])
def test_the_name_of_a_file(read, write_reports, run):
    run = run.edited('"double.py"', quoted(MARKUP.encode() + b"\xff"))
    page = read(run)
    shown = f"{MARKUP}\ufffd"
    assert page("#files").get_attribute("title") == shown
    assert f"{shown.split('/')[-1]}:" in page(".link").first.inner_text()
    assert page("#made").count() == 0
    path, _ = write_reports(run)
    assert path.read_bytes().decode().count("</script>") == 2


def test_a_long_file_is_built_as_it_is_read(read):
    far = 50_000
    page = read(with_source(b"pass\n" * 2 * far).edited('"double.py":4:', f'"double.py":{far}:'))
    page("#emitted-lines .row").filter(has_text="TSTORE(").first.locator(".line-number").click()
    assert page.chosen_lines() == [far]
    assert page("#source-lines .row").count() < 2000
