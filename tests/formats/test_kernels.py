"""Stored tile IR, PTO and kernel files still compute what they did."""

import math
import re

import numpy as np
import pytest
from stored import SAMPLES, sample_id, samples, tilewright

each_device = pytest.mark.parametrize("device", ["cpu", "model"])


class Launcher:
    def __init__(self, file, kernel, device, folder):
        self.start = ["run", file, "--kernel", kernel, "--device", device]
        self.start += ["--strict"] if device == "model" else []
        self.is_pto = file.suffix == ".pto" or (file.name, kernel) == ("kernels.twk", "rows")
        self.folder = folder

    def __call__(self, blocks, *arguments):
        """Gives the last array afterwards."""
        words = []
        for argument in arguments:
            if isinstance(argument, np.ndarray):
                last = len(words)
                np.save(self.folder / f"{last}.npy", argument)
                words.append(f"{last}.npy")
                words += [*argument.shape, argument.shape[1]] if self.is_pto else []
            else:
                words.append(argument)
        flags = ["--blocks", blocks, "--save", f"{last}=out.npy"]
        self.printed = tilewright(*self.start, *words, *flags, folder=self.folder).stdout
        return np.load(self.folder / "out.npy")


def random(*shape, dtype=np.float32):
    return np.random.default_rng(0).uniform(-1, 1, shape).astype(dtype)


def softmax(x):
    powers = np.exp(x.astype(np.float64))
    return powers / powers.sum(-1, keepdims=True)


def floats(launch):
    given = random(30)
    x, y = np.append(given.astype(np.float64), [2, 2]).reshape(2, 16)
    size = abs(x)
    expected = [x + y, x - y, x * y, x / y, np.maximum(x, y), np.minimum(x, y), -x, size]
    expected += [np.maximum(x, 0), np.floor(x), np.ceil(x), np.exp(x), np.log(size), size**0.5]
    expected += [size**-0.5, np.tanh(x), [math.erf(lane) for lane in x], np.sin(x), np.cos(x)]
    expected += [np.where(x < y, x, y * 2), np.floor(x * 8)]
    np.testing.assert_allclose(launch(1, given, random(len(expected), 16)), expected, rtol=1e-6)


def integers(launch):
    given = np.random.default_rng(0).permutation(np.arange(1, 33, dtype=np.int32))
    x, y = given.reshape(2, 16)
    square = x.reshape(4, 4)
    expected = [x % y, x & y, x | y, x ^ y, x << 3, x >> 1, ~x, x.astype("f4").view("i4")]
    expected += [square.T.ravel(), given[8:24], x[::-1], square.sum(1).repeat(4), [x.argmax()] * 16]
    expected += [-np.sort(-x), np.argsort(-x), given[::2], [*x[:5], *[-1] * 11], given[8:24]]
    out = np.zeros((len(expected), 16), np.int32)
    np.testing.assert_array_equal(launch(1, given, out), expected)


def control(launch):
    assert launch(3, np.zeros(5, np.int32), 40).tolist() == [3, 3, 3 + 5, 8, 7]
    assert "5 halvings" in launch.printed


def rows(launch):
    x = random(5, 50)
    np.testing.assert_allclose(launch(2, x, np.zeros_like(x)), softmax(x), rtol=1e-6)


def product(launch):
    a, b = random(30, 32, dtype=np.float16), random(32, 16, dtype=np.float16)
    expected = np.exp(a.astype(np.float64) @ b.astype(np.float64))
    np.testing.assert_allclose(launch(2, a, b, random(30, 16)), expected, rtol=1e-5)


def buffered(launch):
    x = random(100)
    np.testing.assert_allclose(launch(1, x, np.zeros_like(x), 100), softmax(x), rtol=1e-6)


CHECKS = {check.__name__: check for check in (floats, integers, control, rows, product, buffered)}
KERNELS = [
    (file, file.stem) for file in samples("*.mlir") + samples("*.pto") if file.stem != "race"
]
KERNELS += [
    (file, name) for file in samples("kernels.twk") for name in ("control", "buffered", "rows")
]
KERNELS += [(file, file.name.partition("_")[0]) for file in samples("*_*.twk")]


@each_device
@pytest.mark.parametrize(("file", "kernel"), KERNELS, ids=sample_id)
def test_results(file, kernel, device, tmp_path):
    CHECKS[kernel](Launcher(file, kernel, device, tmp_path))


@pytest.mark.parametrize("file", samples("kernels.twk"), ids=sample_id)
def test_a_kernel_file_names_its_source(file, tmp_path):
    done = tilewright("run", file, "--kernel=control", "zeros:5:i32", 0, folder=tmp_path, status=1)
    assert re.match(r"kernels\.cpp:\d+.*expected a positive n", done.stderr)


@pytest.mark.parametrize("file", samples("pair.twk"), ids=sample_id)
def test_two_kernels_share_the_text_of_their_file(file, tmp_path):
    assert file.read_bytes().count(b"func.func @one") == 1
    for kernel, value in [("one", 1), ("two", 2)]:
        tilewright(
            "run", file, "--kernel", kernel, "zeros:1:f32", "--save=0=x.npy", folder=tmp_path
        )
        assert np.load(tmp_path / "x.npy").tolist() == [value]


@pytest.mark.parametrize("file", samples("synced.twk"), ids=sample_id)
def test_a_kernel_file_remembers_that_sync_is_to_be_inserted(file, tmp_path):
    """It is race.pto, compiled with --insert-sync."""
    tilewright("compile", file, "--emit=kernel", "-o", "again.twk", folder=tmp_path)
    for each in (file, "again.twk"):
        tilewright("run", each, "rand:64:f32", 64, "--strict", folder=tmp_path)
        assert "proved" in tilewright("check", each, folder=tmp_path).stdout
        assert "set_flag" in tilewright("compile", each, "--emit=pto-cpp", folder=tmp_path).stdout
    source = file.with_name("race.pto")
    tilewright("compile", source, "--emit=kernel", "-o", "plain.twk", folder=tmp_path)
    tilewright("run", "plain.twk", "rand:64:f32", 64, folder=tmp_path, status=1)


@pytest.mark.parametrize(
    ("name", "now", "later", "status"),
    [
        ("rows.mlir", b"version = 1 : i64} {", b"version = 99} { tile.new_operation", 1),
        ("rows.pto", b'"a2"} {', b'"a2", tile.version = 99} { pto.new_operation', 1),
        ("kernels.twk", b"tilewright kernels 1\n", b"tilewright kernels 99\nnew line\n", 2),
    ],
)
def test_a_later_version_asks_for_an_upgrade(name, now, later, status, tmp_path):
    (tmp_path / name).write_bytes((SAMPLES / "0.1" / name).read_bytes().replace(now, later, 1))
    done = tilewright("check", name, folder=tmp_path, status=status)
    assert re.match(rf"{name}.*got version 99; upgrade Tilewright", done.stderr)


@pytest.mark.parametrize("file", samples("*"), ids=sample_id)
def test_a_sample_holds_no_absolute_path(file):
    assert not re.search(rb"""["\s\0]/\w+/""", file.read_bytes())
