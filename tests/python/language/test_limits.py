"""The limits of docs/limits.md in Python, and kernels in files as editors save them."""

import runpy

import numpy as np
import pytest

import tilewright as tw

HEAD = """\
import tilewright as tw
@tw.jit
def kernel(x: tw.Tensor, n: int):
    total = tw.copy_in(x, [0], [8])
"""
TAIL = "\n    tw.copy_out(total, x, [0])\n"


@pytest.fixture
def launch(tmp_path):
    """Runs a kernel on eight ones, and gives the first of them."""

    def run(body, n=1, save=str.encode):
        path = tmp_path / "données 算子.py"
        path.write_bytes(save(HEAD + body + TAIL))
        x = np.ones(8, np.float32)
        runpy.run_path(str(path))["kernel"][1](x, n)
        return x[0]

    return run


def nest(depth, before=""):
    levels = [f"{before}for i{i} in range(n):".replace("@", str(i)) for i in range(depth)]
    lines = [" " * (4 + i) + line for i, level in enumerate(levels) for line in level.split("\n")]
    return "\n".join(lines) + "\n" + " " * (4 + depth)


@pytest.mark.parametrize(
    "body",
    [
        "    for i in tw.static_range(10**18): total += 1",
        "    total += sum([i for i in tw.static_range(10**9)])",
        "    for i in enumerate(tw.static_range(10**9)): pass",
        "    total += sum([i for i in tw.static_range(999) for j in tw.static_range(999)])",
        "    f = lambda k: k and f(k - 1) + f(k - 1); f(30)",
    ],
)
def test_too_much_unrolling(launch, body):
    with pytest.raises(tw.CompileError, match=r"py:5:.*limit of 32768 unrolled .*; loop with"):
        launch(body)


def test_a_long_range_may_be_left_early(launch):
    body = "    for i in tw.static_range(10**9):\n        if i == 3: break\n        total += 1"
    assert launch(body) == 4


def test_too_many_operations(launch):
    with pytest.raises(tw.CompileError, match=r"py:5:.*limit of 32768 operations; write"):
        launch("    for i in tw.static_range(30000): total = total * 2 + 1")


def test_what_is_recorded_again_counts_once(launch):
    body = "    for j in range(n):\n        for i in tw.static_range(8000): total += 1"
    assert launch(body, n=2) == 16001


def test_deep_loops_record_their_body_once_for_each_level(launch, device, capsys):
    def save(text):
        return (text + "def note(): print(end='.')").encode()

    assert launch(nest(18) + "total += 1; note()", save=save) == 2
    assert capsys.readouterr().out == "." * 19


def test_a_loop_carries_only_what_it_changes_this_time(launch):
    body = """\
    def add(total, step, amount):
        for i in range(n):
            if step: total += amount
        return total
    for j in range(n):
        total = add(add(add(total, True, 1), False, 10), True, 100)"""
    assert launch(body, n=2) == 405


def test_deep_loops_that_each_change_a_constant(launch):
    counter = "c@ = 0\n"
    body = nest(8, counter) + "".join(f"c{i} += 1; " for i in range(8)) + "total += c0"
    assert launch(body) == 2
    with pytest.raises(tw.CompileError, match="nested more than 8 deep; merge some"):
        launch(nest(12, counter) + "".join(f"c{i} += 1; " for i in range(12)))


@pytest.mark.parametrize(
    "save",
    [
        lambda text: ("\ufeff" + text).rstrip().replace("\n", "\r\n").encode(),
        lambda text: f"# coding: gbk\n{text}".encode("gbk"),
        lambda text: text.replace("    ", "\t").encode(),
    ],
    ids=["windows", "gbk", "tabs"],
)
def test_files_as_they_are_saved(launch, save):
    assert launch("    总和 = total + 1; total = 总和 * 3  # 求和", save=save) == 6
    with pytest.raises(tw.CompileError) as raised:
        launch("    总和 = total + 缺少  # 求和", save=save)
    place, line, caret = str(raised.value).split("\n")[:3]
    assert "données 算子.py:" in place
    assert line.strip() == "总和 = total + 缺少  # 求和"
    assert caret == line[: line.index("总")] + " " * len("1234 = total + ") + "^"
