"""Sources give the same results, lines and carets, however an editor has saved them."""

import subprocess
from pathlib import Path

import numpy as np
import pytest

ODD_FOLDER = "Mes données (算子)"
BOM = "\ufeff"


def commented(text):
    return text.replace("\n", "  // 把数据搬到缓冲区。\n")


def windows(text):
    return (BOM + commented(text)).rstrip().replace("\n", "\r\n").encode()


def gbk(text):
    return commented(text).replace("\n", "\r\n").encode("gbk")


WAYS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "bom": lambda text: (BOM + text).encode(),
    "no last newline": lambda text: text.rstrip().encode(),
    "windows": windows,
    "gbk": gbk,
    "latin-1": lambda text: text.replace("\n", " // déjà vu\n").encode("latin-1"),
    "tabs": lambda text: text.replace("  ", "\t").encode(),
}

TILE_IR = """\
func.func @square(%x: !tile.tensor<?xf32>, %y: !tile.tensor<?xf32>) { %c0 = tile.constant 0 : i64
  %pad = tile.constant 0.0 : f32
  %a = tile.load %x[%c0] pad %pad : !tile.tensor<?xf32> -> !tile<64xf32>
  %b = tile.mul %a, %a : !tile<64xf32>
  tile.store %y[%c0], %b : !tile.tensor<?xf32>, !tile<64xf32>
  return
}
"""

PTO = """\
func.func @square(%x: !pto.ptr<f32>, %y: !pto.ptr<f32>) attributes {pto.entry} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 64 : index
  %a = pto.alloc_tile : !tile
  %xs = pto.make_tensor_view %x, shape = [%c1, %n], strides = [%n, %c1] : !view
  %ys = pto.make_tensor_view %y, shape = [%c1, %n], strides = [%n, %c1] : !view
  %in = pto.partition_view %xs, offsets = [%c0, %c0], sizes = [%c1, %n] : !view -> !part
  %out = pto.partition_view %ys, offsets = [%c0, %c0], sizes = [%c1, %n] : !view -> !part
  pto.tload ins(%in : !part) outs(%a : !tile)
  pto.barrier <PIPE_ALL>
  pto.tmul ins(%a, %a : !tile, !tile) outs(%a : !tile)
  pto.tstore ins(%a : !tile) outs(%out : !part)
  return
}
"""
PTO = f"""\
!tile = !pto.tile_buf<vec, 1x64xf32>
!view = !pto.tensor_view<?x?xf32>
!part = !pto.partition_tensor_view<?x?xf32>
{PTO}"""

ASCEND_C = """\
#include "kernel_operator.h"
using namespace AscendC;
extern "C" __global__ __vector__ void Add(__gm__ float* x, __gm__ float* y) {
  GlobalTensor<float> in, out;
  in.SetGlobalBuffer(x), out.SetGlobalBuffer(y);
  LocalMemAllocator<Hardware::UB> memory;
  const LocalTensor<float> a = memory.Alloc<float>(64);
  DataCopy(a, in, 64);
  PipeBarrier<PIPE_ALL>();
  Mul(a, a, a, 64);
\t/* 写回 */ DataCopy(out, a, 64);
}
"""

PTO_CPP = """\
#include <pto/pto-inst.hpp>
using namespace pto;
extern "C" __global__ AICORE void square(__gm__ float* x, __gm__ float* y) {
  GlobalTensor<float, Shape<1, 1, 1, 1, 64>, Stride<64, 64, 64, 64, 1>> in(x), out(y);
  Tile<TileType::Vec, float, 1, 64> a;
  TASSIGN(a, 0);
  TLOAD(a, in);
  pipe_barrier(PIPE_ALL);
  TMUL(a, a, a);
\t/* 写回 */ TSTORE(out, a);
}
"""


def save(name, contents):
    path = Path(ODD_FOLDER, name)
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(contents)
    return path


def squares(tilewright, path, *flags, status=0):
    x = np.arange(64, dtype=np.float32)
    np.save(Path(ODD_FOLDER, "é.npy"), x)
    arrays = [f"{ODD_FOLDER}/é.npy", "zeros:64:f32", "--save", f"1={ODD_FOLDER}/a = b.npy"]
    output = tilewright("run", path, *arrays, *flags, status=status)
    np.testing.assert_array_equal(np.load(Path(ODD_FOLDER, "a = b.npy")), x * x)
    return output


def quoted(output, place):
    """The source line and the caret's, under the first message about that place."""
    assert f"{place}: error: " in output
    return output.partition(f"{place}: error: ")[2].split("\n")[1:3]


@pytest.mark.parametrize("way", WAYS)
def test_tile_ir(tilewright, way):
    path = save("k.mlir", TILE_IR.encode())
    printed = tilewright("compile", path, "--emit", "tile")
    save("k.mlir", WAYS[way](TILE_IR))
    assert tilewright("compile", path, "--emit", "tile") == printed
    squares(tilewright, path)

    save("k.mlir", WAYS[way](TILE_IR.replace("tile.constant 0 :", "tile.konstant 0 :")))
    line, caret = quoted(tilewright("check", path, status=1), f"{path}:1:77")
    assert line.startswith("func.func")
    assert line[caret.index("^") :].startswith("tile.konstant")


