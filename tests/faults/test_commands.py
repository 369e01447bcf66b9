"""Known faults that show through the `tilewright` command, mostly in hand-written PTO."""

import json
import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from folders import BUILD, PROJECT

HEAD = """!t = !pto.tile_buf<vec, 1x128xf32>
!view = !pto.tensor_view<?x?xf32>
!row = !pto.partition_tensor_view<1x128xf32>
func.func @k(%x: !pto.ptr<f32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c128 = arith.constant 128 : index
  %five = arith.constant 5.0 : f32
  %view = pto.make_tensor_view %x, shape = [%c1, %c128], strides = [%c128, %c1] : !view
  %row = pto.partition_view %view, offsets = [%c0, %c0], sizes = [%c1, %c128] : !view -> !row
"""


def tile(name, address):
    return (
        f"%{name}_at = arith.constant {address} : i64\n"
        f"%{name} = pto.alloc_tile addr = %{name}_at : !t"
    )


def flag(source, target, verbs=("set", "wait"), number=0):
    return "\n".join(
        f"pto.{verb}_flag[<PIPE_{source}>, <PIPE_{target}>, <EVENT_ID{number}>]" for verb in verbs
    )


def kernel(*lines):
    return HEAD + "\n".join(lines) + "\nreturn\n}\n"


def line_of(text, words):
    return text[: text.index(words)].count("\n") + 1


@dataclass
class Command:
    folder: Path

    def __call__(self, verb, text, *words, **variables):
        file = self.folder / ("kernel.pto" if "pto." in text else "kernel.mlir")
        file.write_text(text)
        return subprocess.run(
            [BUILD / "bin/tilewright", verb, file.name, *map(str, words)],
            cwd=self.folder,
            env=os.environ | variables,
            capture_output=True,
            text=True,
        )

    def result(self, text, *words):
        """The first argument after a clean run."""
        done = self("run", text, *words, "--strict", "--save", "0=out.npy")
        assert done.returncode == 0, done.stderr
        return np.load(self.folder / "out.npy")

    def fault(self, text, *words):
        """The first finding: its kind, its lines, and all that the command says of it."""
        done = self("run", text, *words, "--report", "report.json")
        assert done.returncode == 1, done.stderr
        finding = json.loads((self.folder / "report.json").read_text())["findings"][0]
        assert {place["file"] for place in finding["locations"]} == {"kernel.pto"}
        return finding["kind"], {place["line"] for place in finding["locations"]}, done.stderr


@pytest.fixture
def tilewright(tmp_path):
    return Command(tmp_path)


def test_scalar_stores_of_four_cores_name_their_cache_line(tilewright):
    text = """func.func @k(%out: !pto.ptr<i32>) {
      %block = pto.get_block_idx
      %core = arith.index_cast %block : i64 to index
      %value = arith.trunci %block : i64 to i32
      pto.store_scalar %value, %out[%core] : !pto.ptr<i32>, i32
      return
    }"""
    kind, lines, said = tilewright.fault(text, "zeros:4:i32", "--blocks", 4)
    assert (kind, lines) == ("race", {line_of(text, "store_scalar")})
    assert "64-byte cache line" in said


