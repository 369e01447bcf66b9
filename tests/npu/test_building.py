"""Finding CANN, the command lines that its tools get, and the cache."""

import re
import shlex
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from folders import BUILD, COMMAND, PROJECT
from stand_in import (
    ADD,
    commands_in,
    make_cann,
    when_long,
    words_in,
    write_program,
    write_refusing_tool,
)


@pytest.mark.parametrize("folder", ["cann", "ascend-toolkit/latest", "nnrt/latest"])
def test_cann_is_found_in_its_usual_folders(shell, folder):
    make_cann(shell.folder / "Ascend" / folder)
    listed = shell.tilewright("devices", ASCEND_HOME_PATH=None, HOME=shell.folder).stdout
    assert "npu:0: Ascend910B1, 24 cube and 48 vector cores\n  npu:1: " in listed


def test_an_older_cann_has_other_names_and_fewer_calls(shell):
    root = make_cann(shell.folder / "old", "libascendcl.so")
    (root / "compiler/ccec_compiler").mkdir(parents=True)
    (root / "bin").rename(root / "compiler/ccec_compiler/bin")
    done = shell.add(ASCEND_HOME_PATH=None, ASCEND_TOOLKIT_HOME=root)
    assert "lib64/libascendcl.so" in done.stderr
    assert "compiler/ccec_compiler/bin/bisheng" in done.stderr


@pytest.mark.parametrize(
    ("variables", "described"),
    [
        ({"STAND_IN_SOC": "Ascend910B3"}, "Ascend910B3, 20 cube and 40 vector"),
        ({"STAND_IN_SOC": "Ascend910_9599"}, "Ascend950PR_9599"),
        ({"STAND_IN_SOC": "Ascend310P1"}, "Ascend310P3"),
        ({"STAND_IN_SOC": "Ascend999", "TILEWRIGHT_SOC": "Ascend910B4"}, "Ascend910B4"),
        ({"STAND_IN_CUBE_CORES": 5}, "Ascend910B1, 5 cube and 10 vector"),
    ],
)
def test_the_chip_is_detected_or_named(shell, variables, described):
    assert f"npu:0: {described}" in shell.tilewright("devices", **variables).stdout


@pytest.mark.parametrize(
    ("soc", "route", "flags"),
    [
        ("Ascend910B2", None, "-xcce --cce-aicore-arch=dav-c220-vec -DMEMORY_BASE"),
        ("Ascend910_9391", "pto", "-xcce --cce-aicore-arch=dav-c220-vec -DMEMORY_BASE"),
        ("Ascend950PR_9589", None, "-xcce --cce-aicore-arch=dav-c310-vec -DREGISTER_BASE"),
        ("Ascend910B2", "ascendc", "-xasc --npu-arch=dav-2201"),
        ("Ascend950PR_9589", "ascendc", "-xasc --npu-arch=dav-3510"),
        ("Ascend310P3", None, "-xasc --npu-arch=dav-2002"),
    ],
)
def test_the_chip_and_the_route_decide_the_flags(shell, own_cann, soc, route, flags):
    write_refusing_tool(own_cann / "bin/bisheng")
    message = shell.refusal(status=1, STAND_IN_SOC=soc, TILEWRIGHT_CODEGEN=route, TILEWRIGHT_LOG=1)
    words = words_in(message)
    assert " ".join(words).startswith(flags)
    assert {"-O2", "-std=c++17", "-fPIC", "-shared"} <= set(words)
    assert ("kernel_operator.h" in message) == ("-xasc" in flags)
    # Each path has arrived whole, and the log has the same line, fit to paste.
    assert (str(own_cann / "include") in words) == ("-xcce" in flags)
    assert [[word.replace("\\$", "$") for word in c] for c in commands_in(message, "bisheng")] == [
        words
    ]
    assert not any(str(ours) in word for word in words for ours in (PROJECT, BUILD))


