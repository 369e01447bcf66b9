"""Each file in tests/fuzz/failures once broke a reader. Its first line has the right message."""

from pathlib import Path

import pytest

FILES = sorted((Path(__file__).parents[1] / "fuzz/failures").iterdir())


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_it_is_refused(tilewright, path):
    expected = path.read_bytes().partition(b"\n")[0].decode().removeprefix("// ")
    output = tilewright("run", path, status=1, capped=True)
    assert output.startswith(f"{path}:")
    assert expected in output.splitlines()[0]


@pytest.mark.parametrize(
    "word", ["9" * 10**5, "0x" + "9" * 10**5, f"tensor<{'1x' * 10**5}i8>"], ids=len
)
def test_a_word_that_would_take_minutes_to_parse(tilewright, word):
    Path("k.pto").write_text(f"\n#a = {word}")
    assert "k.pto:2: error: a number or word is over" in tilewright("run", "k.pto", status=1)