@pytest.mark.parametrize("soc", ["Ascend910B1", "Ascend950PR_9599"])
def test_three_valid_lanes_stay_three_through_a_chain(tilewright, soc):
    text = """!halves = !pto.tile_buf<vec, 1x16xf16, valid=1x3>
    !floats = !pto.tile_buf<vec, 1x16xf32, valid=1x3>
    !sum = !pto.tile_buf<vec, 1x8xf32, valid=1x1>
    !work = !pto.tile_buf<vec, 1x64xf32>
    !in = !pto.partition_tensor_view<3xf16>
    !out = !pto.partition_tensor_view<1xf32>
    func.func @k(%y: !pto.ptr<f32>, %x: !pto.ptr<f16>) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c3 = arith.constant 3 : index
      %xs = pto.make_tensor_view %x, shape = [%c3], strides = [%c1] : !pto.tensor_view<?xf16>
      %ys = pto.make_tensor_view %y, shape = [%c1], strides = [%c1] : !pto.tensor_view<?xf32>
      %in = pto.partition_view %xs, offsets = [%c0], sizes = [%c3] : !pto.tensor_view<?xf16> -> !in
      %to = pto.partition_view %ys, offsets = [%c0], sizes = [%c1] : !pto.tensor_view<?xf32> -> !out
      %halves = pto.alloc_tile : !halves
      %floats = pto.alloc_tile : !floats
      %powers = pto.alloc_tile : !floats
      %work = pto.alloc_tile : !work
      %sum = pto.alloc_tile : !sum
      pto.tload ins(%in : !in) outs(%halves : !halves)
      pto.tcvt ins(%halves : !halves) outs(%floats : !floats)
      pto.texp ins(%floats : !floats) outs(%powers : !floats)
      pto.trowsum ins(%powers, %work : !floats, !work) outs(%sum : !sum)
      pto.tstore ins(%sum : !sum) outs(%to : !out)
      return
    }"""
    words = ["zeros:1:f32", "zeros:3:f16", "--insert-sync", "--soc", soc]
    assert tilewright.result(text, *words).tolist() == [3]


def load_then_add(verbs, number=0):
    return kernel(
        tile("t", 256),
        "pto.tload ins(%row : !row) outs(%t : !t)",
        flag("MTE2", "V", verbs, number),
        "pto.tadds ins(%t, %five : !t, f32) outs(%t : !t)",
        flag("V", "MTE3"),
        "pto.tstore ins(%t : !t) outs(%row : !row)",
    )


def test_a_deleted_wait_is_the_same_race_in_every_run(tilewright):
    assert (tilewright.result(load_then_add(["set", "wait"]), "zeros:128:f32") == 5).all()
    text = load_then_add(["set"])
    first, *others = (tilewright.fault(text, "zeros:128:f32") for _ in range(3))
    assert others == [first] * 2
    kind, lines, said = first
    assert kind == "race"
    assert {line_of(text, "pto.tload"), line_of(text, "pto.tadds")} <= lines
    assert all(words in said for words in ["PIPE_MTE2", "PIPE_V", "bytes 256 to 767"]), said


def test_a_wait_that_nothing_sets_is_a_deadlock(tilewright):
    text = load_then_add(["wait"], number=3)
    kind, lines, said = tilewright.fault(text, "zeros:128:f32")
    assert kind == "deadlock"
    assert line_of(text, "pto.wait_flag") in lines
    assert all(words in said for words in ["block 0", "PIPE_MTE2", "PIPE_V", "EVENT_ID3"]), said


@pytest.mark.parametrize(
    ("address", "expected", "cause"),
    [(196352, "capacity", "256 bytes past the end"), (20, "alignment", "not 32-byte aligned")],
)
def test_an_illegal_address_neither_runs_nor_is_printed(tilewright, address, expected, cause):
    text = kernel(tile("t", address), "pto.texpands ins(%five : f32) outs(%t : !t)")
    line = line_of(text, "alloc_tile")
    kind, lines, said = tilewright.fault(text, "zeros:128:f32")
    assert (kind, lines) == (expected, {line})
    assert cause in said
    for stage in ["pto-cpp", "ascendc"]:
        done = tilewright("compile", text, "--emit", stage)
        assert (done.returncode, done.stdout) == (1, "")
        assert f"kernel.pto:{line}:" in done.stderr
        assert cause in done.stderr


def test_two_tiles_at_one_address_are_the_same_bytes(tilewright):
    text = kernel(
        tile("a", 1024),
        tile("b", 1024),
        "pto.texpands ins(%five : f32) outs(%a : !t)",
        flag("V", "MTE3"),
        "pto.tstore ins(%b : !t) outs(%row : !row)",
    )
    assert (tilewright.result(text, "zeros:128:f32") == 5).all()