def test_the_named_pto_headers_come_first(shell, own_cann):
    write_refusing_tool(own_cann / "bin/bisheng")
    named = make_cann(shell.folder / "pto isa")
    words = words_in(shell.refusal(status=1, TILEWRIGHT_PTO_ISA_PATH="pto isa"))
    assert words[words.index("-I") + 1] == str(named / "include")


def test_the_cache_follows_the_tools_and_the_headers(shell, own_cann):
    def builds():
        return len(commands_in(shell.add().stderr, "bisheng"))

    assert [builds(), builds()] == [1, 0]
    (own_cann / "bin/bisheng").rename(shell.folder / "bisheng")
    write_refusing_tool(own_cann / "bin/bisheng")
    assert "cannot build" in shell.refusal(status=1)
    (shell.folder / "bisheng").replace(own_cann / "bin/bisheng")
    assert builds() == 0
    (own_cann / "include/pto/new.hpp").touch()
    assert builds() == 1


def write_copying_tool(path):
    """Its binary is its source, which shows whose it is. That serves only for kernel files."""
    find_files = "for word; do case $word in *.cpp) in=$word ;; *.out) out=$word ;; esac; done"
    write_program(path, f'[ "$1" = --version ] && exit\n{find_files}\ncp "$in" "$out"')


def test_eight_processes_race_on_a_cold_cache(shell, own_cann, monkeypatch):
    write_copying_tool(own_cann / "bin/bisheng")
    monkeypatch.setenv("TILEWRIGHT_CACHE_DIR", str(shell.folder / "cache"))
    text = (PROJECT / "tests/process/kernels/put.mlir").read_text()
    values = [11, 22] * 4
    for value in set(values):
        (shell.folder / f"{value}.mlir").write_text(text.replace("7.0", f"{value}.0"))

    def build(name, value):
        command = "compile", f"{value}.mlir", "--emit=kernel", "--soc=Ascend910B1", "-o", name
        log = shell.tilewright(*command, TILEWRIGHT_LOG=1).stderr
        head, _, binary = (shell.folder / name).read_bytes().rpartition(b"\nbinary ")
        source = binary.split(b"\n", 2)[2]
        assert (head + b"\n").endswith(source)
        assert f"{value}.0".encode() in source
        return log

    with ThreadPoolExecutor(len(values)) as pool:
        list(pool.map(build, [f"{index}.twk" for index in range(len(values))], values))
    assert len(list((shell.folder / "cache").iterdir())) == 2
    for value in set(values):
        assert "from the disk cache" in build("again.twk", value)


def test_the_cache_follows_what_only_a_card_sees_of_a_header(shell, own_cann):
    (shell.folder / "k.cpp").write_text(
        '#include "value.h"\n__global__ __aicore__ void put(__gm__ float* x) { x[0] = VALUE; }'
    )
    write_program(own_cann / "bin/bisheng", f'exec {shlex.quote(str(COMMAND))} cc -DON_CARD "$@"')
    for value in (1, 2):
        header = f"#ifdef ON_CARD\n#define VALUE {value}\n#else\n#define VALUE 0\n#endif\n"
        (shell.folder / "value.h").write_text(header)
        _, result = shell.run("k.cpp", [np.zeros(8, np.float32)], saved=0)
        assert result[0] == value


def test_ptoas_takes_the_place_of_our_passes(shell, cann):
    done = shell.add(TILEWRIGHT_PTOAS_PATH=cann / "bin/ptoas")
    assert len(commands_in(done.stderr, "ptoas")) == 1


def test_a_users_file_runs_with_its_own_includes_and_struct(shell):
    (shell.folder / "tiling.h").write_text("struct Tiling { int count; int step; };")
    (shell.folder / "my kernel.cpp").write_text(
        """#include "tiling.h"
        template <class T>
        __global__ __aicore__ void ramp(__gm__ T* out, Tiling tiling, float start) {
          for (int i = 0; i < tiling.count; ++i) out[i] = SIGN(start + i * tiling.step);
        }"""
    )
    arguments = [np.ones(4, np.float32), np.array([3, 10], np.int32), 0.5]
    flags = "--kernel", "ramp<float>", "-DSIGN=-"
    done, result = shell.run("my kernel.cpp", arguments, *flags, saved=0)
    assert result.tolist() == [-0.5, -10.5, -20.5, 1]
    assert len(commands_in(done.stderr, "bisheng")) == 1


