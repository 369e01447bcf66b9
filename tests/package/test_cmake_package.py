"""`cmake --install` as a C++ user gets it: moved elsewhere, and found by a project of their own."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from folders import BUILD, PROJECT


def run(*command, status=0):
    variables = {"PATH": os.environ["PATH"], "TILEWRIGHT_CACHE_DIR": os.devnull}
    done = subprocess.run(command, capture_output=True, text=True, env=variables)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    run("cmake", "--install", BUILD, "--prefix", folder / "first")
    yield (folder / "first").rename(folder / "moved here")
    shutil.rmtree(folder)


def configure(prefix, folder, *options):
    project = shutil.copytree(Path(__file__).with_name("user_project"), folder / "project")
    command = ["cmake", "-S", project, "-B", folder / "out", "-G", "Ninja"]
    return run(*command, f"-DCMAKE_PREFIX_PATH={prefix}", *options)


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_a_project_builds_and_runs(prefix, compiler, tmp_path):
    if not shutil.which(compiler) or (compiler == "g++" and "CONDA_PREFIX" in os.environ):
        pytest.skip(f"this toolchain has no {compiler}")
    configure(prefix, tmp_path, f"-DCMAKE_CXX_COMPILER={compiler}")
    out = tmp_path / "out"
    run("cmake", "--build", out, "-j1")
    assert run(out / "user", out / "negate.twk") == (
        "cpu: 6, -6, 0.25\nmodel: 6, -6, 0.25\ncaught tw::UsageError\n"
    )

    headers = run("ninja", "-C", out, "-t", "deps")
    assert f"{prefix}/include/tilewright/ops.h" in headers
    libraries = run("ldd", out / "user")
    assert f"{prefix}/lib/libtilewright.so" in libraries
    for foreign in (
        "/mlir/",
        "/llvm/",
        "libLLVM",
        "libMLIR",
        f"{PROJECT}/include",
        f"{BUILD}/lib/",
    ):
        assert foreign not in headers + libraries
    assert "TILEWRIGHT_ABI_1" in run("llvm-readelf", "--version-info", out / "user")


def test_the_command_finds_its_headers_and_libraries(prefix, tmp_path):
    source, program = PROJECT / "examples/add.asc", tmp_path / "add"
    run(prefix / "bin/tilewright", "cc", "-O0", "--cxx", "clang++", source, "-o", program)
    assert run(program) == "2048 of 2048 sums are right\n"
    assert f"{prefix}/lib/libtilewright_acl.so" in run("ldd", program)


def test_no_installed_text_names_the_checkout(prefix):
    texts = [*prefix.glob("include/**/*.h*"), *prefix.glob("lib/cmake/*/*")]
    assert [path for path in texts if str(PROJECT) in path.read_text()] == []


@pytest.mark.parametrize(("version", "is_found"), [("0.0.1", True), ("99", False)])
def test_it_serves_projects_of_earlier_releases(prefix, version, is_found, tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.20)\nproject(User NONE)\n"
        f"find_package(Tilewright {version} REQUIRED)\n"
    )
    command = ["cmake", "-GNinja", "-S", tmp_path, "-B", tmp_path / "out"]
    printed = run(*command, f"-DCMAKE_PREFIX_PATH={prefix}", status=0 if is_found else 1)
    assert ("requested version" in " ".join(printed.split())) != is_found
