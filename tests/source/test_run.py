"""`tilewright run` of C++ files. These kernels use nothing but the compiler's built-ins."""

import struct
from pathlib import Path

import numpy as np
import pytest

FAULTS = [
    (1, "past the end", "out-of-bounds", "4 bytes past the end of x, which holds 64"),
    (2, "before the start", "out-of-bounds", "4 bytes before the start of y"),
    (3, "// race", "race", "a scalar store"),
    (4, "division", "trap", "division by zero"),
    (5, "endless", "limit", "has not ended"),
    (6, "// null", "out-of-bounds", "null pointer"),
    (7, "assertion", "trap", "zero != 0"),
    (8, "gives up", "trap", "abort"),
    (9, "traps", "trap", "trap"),
    (10, "deadlock", "deadlock", "PIPE_MTE2"),
    (11, "missing call", "unsupported", "get_buf"),
    (12, "long copy", "out-of-bounds", "4 bytes past the end of y"),
    (13, None, "trap", "stack"),
]


@pytest.mark.parametrize(("fault", "comment", "kind", "words"), FAULTS)
def test_a_fault_is_a_finding_on_its_line(each_shell, fault, comment, kind, words):
    arguments = ["zeros:16:i32", "zeros:16:i32", fault, 0, "--max-instructions", 100_000]
    (finding,) = each_shell.findings("faults.cce", *arguments, "--blocks", 2 if fault == 3 else 1)
    assert (finding["kind"], finding["file"]) == (kind, "faults.cce")
    assert words in finding["message"]
    if comment:
        assert finding["line"] == each_shell.line_of("faults.cce", comment)


def test_an_instance_takes_arrays_structs_and_scalars(each_shell):
    shell, x = each_shell, np.linspace(-4, 4, 70).astype(np.float16)
    np.save(shell.folder / "x.npy", x)
    (shell.folder / "tiling.bin").write_bytes(struct.pack("if", 70, 2))
    np.save(shell.folder / "other.npy", np.array([0, 3], np.float32))
    kernel = ["entries.cce", "--kernel", "scale<half, 32>", "x.npy"]
    rest = ["other.npy", 0.5, 0, "--blocks", 3, "--save", "1=y.npy"]
    shell.run(*kernel, "zeros:70:f16", "tiling.bin", *rest)
    expected = (x.astype(np.float64) * 6 + 0.5).astype(np.float16)
    np.testing.assert_array_equal(np.load(shell.folder / "y.npy"), expected)

    refusal = shell.run(*kernel, "zeros:70:f32", "tiling.bin", *rest, status=2).stderr
    assert "argument 1 (y): expected a tensor of f16, got a tensor of f32" in refusal
    refusal = shell.run(*kernel, "zeros:70:f16", "zeros:3:i32", *rest, status=2).stderr
    assert "(by_value): expected the 8 bytes of a struct, got 12" in refusal


@pytest.mark.parametrize(("soc", "arch"), [("Ascend910B1", 2201), ("Ascend950PR_9599", 3510)])
def test_each_core_has_its_own_macros_and_variables(shell, soc, arch):
    options = ["--kernel", "cores", "--blocks", 2, "--soc", soc, "--save", "0=out.npy"]
    output = shell.run("entries.cce", "zeros:6x16:i32", *options).stdout
    assert output.startswith("block 0 of 2\nblock 1 of 2\n")
    expected = [arch * 1000 + 11 * 10 + 5 + core for core in range(3)] * 2
    assert np.load(shell.folder / "out.npy")[:, 0].tolist() == expected


def test_the_cache_follows_headers_and_flags(shell):
    shell.write("k.cpp", '#include "value.h"\n__global__ void k(int* x) { *x = VALUE + MORE; }\n')
    for value, more, is_cached in [(1, 10, False), (1, 10, True), (2, 10, False), (2, 20, False)]:
        shell.write("value.h", f"#define VALUE {value}\n")
        done = shell.run("k.cpp", "zeros:1:i32", f"-DMORE={more}", TILEWRIGHT_LOG="1")
        assert f"max {value + more}\n" in done.stdout
        assert ("loaded from the disk cache" in done.stderr) == is_cached


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("", "several kernels; name one of ops::scale, cores"),
        ("scale", "scale is a template; name an instance"),
        ("helper", "helper is not __global__"),
        ("other", "there is no kernel 'other'"),
    ],
)
def test_a_wrong_name_is_explained(shell, name, words):
    assert words in shell.run("entries.cce", "--kernel", name, status=2).stderr