def test_a_tile_that_was_never_written_is_named(tilewright):
    text = kernel(tile("forgotten", 0), "pto.tstore ins(%forgotten : !t) outs(%row : !row)")
    kind, lines, said = tilewright.fault(text, "zeros:128:f32")
    assert kind == "uninitialised"
    assert line_of(text, "pto.tstore") in lines
    assert re.search(r"(error|note): .*%forgotten", said), said


def test_a_large_matmul_is_neither_a_deadlock_nor_over_the_limit(tilewright):
    a, b = np.random.default_rng(0).integers(-3, 4, (2, 512, 512)).astype("f2")
    np.save(tilewright.folder / "a.npy", a)
    np.save(tilewright.folder / "b.npy", b)
    text = (PROJECT / "examples/pto/matmul.pto").read_text()
    words = ["a.npy", "b.npy", "zeros:512x512:f32", 512, 512, 512, "--strict", "--save", "2=c.npy"]
    done = tilewright("run", text, *words)
    assert done.returncode == 0, done.stderr
    assert (np.load(tilewright.folder / "c.npy") == a.astype("f8") @ b.astype("f8").T).all()


SUM_OF_HALVES = """func.func @k(%out: !tile.tensor<1xf16>, %a: f16, %b: f16) {
  %c0 = tile.constant 0 : i64
  %sum = tile.add %a, %b : f16
  %lane = tile.splat %sum : !tile<1xf16>
  tile.store %out[%c0], %lane : !tile.tensor<1xf16>, !tile<1xf16>
  return
}"""


@pytest.mark.parametrize("stage", ["pto-cpp", "ascendc"])
def test_scalar_halves_are_added_as_floats(tilewright, stage):
    assert tilewright.result(SUM_OF_HALVES, "zeros:1:f16", 1.5, 2.25).tolist() == [3.75]
    code = tilewright("compile", SUM_OF_HALVES, "--emit", stage).stdout
    assert re.search(r"half\(float\(\w+\) \+ float\(\w+\)\)", code), code


def test_another_build_of_tilewright_compiles_anew(tilewright):
    def log(**variables):
        words = ["zeros:1:f16", 1, 2, "--device", "cpu"]
        variables |= {"TILEWRIGHT_LOG": "1", "TILEWRIGHT_CACHE_DIR": tilewright.folder / "cache"}
        return tilewright("run", SUM_OF_HALVES, *words, **variables).stderr

    assert "k: compiled" in log()
    assert "k: loaded from the disk cache" in log()
    library = bytearray((BUILD / "lib/libtilewright.so").read_bytes())
    # The linker's note, of type 3, holds the build's identity.
    note = b"\3\0\0\0GNU\0"
    library[library.index(note) + len(note)] ^= 1
    other = tilewright.folder / "libtilewright.so"
    other.write_bytes(library)
    said = log(LD_LIBRARY_PATH=tilewright.folder)
    other.unlink()
    assert "k: compiled" in said


@pytest.mark.parametrize(("number", "is_reserved"), [(5, False), (6, True), (7, True)])
@pytest.mark.parametrize("is_computed", [False, True])
def test_a_flag_that_ascend_c_reserves_gets_a_warning(tilewright, number, is_reserved, is_computed):
    text = load_then_add(["set", "wait"], number)
    if is_computed:
        text = re.sub(rf"_flag(.*)<EVENT_ID{number}>", r"_flag_dyn\1%id", text)
        lines = [
            "%block = pto.get_block_idx",
            "%core = arith.index_cast %block : i64 to index",
            f"%count = arith.constant {number + 1} : index",
            "%id = arith.remui %core, %count : index",
        ]
        text = text.replace("pto.tload", "\n".join([*lines, "pto.tload"]))
    done = tilewright("compile", text, "--emit", "ascendc")
    assert done.returncode == 0, done.stderr
    warning = f"kernel.pto:{line_of(text, 'pto.set_flag')}:1: warning: set_flag: Ascend C reserves"
    assert done.stderr.count(warning) == done.stderr.count("warning") == is_reserved
    assert tilewright("compile", text, "--emit", "pto-cpp").stderr == ""
