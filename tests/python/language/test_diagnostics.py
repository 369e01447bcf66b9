"""Errors, printing and assertions."""

from __future__ import annotations

import math
import subprocess
import sys
import textwrap
import traceback
from pathlib import Path

import numpy as np
import pytest
from kernels import run_cell

import tilewright as tw

HEAD = """\
@tw.jit
def kernel(p, q, n):
    x = tw.global_tensor(p, [n])
    t = tw.copy_in(x, [0], [8])
"""

# A body, in which `#` marks the line at fault, and what the message must say.
MISTAKES = [
    ("tw.zeros([4, 8]) + tw.zeros([4, 16])  #", "4x8", "4x16"),
    ("tw.copy_in(x, [0], [8], pad_value=float('-inf'))  #", "-inf", "i32"),
    ("t * 0.5  #", "0.5", "i32"),
    ("tw.copy_in(x, [0], [n])  #", "constant", "ConstExpr"),
    ("tw.copy_in(x, [0], [8 / 2])  #", "4.0", "//"),
    ("tw.copy_in(x, [0, 0], [8])  #", "1 axes, got 2"),
    ("tw.copy_in(x, 0, [8])  #", "list"),
    ("tw.copy_in(p, [0], [8])  #", "global_tensor"),
    ("tw.copy_in(x, [0], [8], 'L7')  #", "'L7'", "L0A"),
    ("tw.copy_in(x, [0], [8], real_shape=[9])  #", "exceeds"),
    ("tw.copy_in(x, [0], [8], colour=1)  #", "colour"),
    ("tw.copy_out(t.to(tw.float32), x, [0])  #", "i32", "f32", "cast"),
    ("t.to(complex)  #", "complex"),
    ("t + 2**70  #", "64 bits"),
    ("t + 'one'  #", "'one'"),
    ("t[0]  #", "copy(tile"),
    ("t[:, None]  #", "expand_dims"),
    ("t.sum(axis=0)  #", "'axis'", "(*dims, keep_dims=False)"),
    ("tw.copy_out(t, x)  #", "(src, dst, offsets, *, real_shape=None)"),
    ("tw.sum(t, 0)  #", "x.sum(axis)"),
    ("t.astype(np.float16)  #", "x.to(dtype)"),
    ("t.to('float16')  #", "tilewright.float16"),
    ("t.maximum(0)  #", "not a method"),
    ("tw.copyin(x, [0], [8])  #", "did you mean `copy_in`"),
    ("round(t)  #", "Rint"),
    ("np.exp(t)  #", "NumPy cannot"),
    ("t * np.ones(8)  #", "as an argument"),
    ("x * 2  #", "lies in global memory"),
    ("tw.exp(x)  #", "read a tile"),
    ("x.stride(0)  #", "only `dtype`"),
    ("tw.copy_in(x, [0], x.shape)  #", "tensor's sizes"),
    ("t.sum(3)  #", "axis"),
    ("t.reshape(3, 3)  #", "3x3"),
    ("t.reshape(2, 4) @ t.reshape(2, 4)  #", "matmul"),
    ("tw.copy(t.reshape(2, 4), distrib=tw.DistribMode.SplitByM)  #", "cv_ratio=2"),
    ("if t > 0:  #\n    pass", "where"),
    ("missing + 1  #", "'missing' is not defined"),
    ("for i in range(n):\n    total += 1  #", "'total' has no value yet"),
    ("u = set()\nfor i in range(n):  #\n    u.add(1)", "set in place"),
    ("u = np.zeros(1)\nif n:  #\n    u += 1", "ndarray in place"),
    ("'total' in globals()  #", "`globals`"),
    ("math.sqrt(n)  #", "`sqrt`"),
    ("x[0]  #", "copy_in"),
    ("x[0] = 1  #", "copy_out"),
    ("1 // 0  #", "ZeroDivisionError"),
    ("a, b = t.shape  #", "2 values"),
    ("return t  #", "returns nothing"),
    ("for i in range(n):\n    u = t\nu + 1  #", "'u'", "before the loop"),
    ("if n > 1:\n    u = t\nu + 1  #", "'u'", "one arm"),
    ("for i in range(n):\n    t = tw.concat(t, t)  #", "8 tile", "16 tile"),
    ("u = [t]\nfor i in range(n):  #\n    u.append(t)", "length of a list"),
    ("for i in range(2):\n    [t, t][i]  #", "static_range"),
    ("if n > 1:\n    p = q\np + 1  #", "two arrays"),
    ("while True:  #\n    t += 1", "never ends"),
    ("for i in range(0, n, 0):  #\n    pass", "step"),
    (
        "a, b = tw.zeros_acc([8, 8]), tw.zeros_acc([8, 8])\ntw.matmul_acc(a if n else b, a, a)  #",
        "each arm",
    ),
    ("tw.static_assert(t.size == 4, 'four lanes')  #", "four lanes"),
    ("tw.static_assert(n > 0)  #", "device_assert"),
    ("tw.inline('pipe_barrier(PIPE_ALL);')  #", "inline is not supported"),
    ("tw.inline_vf('', [8], tw.int32)  #", "inline_vf is not supported"),
    ("tw.to_asc(t)  #", "to_asc is not supported"),
    ("tw.from_asc(t)  #", "from_asc is not supported"),
    ("try:  #\n    pass\nfinally:\n    pass", "`try`"),
    ("import math  #", "`import`"),
    ("(u := t)  #", ":="),
    ("kernel(p, q, n)  #", "call itself"),
]