def test_a_file_without_an_entry_is_explained(shell):
    shell.write("k.cpp", "\n// A device function.\n__aicore__ void add(__gm__ float* x) {}\n")
    assert "k.cpp:2: error: add is not __global__" in shell.run("k.cpp", status=2).stderr


def test_a_kernel_of_our_own_api_is_sent_to_its_program(shell):
    shell.write("k.cpp", "#include <tilewright/values.h>\nvoid put(tw::Tensor<float> x) {}\n")
    assert "uses Tilewright's own C++ API" in shell.run("k.cpp", status=2).stderr


def test_the_compilers_errors_are_shown(each_shell):
    each_shell.write("wrong.cpp", "__global__ void k() {\n  vmadd(1);\n}\n")
    errors = each_shell.run("wrong.cpp", status=1).stderr
    assert "wrong.cpp:2:3: error: " in errors
    assert "vmadd" in errors


def test_the_compilers_own_functions_give_way_to_others(each_shell):
    each_shell.write(
        "own.cpp",
        """
        #include <algorithm>
        #include <cmath>
        #include "lib/matmul_intf.h"
        using namespace matmul;
        float standard(float a) { using namespace std; return min(a, 1.5f) + sqrt(abs(a)); }
        int max(int, int) { return 100; }
        __global__ void k(__gm__ float* out, int64_t n, float x) {
          const auto spare = min(n, uint32_t{9}) + max(block_num, n) + max(1, 2);
          cce::printf("%d %g %g\\n", int(spare), standard(x), abs(x));
        #ifdef USES_MATMUL
          Matmul<float> product;
        #endif
        }
        """,
    )
    arguments = ["own.cpp", "zeros:1:f32", -3, -4]
    assert each_shell.run(*arguments).stdout.startswith("98 -2 4\n")
    errors = each_shell.run(*arguments, "-DUSES_MATMUL", status=1).stderr
    assert "Tilewright lacks the high-level Matmul" in errors


def test_assembly_that_reads_the_clock_runs(each_shell):
    each_shell.write(
        "clock.cpp",
        r"""
        __global__ void k() {
          uint64_t ticks[2] = {}, pc = 1;
          asm volatile("MOV %0, SYS_CNT\n" : "+l"(ticks[0]));
          __asm__("MOV %0, SYS_CNT"
                  : "=l"(ticks[1]));
          asm volatile("MOV %0, PC\n" : "+l"(pc));
          cce::printf("%d %d on line %d\n", ticks[1] > ticks[0], int(pc), __builtin_LINE());
        }
        """,
    )
    assert each_shell.run("clock.cpp").stdout.startswith("1 0 on line 7\n")


def test_a_function_without_a_definition_is_named(shell):
    shell.write("k.cpp", "void elsewhere();\n__global__ void k() { elsewhere(); }\n")
    assert "elsewhere()" in shell.run("k.cpp", status=1).stderr


def test_a_missing_compiler_is_named(shell):
    assert (
        "'no-such-c++' is not there" in shell.run("negate.cce", status=2, CXX="no-such-c++").stderr
    )


def test_the_command_outlives_its_child(shell):
    shell.write("k.cpp", "#include <csignal>\n__global__ void k() { raise(SIGKILL); }\n")
    (finding,) = shell.findings("k.cpp")
    assert (finding["kind"], finding["file"]) == ("trap", "k.cpp")
    assert "Killed" in finding["message"]


def test_other_commands_refuse_source(shell):
    assert "use `tilewright run`" in shell(shell.command, "check", "negate.cce", status=2).stderr
    refusal = shell.run("negate.cce", "zeros:1:i32", 1, "--insert-sync", status=2).stderr
    assert "not into C++" in refusal


def test_the_example_with_a_missing_flag(shell):
    example = Path(__file__).parents[2] / "examples/missing_flag.cpp"
    arguments = [example, "rand:16x256:f32", "zeros:16x256:f32"]
    race = shell.findings(*arguments)[0]
    lines = [shell.line_of(example, call) for call in ("TMULS(", "TLOAD(")]
    assert (race["kind"], [place["line"] for place in race["locations"]]) == ("race", lines)
    shell.run(*arguments, "-DFIXED", "--strict", "--save", "0=x.npy", "--save", "1=y.npy")
    x, y = (np.load(shell.folder / name) for name in ("x.npy", "y.npy"))
    np.testing.assert_array_equal(y, 2 * x)
