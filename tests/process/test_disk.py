"""A full disk, and processes that share a cache. tests/unit/disk_cache_test.cpp has the rest."""

import os
import resource
import subprocess
from pathlib import Path

import numpy as np
import pytest
from folders import COMMAND
from terminal import PATIENCE

# `out` becomes a full file system with the same files. At the end they are copied to `left`.
ON_A_FULL_DISK = """
    cp -a out before && mount -t tmpfs -o size=64k,mode=700 tmpfs out || exit 99
    cp -a before/. out
    cat /dev/zero > out/filler 2> /dev/null
    "$@"
    status=$?
    rm out/filler && cp -a out left && exit $status
"""
PRIVATE_MOUNTS = ["unshare", "--map-root-user", "--mount"]


def run(*words, **options):
    return subprocess.run(words, capture_output=True, text=True, timeout=PATIENCE, **options)


def contents(folder):
    return {path.name: path.read_text() for path in Path(folder).rglob("*") if path.is_file()}


def on_a_full_disk(*words):
    if run(*PRIVATE_MOUNTS, "mount", "-t", "tmpfs", "tmpfs", "out").returncode != 0:
        pytest.skip("this user may not mount a file system")
    done = run(*PRIVATE_MOUNTS, "sh", "-c", ON_A_FULL_DISK, "sh", COMMAND, *words)
    return done, contents("left")


def with_short_files(*words):
    limit = (resource.RLIMIT_FSIZE, (64, 64))
    return run(COMMAND, *words, preexec_fn=lambda: resource.setrlimit(*limit)), contents("out")


@pytest.mark.parametrize(
    ("start", "cause"),
    [(on_a_full_disk, "No space left on device"), (with_short_files, "File too large")],
)
@pytest.mark.parametrize(
    "words",
    [
        "compile put.mlir --emit pto -o out/file",
        "compile put.mlir --emit kernel -o out/file",
        "run put.mlir zeros:4:f32 --save 0=out/file",
        "run put.mlir zeros:4:f32 --report out/file",
        "run put.mlir zeros:4:f32 --trace out/file",
    ],
)
def test_an_output_that_does_not_fit_keeps_the_old_file(start, cause, words):
    Path("out/file").write_text("old")
    done, files = start(*words.split())
    assert done.returncode == 2
    assert f"out/file: error: cannot write the file: {cause}" in done.stderr
    assert files == {"file": "old"}


def putting(file, value):
    """The words that run a kernel named `put`, which stores this value."""
    if file == "put.cce":
        return ["run", file, "zeros:1:f32", f"-DVALUE={value}"]
    variant = Path(f"{value}.mlir")
    if not variant.exists():
        variant.write_text(Path(file).read_text().replace("7.0", f"{value}.0"))
    return ["run", variant, "zeros:1:f32", "--device", "cpu"]


@pytest.mark.parametrize("file", ["put.mlir", "put.cce"])
def test_a_cache_on_a_full_disk_costs_only_time(monkeypatch, file):
    monkeypatch.setenv("TILEWRIGHT_CACHE_DIR", "out/cache")
    done, files = on_a_full_disk(*putting(file, 3), "--save", "0=x.npy")
    assert (done.returncode, done.stderr, files) == (0, "", {})
    assert np.load("x.npy") == [3]


@pytest.mark.parametrize("file", ["put.mlir", "put.cce"])
def test_eight_processes_race_on_a_cold_cache(monkeypatch, file):
    values = [1, 2] * 4
    racers = [
        subprocess.Popen([COMMAND, *putting(file, value), "--save", f"0=out/{index}.npy"])
        for index, value in enumerate(values)
    ]
    assert [racer.wait(PATIENCE) for racer in racers] == [0] * 8
    assert [np.load(f"out/{index}.npy").item() for index in range(8)] == values
    assert len(list(Path("cache").iterdir())) == 2

    monkeypatch.setenv("TILEWRIGHT_LOG", "1")
    for value in (1, 2):
        done = run(COMMAND, *putting(file, value), "--save", "0=x.npy")
        assert "loaded from the disk cache" in done.stderr
        assert np.load("x.npy") == [value]


def test_a_cache_that_others_can_write_is_named_once():
    Path("cache").mkdir()
    Path("cache").chmod(0o775)
    done = run(COMMAND, *putting("put.mlir", 1))
    assert done.returncode == 0
    (warning,) = done.stderr.splitlines()
    assert warning.startswith(os.environ["TILEWRIGHT_CACHE_DIR"] + ": warning:")
    assert "chmod go-w" in warning
    assert contents("cache") == {}