def failure(kernel, *arguments, kind=tw.CompileError, **options):
    with pytest.raises(kind) as caught:
        kernel[1](*arguments, **options)
    return caught.value


@pytest.mark.parametrize("mistake", MISTAKES, ids=lambda mistake: mistake[1])
def test_a_mistake_is_shown_at_its_line(mistake):
    body, *causes = mistake
    source = HEAD + textwrap.indent(body, "    ") + "\n"
    array = np.zeros(8, np.int32)
    error = failure(
        run_cell(source, "<cell>", math=math, np=np, total=0)["kernel"], array, array, 8
    )
    for cause in causes:
        assert cause in error.message
    if "call itself" not in causes:
        number, line = next(row for row in enumerate(source.split("\n"), 1) if row[1].endswith("#"))
        assert (error.location.file, error.location.line) == ("<cell>", number)
        assert f"\n{line}\n{' ' * (error.location.column - 1)}^" in str(error)


def test_an_operation_on_an_array_of_the_host_asks_for_a_kernel():
    for operation in (tw.exp, tw.softmax):
        with pytest.raises(tw.UsageError, match="inside a kernel"):
            operation(np.ones(8, np.float32))


def plain_helper(tile):
    return tile + tw.zeros([3])


@tw.jit
def helper(tile):
    return 1 + plain_helper(tile)


def test_an_error_gives_the_calls_and_none_of_our_frames():
    @tw.jit
    def kernel(x: tw.Tensor):
        helper(tw.copy_in(x, [0], [8]))

    error = failure(kernel, np.zeros(8, np.int32), kind=tw.CodegenError)
    lines = str(error).split("\n")
    assert lines[0].startswith(f"{__file__}:{plain_helper.__code__.co_firstlineno + 1}: error: ")
    assert [line for line in lines if not line.startswith(__file__)] == [
        "    return tile + tw.zeros([3])",
        "    return 1 + plain_helper(tile)",
        "               ^",
        "        helper(tw.copy_in(x, [0], [8]))",
        "        ^",
    ]
    assert error.__context__ is None
    files = {Path(frame.filename).name for frame in traceback.extract_tb(error.__traceback__)}
    assert files == {Path(__file__).name}


def test_a_function_without_source_is_refused():
    names = {"tw": tw}
    exec("@tw.jit\ndef kernel(x):\n    pass", names)  # No variable holds the text.
    assert "cannot read the source of 'kernel'" in str(failure(names["kernel"], 1))


def test_a_kernel_may_come_from_a_text_that_is_being_run():
    def time_magic(stale, cell):
        """As IPython's %%time, which gives all cells one name and registers no source."""
        names = {"tw": tw}
        exec(compile(cell, "<timed exec>", "exec"), names)
        return names["kernel"]

    cells = [
        f"@tw.jit\ndef kernel(x: tw.Tensor):\n    tw.copy_out({value}, x, [0])\n"
        for value in ("5 + 2", "5 - 2", "seven")
    ]
    adds, subtracts, wrong = (time_magic(cells[0], cell) for cell in cells)
    x = np.zeros(1, np.int32)
    for kernel, expected in ((adds, 7), (subtracts, 3)):
        kernel[1](x)
        assert x.item() == expected
    assert "tw.copy_out(seven, x, [0])\n                ^" in str(failure(wrong, x))


