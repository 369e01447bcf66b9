"""Every .npy file that NumPy writes for our types gives the same elements."""

import itertools
from pathlib import Path

import numpy as np
import pytest

TYPES = {"?": "i1", "f2": "f16", "f4": "f32", "f8": "f64"}
TYPES |= {
    f"{kind}{n}": f"{name}{8 * n}" for kind, name in ("ii", ("u", "ui")) for n in (1, 2, 4, 8)
}
SHAPES = [(), (0,), (3, 0), (5,), (3, 4), (2, 3, 1, 4, 2)]


@pytest.mark.parametrize("code", TYPES)
def test_it_comes_back_in_the_usual_form(tilewright, code):
    arrays, parameters, words = [], [], []
    for i, (shape, order, ends, version) in enumerate(
        itertools.product(SHAPES, "CF", "<>", (1, 2, 3))
    ):
        array = np.random.default_rng(i).integers(0, 2 if code == "?" else 100, shape).astype(code)
        with Path(f"{i}.npy").open("wb") as file:
            np.lib.format.write_array(file, np.array(array, ends + code, order=order), (version, 0))
        arrays.append(np.atleast_1d(array))
        parameters.append(f"%x{i}: !tile.tensor<{'?x' * arrays[i].ndim}{TYPES[code]}>")
        words += [f"{i}.npy", f"--save={i}=out{i}.npy"]
    Path("k.mlir").write_text(f"func.func @k({', '.join(parameters)}) {{ return }}")
    tilewright("run", "k.mlir", "--device=cpu", *words)
    for i, array in enumerate(arrays):
        np.testing.assert_array_equal(np.load(f"out{i}.npy"), array, strict=True)


@pytest.mark.parametrize("device", ["cpu", "model"])
def test_kernels_compute_on_odd_arrays(tilewright, device):
    Path("k.mlir").write_text("""
func.func @k(%x: !tile.tensor<?x?xf32>, %one: !tile.tensor<?xf32>, %empty: !tile.tensor<?x?xf32>,
             %factor: f32, %y: !tile.tensor<?x?xf32>) {
  %c0 = tile.constant 0 : i64
  %pad = tile.constant 7.0 : f32
  %a = tile.load %x[%c0, %c0] pad %pad : !tile.tensor<?x?xf32> -> !tile<2x8xf32>
  %b = tile.load %empty[%c0, %c0] pad %factor : !tile.tensor<?x?xf32> -> !tile<2x8xf32>
  %c = tile.mul %a, %b : !tile<2x8xf32>
  tile.store %y[%c0, %c0], %c : !tile.tensor<?x?xf32>, !tile<2x8xf32>
  %d = tile.load %one[%c0] pad %pad : !tile.tensor<?xf32> -> !tile<8xf32>
  %e = tile.mul %d, %d : !tile<8xf32>
  tile.store %one[%c0], %e : !tile.tensor<?xf32>, !tile<8xf32>
  return
}""")
    x = np.arange(10).reshape(2, 5).astype(">f4", order="F")
    files = {"x.npy": x, "one.npy": np.float32(3), "empty.npy": np.ones((0, 4), "f4")}
    for name, array in (files | {"factor.npy": np.array(-2.5, ">f8")}).items():
        np.save(name, array)
    words = [*files, "factor.npy", "zeros:2x5:f32", "--save=1=squared.npy", "--save=4=y.npy"]
    tilewright("run", "k.mlir", *words, "--device", device)
    np.testing.assert_array_equal(np.load("y.npy"), x * -2.5)
    assert np.load("squared.npy").item() == 9
