"""The package as a user gets it, each time in a fresh environment outside the checkout."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from folders import PROJECT

UV = Path(sys.executable).with_name("uv")

long = pytest.mark.skipif(
    not os.environ.get("TILEWRIGHT_TEST_LONG"), reason="set TILEWRIGHT_TEST_LONG"
)

VECTOR_ADD = """
import sys
import numpy as np
import tilewright as tw

@tw.jit
def add(x: tw.Tensor, y: tw.Tensor, out: tw.Tensor):
    at = [tw.block_idx() * 128]
    tw.copy_out(tw.copy_in(x, at, [128]) + tw.copy_in(y, at, [128]), out, at)

assert tw.__file__.startswith(sys.prefix)
x, y = np.random.default_rng(0).random((2, 2000), np.float32)
for device in ("CPU", "Model"):
    tw.set_platform(device)
    out = np.zeros_like(x)
    add[16](x, y, out)
    assert (out == x + y).all()
try:
    tw.set_platform("NPU")
except tw.UsageError as error:
    print(error.message)
maps = open("/proc/self/maps").read()
assert "libLLVM" not in maps and "libMLIR" not in maps
"""


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def check_installed(folder):
    """Nothing of the checkout or the toolchain is on any path."""
    tools = folder / "env" / "bin"
    bare = {"cwd": folder, "env": {"PATH": f"{tools}:/usr/bin:/bin", "HOME": str(folder)}}
    (folder / "add.py").write_text(VECTOR_ADD)
    assert "npu" in run("python", "add.py", **bare)
    assert "Ascend910B1" in run("tilewright", "devices", **bare)

    sdk = Path(
        run("python", "-c", "import tilewright; print(tilewright.sdk_path())", **bare).strip()
    )
    assert (sdk.parent / "py.typed").is_file()
    flags = [f"-I{sdk}/include", f"-L{sdk}/lib", "-ltilewright", f"-Wl,-rpath,{sdk}/lib"]
    hello = "#include <tilewright/device.h>\nint main() { return tw::Device{}.cores() < 1; }"
    run("g++", "-std=c++20", "-xc++", "-", *flags, input=hello, **bare)
    run("./a.out", **bare)


@long
def test_the_wheel(tmp_path):
    wheel = Path(run(PROJECT / "scripts" / "package.sh", "wheel", tmp_path).strip())
    assert "manylinux" in wheel.name
    assert wheel.stat().st_size <= 60e6
    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "env")
    python = ["--python", tmp_path / "env" / "bin" / "python"]
    run(UV, "pip", "install", *python, wheel)
    installed = run(UV, "pip", "freeze", *python).splitlines()
    assert [line.split()[0].split("=")[0] for line in installed] == ["numpy", "tilewright"]
    check_installed(tmp_path)


@long
def test_pip_builds_from_git(tmp_path):
    # A repository of the files as they are now, committed or not.
    repository = tmp_path / "repository"
    for name in run("git", "ls-files", "-coz", "--exclude-standard", cwd=PROJECT).split("\0"):
        if (PROJECT / name).is_file():
            (repository / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(PROJECT / name, repository / name)
    git = ["git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@localhost"]
    for step in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Snapshot"]):
        run(*git, *step)

    run(sys.executable, "-m", "venv", tmp_path / "env")
    jobs = {"CMAKE_BUILD_PARALLEL_LEVEL": run(PROJECT / "scripts" / "jobs.sh").strip()}
    pip = [tmp_path / "env" / "bin" / "pip", "install", "--no-cache-dir"]
    run(*pip, f"git+{repository.as_uri()}", cwd=tmp_path, env=jobs | os.environ)
    check_installed(tmp_path)


def test_a_build_by_pip_says_that_mlir_is_missing(tmp_path):
    command = ["cmake", "-S", PROJECT, "-B", tmp_path, "-DSKBUILD=2"]
    variables = os.environ | {"MLIR_ROOT": str(tmp_path)}
    done = subprocess.run(command, capture_output=True, text=True, env=variables)
    assert done.returncode != 0
    assert "Building Tilewright needs MLIR 22" in " ".join(done.stderr.split())