@pytest.mark.foreign
def test_a_kernel_may_come_from_the_command_line():
    program = """
import numpy, tilewright as tw
@tw.jit
def kernel(x: tw.Tensor):
    def twice(n: int) -> int:
        return 2 * n
    tw.copy_out(twice(21), x, [0])
kernel[1](x := numpy.zeros(1, "i4"))
print(x)
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[42]\n"


@pytest.mark.parametrize(
    "call", [tw.block_idx, lambda: tw.exp(np.ones(3)), lambda: tw.copy_in(np.ones(3), [0], [3])]
)
def test_an_operation_outside_a_kernel_shows_no_frame_of_ours(call):
    with pytest.raises(tw.Error) as caught:
        call()
    assert {frame.filename for frame in traceback.extract_tb(caught.tb)} == {__file__}


def test_operations_are_refused_outside_a_kernel():
    x = np.zeros(8)
    for call in (
        lambda: tw.zeros([8]),
        lambda: tw.global_tensor(x, [8]),
        lambda: tw.copy_in(x, [0]),
    ):
        with pytest.raises(tw.Error, match="inside a kernel") as caught:
            call()
        assert caught.value.location.file == __file__
    with pytest.raises(tw.Error, match=r"launch it as helper\[blocks\]") as caught:
        helper(1)
    assert caught.value.location.file == __file__
    assert len(caught.traceback) == 1


def test_a_value_cannot_leave_its_kernel():
    kept = []

    @tw.jit
    def keeps(n):
        kept.append(n)

    @tw.jit
    def uses(n):
        n + kept[0]

    keeps[1](1)
    assert "another kernel" in failure(uses, 1).message


def test_annotations_may_be_strings():
    from tilewright import ConstExpr, Tensor
    from tilewright import ConstExpr as Known

    @tw.jit
    def kernel(x: Tensor, a: ConstExpr[int], b: tw.ConstExpr[int | None]):
        tw.copy_out(tw.full([a + b], Known(5)), x, [0])

    x = np.zeros(4, np.int32)
    kernel[1](x, 1, 2)
    assert x.tolist() == [5, 5, 5, 0]


@tw.jit
def checks(x: tw.Tensor, limit):
    t = tw.copy_in(x, [0], [4])
    total = 0
    for i in range(2):
        total += i
        tw.static_print("recording", t.shape)
    print("limit", limit, f"total={total}", sep=", ")
    assert t < limit, "a lane is too large"


def test_printing_and_assertions_need_debug(target, capsys):
    x = np.arange(4, dtype=np.int32)
    checks[1](x, 2, always_compile=True)
    assert capsys.readouterr().out == "recording (4,)\n"
    checks[1](x, 4, debug=True)
    assert "limit, 4, total=1\n" in capsys.readouterr().out
    error = failure(checks, x, 3, kind=tw.KernelError, debug=True)
    assert "a lane is too large" in str(error)
    assert 'assert t < limit, "a lane' in str(error)


def test_a_failed_assertion_is_told_once_and_after_what_was_printed(target, capfd):
    @tw.jit(debug=True)
    def kernel(n):
        if tw.block_idx() == 0:
            print("before")
        assert n > 5, "too few"

    with pytest.raises(tw.KernelError) as caught:
        kernel[8](1)
    assert (caught.value.message.count("failed"), caught.value.message.count("too few")) == (1, 1)
    assert capfd.readouterr() == ("before\n", "")


def test_an_assertion_compares_shapes_and_shows_no_object_of_ours():
    @tw.jit(debug=True)
    def kernel(x: tw.Tensor, y: tw.Tensor):
        assert x.shape == y.shape, f"{x.rank} axes, {x.shape[0]} rows"

    x = np.zeros((2, 3), np.int32)
    kernel[1](x, x)
    assert failure(kernel, x, x.T, kind=tw.KernelError).message.endswith(
        "2 axes, {x.shape[0]} rows"
    )


def test_a_tensor_larger_than_its_array_is_refused(target):
    @tw.jit
    def kernel(p, n):
        tw.copy_out(tw.zeros([8]), tw.global_tensor(p + 1, [n]), [0])

    error = failure(kernel, np.ones(8, np.int32), 8, kind=tw.Error)
    assert "tw.global_tensor(p + 1, [n])" in str(error)


@pytest.mark.parametrize("multiplies", [False, True])
def test_it_is_refused_even_if_nothing_uses_it(target, multiplies):
    @tw.jit
    def kernel(p, n, out: tw.Tensor, multiplies: tw.ConstExpr):
        tw.global_tensor(p, [n])
        t = tw.copy_in(out, [0, 0], [16, 16])
        tw.copy_out(t @ t if multiplies else t * 16, out, [0, 0])

    p, out = np.ones(8, np.int32), np.ones((16, 16), np.float32)
    kernel[1](p, 8, out, multiplies)
    assert (out == 16).all()
    assert "its array of 8" in str(failure(kernel, p, 9, out, multiplies, kind=tw.KernelError))


def test_stages_and_findings_use_the_names_of_the_source():
    @tw.jit
    def kernel(größe, source: tw.Tensor, target: tw.Tensor, lanes: tw.ConstExpr):
        total = tw.zeros([lanes], tw.float32)
        for i in range(größe):
            start = i * lanes
            piece = tw.copy_in(source, [start], [lanes])
            total = total + piece
        tw.copy_out(total, target, [0])

    x = np.ones(64, np.float32)
    for stage, sign in (("tile", "%"), ("pto", "%"), ("pto-cpp", " ")):
        text = kernel.emit(stage, 2, x, x, 32)
        assert all(sign + name in text for name in ("source", "target", "start", "piece", "total"))
    tw.set_platform("Model")
    assert "%piece takes" in str(failure(kernel, 2, x, x.copy(), 40000, kind=tw.KernelError))


def test_findings_point_at_python_lines(monkeypatch):
    @tw.jit
    def kernel(x: tw.Tensor):
        tw.copy_out(tw.full([8], tw.block_idx()), x, [0])

    monkeypatch.setenv("TILEWRIGHT_DEVICE", "model")
    with pytest.raises(tw.KernelError) as caught:
        kernel[2](np.zeros(8, np.int32))
    (finding,) = caught.value.findings
    assert finding.kind == "race"
    line = kernel.fn.__code__.co_firstlineno + 2
    assert {(place.file, place.line) for place in finding.locations} == {(__file__, line)}
    assert "%x (bytes" in finding.message
    assert "sync_all" in finding.fix
    assert "PIPE" not in finding.fix
