"""-DRUN_MODE=npu, and `tilewright cc --npu` behind it."""

import os
import shutil

import pytest
from folders import BUILD, PROJECT
from stand_in import ADD, CLANG, Shell, commands_in, make_cann, words_in, write_refusing_tool

KERNELS = PROJECT / "tests/source/kernels"


@pytest.fixture
def project(tmp_path, monkeypatch):
    """Its paths have spaces, but none of the characters that CMake itself cannot take."""
    shell = Shell(tmp_path / "my project")
    shutil.copytree(KERNELS, shell.folder)
    shutil.copy(ADD, shell.folder / "add.mlir")
    root = make_cann(tmp_path / "my cann")
    # A host program makes calls that only the model's own library has.
    (root / "lib64/libacl_rt.so").unlink()
    for name in ("libacl_rt.so", "libtilewright_acl.so"):
        (root / "lib64" / name).symlink_to(BUILD / "lib/libtilewright_acl.so")
    monkeypatch.setenv("ASCEND_HOME_PATH", str(root))
    monkeypatch.delenv("TMPDIR")
    (shell.folder / "CMakeLists.txt").write_text(
        """cmake_minimum_required(VERSION 3.25)
        project(OnCard CXX)
        find_package(Tilewright REQUIRED)
        tilewright_add_kernel_file(add add.mlir)
        tilewright_add_kernel(kernels scale.cce launch.cpp)
        add_executable(demo main.cpp)
        target_link_libraries(demo PRIVATE kernels)
        add_executable(by_name EXCLUDE_FROM_ALL by_name.cc)
        target_link_libraries(by_name PRIVATE kernels)"""
    )
    (shell.folder / "launch.cpp").write_text(
        """struct Tiling { int count; };
        extern "C" __global__ __aicore__ void scale(__gm__ float*, Tiling, float, long);
        void launch(float* out, void* stream) {
          scale<<<1, nullptr, stream>>>(out, {2}, 2.5, 3);
        }"""
    )
    (shell.folder / "main.cpp").write_text(
        """#include <acl/acl.h>
        #include <stdio.h>
        void launch(float* out, void* stream);
        int main() {
          float* out;
          float host[2];
          aclrtSetDevice(0);
          aclrtMalloc((void**)&out, sizeof host, ACL_MEM_MALLOC_HUGE_FIRST);
          launch(out, nullptr);
          aclrtSynchronizeStream(nullptr);
          aclrtMemcpy(host, sizeof host, out, sizeof host, ACL_MEMCPY_DEVICE_TO_HOST);
          printf("%g %g", host[0], host[1]);
          return aclrtFree(out);
        }"""
    )
    return shell


def configure(shell, **options):
    flags = f"-DCMAKE_PREFIX_PATH={BUILD}", f"-DCMAKE_CXX_COMPILER={CLANG}", "-DRUN_MODE=npu"
    # A program must have the sanitizers that the model's library has.
    if os.environ.get("TILEWRIGHT_TEST_SANITIZED") == "1":
        flags += ("-DCMAKE_EXE_LINKER_FLAGS=-fsanitize=address,undefined",)
    return shell("cmake", "-GNinja", "-B", "out", *flags, **options)


def test_a_project_builds_with_bisheng(project):
    assert "RUN_MODE=npu needs CANN" in configure(project, status=1, ASCEND_HOME_PATH="no").stderr
    configure(project)
    log = project("cmake", "--build", "out", "-j1", TILEWRIGHT_LOG=1).stdout
    commands = commands_in(log, "bisheng")
    (scale,) = [words for words in commands if any(w.endswith("scale.cce") for w in words)]
    (link,) = [words for words in commands if "libkernels.so" in words]
    assert scale[:2] == ["-xcce", "--cce-aicore-arch=dav-c220-vec"]
    assert "--cce-fatobj-link" in link
    assert not any("include/compat" in word for words in commands for word in words)

    assert project("out/demo").stdout == "7.5 7.5"
    assert b"\x7fELF" in (project.folder / "out/add.twk").read_bytes()
    project.add("out/add.twk")
    refused = project("cmake", "--build", "out", "--target", "by_name", status=1)
    assert "RUN_MODE=npu has no ACLRT_LAUNCH_KERNEL; launch scale with <<<>>>" in refused.stdout


def test_the_language_holds_only_for_the_source(shell, own_cann):
    write_refusing_tool(own_cann / "bin/bisheng")
    flags = "cc", "--npu", "--cce-soc-version=Ascend950PR_9599"
    words = words_in(shell.tilewright(*flags, "main.o", "k.asc", "-O0", status=1).stdout)
    assert words[:2] == ["-xasc", "--npu-arch=dav-3510"]
    assert " ".join(words).index("k.asc -x none main.o -O0") > " ".join(words).index("-O2")
    assert "one source file" in shell.tilewright(*flags, "a.asc", "b.asc", status=2).stderr