def check_relu_of_product(shell, file, *more, **variables):
    rng = np.random.default_rng(1)
    a, b = (rng.standard_normal(shape).astype(np.float16) for shape in [(192, 32), (32, 32)])
    arguments = [a, b, np.zeros((192, 32), np.float32), *more]
    _, result = shell.run(file, arguments, saved=2, **variables)
    np.testing.assert_allclose(result, np.maximum(a.astype(np.float64) @ b, 0), atol=1e-4)


@pytest.mark.parametrize("route", ["pto", *when_long("ascendc")])
def test_a_queue_between_cores_gets_its_memory_and_signals(shell, route):
    text = (PROJECT / "tests/kernels/queue_matmul_relu.pto").read_text()
    (shell.folder / "q.pto").write_text(
        text.replace("gm_slot_buffer = %slots : !pto.ptr<f32>, ", "")
    )
    check_relu_of_product(shell, "q.pto", "zeros:1:f32", TILEWRIGHT_CODEGEN=route)

    # An older CANN has another call for the signals' address.
    shell.tilewright("compile", "q.pto", "--emit=kernel", "-o", "q.twk", TILEWRIGHT_CODEGEN=route)
    old = make_cann(shell.folder / "old", "libascendcl.so")
    check_relu_of_product(shell, "q.twk", "zeros:1:f32", ASCEND_HOME_PATH=old)

    arrays = "zeros:6144:f16", "zeros:1024:f16", "zeros:6144:f32", "zeros:1:f32"
    flags = "--device=npu", "--blocks=3"
    done = shell.tilewright("run", "q.twk", *arrays, *flags, status=2, STAND_IN_CUBE_CORES=2)
    assert "expected 0 to 2 blocks for a kernel on cube and vector cores, got 3" in done.stderr


def without_entry(text):
    return re.sub(r"  func.func @matmul_relu.*?\n  }\n", "", text, count=1, flags=re.DOTALL)


def test_two_functions_that_talk_to_each_other_are_one_launch(shell, own_cann):
    text = (PROJECT / "tests/kernels/queue_matmul_relu.pto").read_text()
    parameters = re.search(r"@matmul_relu(\(.*?\)) attributes", text)[1]
    text = without_entry(text)
    (shell.folder / "q.pto").write_text(re.sub(r"private (@\w+)\(.*?\)", rf"\1{parameters}", text))
    write_refusing_tool(own_cann / "bin/bisheng")
    message = shell.tilewright("compile", "q.pto", "--emit=kernel", "-o", "q", status=1).stderr
    assert "--cce-aicore-arch=dav-c220" in words_in(message)
    assert "multiply_mixed<<<" in message


def test_the_second_function_of_a_pair_may_take_more_arguments(shell):
    text = without_entry((PROJECT / "tests/kernels/queue_matmul_relu.pto").read_text())
    text = text.replace("gm_slot_buffer = %slots : !pto.ptr<f32>, ", "")
    text = text.replace(", %slots: !pto.ptr<f32>", "")
    text = text.replace("@clamp(", "@clamp(%a: !pto.ptr<f16>, %b: !pto.ptr<f16>, ")
    (shell.folder / "q.pto").write_text(text)
    check_relu_of_product(shell, "q.pto")


@pytest.mark.parametrize("name", ["Add", *when_long("LocalTensor", "tiles")])
def test_a_kernel_may_have_a_name_that_ascend_c_has(shell, name):
    file = shell.folder / "named.mlir"
    file.write_text(ADD.read_text().replace("@vector_add", f"@{name}"))
    shell.add(file, TILEWRIGHT_CODEGEN="ascendc")
