"""What lies past a limit of docs/limits.md is refused under a memory cap, with a way out."""

import os
from pathlib import Path

import numpy as np
import pytest


def write(name, text):
    Path(name).write_text(text)
    return name


def hole(name, size):
    os.truncate(write(name, ""), size)
    return name


def tile_kernel(body, parameters=""):
    return write("k.mlir", f"func.func @k({parameters}) {{\n{body}return\n}}\n")


def functions(count, calls):
    """Each but the last calls the next."""
    call = "func.call @f{}() : () -> () " * calls
    lines = [
        f"func.func @f{i}() {{ {call.replace('{}', str(i + 1))} return }}\n"
        for i in range(count - 1)
    ]
    return write("k.pto", "".join(lines) + f"func.func @f{count - 1}() {{ return }}\n")


@pytest.mark.parametrize(
    "words",
    [
        ("run", "k.pto"),
        ("check", "k.mlir"),
        ("compile", "--emit=ascendc", "k.pto"),
        ("ptoas", "k.pto"),
        ("run", "k.asc"),
        ("cc", "-c", "k.cpp"),
    ],
    ids=" ".join,
)
@pytest.mark.parametrize("size", [(16 << 20) + 1, 1 << 40])
def test_a_long_source(tilewright, words, size):
    hole(words[-1], size)
    output = tilewright(*words, status=2, capped=True)
    assert output.startswith(f"{words[-1]}: error: the file is over the limit of ")
    assert " 16 MiB for " in output


def test_a_long_source_in_a_pipe(tilewright):
    text = b" " * (17 << 20)
    assert "limit of 16 MiB" in tilewright("ptoas", "-", input=text, status=2, capped=True)
    assert "limit of 16 MiB" in tilewright("ptoas", "/dev/stdin", input=text, status=2, capped=True)


def test_a_source_at_the_limit(tilewright):
    tilewright("check", write("k.pto", "func.func @k() { return }".ljust(16 << 20)))


@pytest.mark.parametrize("name", ["x.npy", "x.bin"])
def test_an_array_larger_than_memory(tilewright, name):
    kernel = tile_kernel("", "%x: !tile.tensor<?xf32>")
    output = tilewright("run", kernel, hole(name, 1 << 43), status=2, capped=True)
    assert output.startswith(f"{name}: error: the array is over half of this machine's memory; ")


def test_the_operations_of_tile_ir(tilewright):
    lines = [f"%{i} = tile.block_idx\n" for i in range(32768)]
    tilewright("run", tile_kernel("".join(lines[1:])))
    output = tilewright("run", tile_kernel("".join(lines)), status=1, capped=True)
    assert "k.mlir:32770:1: error: the kernel is over the limit of 32768 operations; " in output


def test_the_nesting_of_tile_ir(tilewright):
    def nested(depth):
        return tile_kernel("scf.if %m {\n" * depth + 'tile.print "in"\n' + "}" * depth, "%m: i1")

    assert tilewright("run", nested(64), "true").startswith("in")
    assert "k.mlir:66:1: error: loops and" in tilewright("run", nested(65), status=1, capped=True)
    assert "k.mlir:257: error: brackets" in tilewright("run", nested(10**5), status=1, capped=True)


def test_the_size_of_a_tile(tilewright):
    kernel = tile_kernel("%a = tile.iota axis 0 : !tile<1048577xi32>\n")
    output = tilewright("run", kernel, status=1, capped=True)
    assert "k.mlir:2:" in output
    assert "over the limit of 1048576 elements; loop" in output


def test_an_unused_tile_that_no_chip_can_hold(tilewright):
    tile = "%a = pto.alloc_tile : !pto.tile_buf<vec, 16777216x16777216xf32>"
    kernel = write("k.pto", f"func.func @k() {{\n{tile}\nreturn }}")
    for command in "run", "check":
        output = tilewright(command, kernel, status=1, capped=True)
        assert "k.pto:2:6: error: capacity: %a does not fit in UB" in output


@pytest.mark.parametrize(("device", "most"), [("cpu", 2**31 - 1), ("model", 65535)])
def test_the_number_of_blocks(tilewright, device, most):
    words = ["run", tile_kernel(""), "--device", device, "--blocks", most + 1]
    assert f"expected 0 to {most} blocks" in tilewright(*words, status=2, capped=True)


def test_the_functions_of_a_pto_file(tilewright):
    assert "f1023" in tilewright("ptoas", functions(1024, 1))
    output = tilewright("check", functions(20000, 1), status=1, capped=True)
    assert (
        "k.pto:1025:1: error: unsupported: the file is over the limit of 1024 functions; " in output
    )


def test_calls_that_double_at_each_level(tilewright):
    output = tilewright("run", functions(40, 2), "--insert-sync", status=1, capped=True)
    assert "k.pto:1:1: error: unsupported: 'f0' is over the limit of 1048576 operations" in output


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("k.mlir", "func.func @k() {" + " tile.barrier" * 32769, "the kernel is over the limit"),
        ("k.pto", "".join(f"func.func @f{i}() " for i in range(1025)), "limit of 1024 functions"),
        (
            "k.pto",
            "func.func @f() "
            + "call @g() " * 1024
            + "func.func private @g() "
            + "pto.trap " * 1024,
            "'f' is over the limit of 1048576 operations",
        ),
    ],
    ids=["operations", "functions", "calls"],
)
def test_a_size_is_refused_before_the_text_is_parsed(tilewright, name, text, message):
    assert message in tilewright("check", write(name, text + "no syntax"), status=1, capped=True)


def test_many_kernels_share_their_long_pto_file(tilewright):
    kernels = write("k.pto", Path(functions(200, 0)).read_text().ljust(16 << 20))
    verdicts = tilewright("check", kernels, "--soc=Ascend950PR_9599", capped=True).splitlines()
    assert [line.split()[0] for line in verdicts] == [f"f{i}" for i in range(200)]
    tilewright("compile", kernels, "--emit=kernel", "-o", "k.twk", capped=True)
    assert Path("k.twk").stat().st_size < 20 << 20
    assert "f7 on Ascend910B1: sync and plan proved" in tilewright("check", "k.twk", "--kernel=f7")


def test_a_kernel_too_long_to_optimise_gives_the_same_values(tilewright):
    tensor, tile, steps = "!tile.tensor<?xf32>", "!tile<40xf32>", 400
    body = "%pad = tile.constant 0.0 : f32\n"
    for i in range(steps):
        body += f"""%at{i} = tile.constant {40 * i} : i64
            %a{i} = tile.load %x[%at{i}] pad %pad : {tensor} -> {tile}
            %b{i} = tile.mul %a{i}, %a{i} : {tile}
            tile.store %y[%at{i}], %b{i} : {tensor}, {tile}\n"""
    kernel, size = tile_kernel(body, f"%x: {tensor}, %y: {tensor}"), 40 * steps - 3
    arrays = [f"rand:{size}:f32", f"zeros:{size}:f32", "--save=0=x.npy", "--save=1=y.npy"]
    tilewright("run", kernel, *arrays, "--device=cpu")
    np.testing.assert_array_equal(np.load("y.npy"), np.load("x.npy") ** 2)