@pytest.mark.parametrize("way", WAYS)
def test_pto(tilewright, way):
    path = save("k.pto", PTO.encode())
    commands = [("compile", path, "--emit", "pto"), ("ptoas", path, "--enable-insert-sync")]
    printed = [tilewright(*command) for command in commands]
    save("k.pto", WAYS[way](PTO))
    assert [tilewright(*command) for command in commands] == printed
    assert tilewright("ptoas", "-", input=WAYS[way](PTO)) == tilewright(
        "ptoas", "-", input=PTO.encode()
    )

    indent = "\t" if way == "tabs" else "  "
    for output in squares(tilewright, path, status=1), tilewright("check", path, status=1):
        line, caret = quoted(output, f"{path}:16:{len(indent) + 1}")
        assert line.startswith(f"{indent}pto.tstore ins(%a : !tile) outs(%out : !part)")
        assert caret == f"{indent}^"
        assert ("把数据" in line) == (way in ("windows", "gbk"))
        assert "\r" not in output
        assert "race: tstore on PIPE_MTE3 may read %a" in output


@pytest.mark.parametrize(
    ("text", "way", "uses_clang"),
    [
        (ASCEND_C, windows, True),
        (ASCEND_C, gbk, False),
        (PTO_CPP, windows, False),
        (PTO_CPP, gbk, True),
    ],
    ids=["ascendc-windows", "ascendc-gbk", "pto-windows", "pto-gbk"],
)
def test_cpp(tilewright, monkeypatch, clang, text, way, uses_clang):
    if uses_clang:
        monkeypatch.setenv("CXX", clang)
    path = save("k.cpp", way(text))
    output = squares(tilewright, path, "--cce-auto-sync=off", status=1)
    number = text.count("\n") - 1
    line, caret = quoted(output, f"{path}:{number}:15")
    assert line == commented(text).splitlines()[number - 1]
    # Each of the two characters is two cells wide.
    assert caret == "\t" + " " * 11 + "^"


def test_cc_builds_an_entry_that_is_named_like_a_call(tilewright):
    main = """\
#include "acl/acl.h"
int main() {
  aclrtSetDevice(0);
  float *x, host[64] = {7};
  aclrtMalloc((void**)&x, sizeof host, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMemcpy(x, sizeof host, host, sizeof host, ACL_MEMCPY_HOST_TO_DEVICE);
  Add<<<1, nullptr, nullptr>>>(x, x);
  aclrtSynchronizeDevice();
  aclrtMemcpy(host, sizeof host, x, sizeof host, ACL_MEMCPY_DEVICE_TO_HOST);
  aclrtFree(x);
  return host[0];
}
"""
    synced = ASCEND_C.replace("/* 写回 */", "PipeBarrier<PIPE_ALL>();")
    save("核.h", gbk(synced))
    path = save("main.asc", windows(f'#include "核.h"\n{main}'))
    flags = save("flags", f'{BOM}-o "{ODD_FOLDER}/a b"\r\n'.encode())
    tilewright("cc", path, f"@{flags}")
    assert subprocess.run([Path(ODD_FOLDER, "a b")]).returncode == 49


def test_an_extension_may_be_in_capitals(tilewright):
    np.arange(64, dtype=np.float32).tofile("X.BIN")
    path = save("K.PTO", PTO.encode())
    assert "max 3969" in tilewright("run", path, "X.BIN", "zeros:64:f32", "--insert-sync")


def test_a_gbk_string_may_hold_the_byte_of_a_backslash(tilewright):
    assert "誠".encode("gbk").endswith(b"\\")
    path = save("k.mlir", 'func.func @k() { tile.print "誠"\n return }'.encode("gbk"))
    assert tilewright("run", path).startswith("誠")


def test_a_gbk_comment_that_would_swallow_a_line_of_cpp_is_refused(tilewright):
    save("k.h", "// 誠\r\n\r\n// 誠\r\n// x\r\n// 誠\r\nint lost;\r\n".encode("gbk"))
    path = save("k.cpp", b'#include "k.h"\n')
    for words in ("run", path), ("cc", "-c", path):
        assert "k.h:5: error: this comment ends in a GBK" in tilewright(*words, status=1)


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize(
    "words",
    [
        ("run", "k.mlir"),
        ("check", "k.pto"),
        ("compile", "--emit=pto-cpp", "k.pto"),
        ("ptoas", "k.pto"),
        ("run", "k.asc"),
        ("cc", "-c", "k.cpp"),
    ],
    ids=" ".join,
)
def test_utf_16_is_named(tilewright, words, encoding):
    Path(words[-1]).write_text("// A kernel\n", encoding=encoding)
    expected = f"{words[-1]}: error: the file is in UTF-16; save it as UTF-8\n"
    assert tilewright(*words, status=2) == expected
