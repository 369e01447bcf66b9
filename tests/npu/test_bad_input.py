"""Whatever is missing has its own message, with the way out, and nothing runs elsewhere instead."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from folders import BUILD, PROJECT
from stand_in import ADD, CLANG, words_in, write_program, write_refusing_tool

HAS_CANN = Path("/usr/local/Ascend").exists()


@pytest.mark.skipif(HAS_CANN, reason="this machine has a real CANN")
def test_no_cann(shell):
    bare = {"ASCEND_HOME_PATH": None, "HOME": shell.folder}
    message = shell.refusal(**bare)
    assert "cannot find CANN" in message
    assert "source its set_env.sh, or use the model" in message
    assert "(from TILEWRIGHT_DEVICE)" in shell.refusal(
        "--blocks=1", TILEWRIGHT_DEVICE="npu", **bare
    )
    assert "cannot find CANN" in shell.tilewright("selftest", status=2, **bare).stderr
    assert "cannot find CANN" in shell.tilewright("cc", "--npu", "a.asc", status=2, **bare).stderr
    assert "npu: none: cannot find CANN" in shell.tilewright("devices", **bare).stdout
    example = shell(BUILD / "examples/hello", "--device", "npu", status=2, **bare)
    assert "cannot find CANN" in example.stderr


@pytest.mark.parametrize(
    ("variables", "cause", "way_out"),
    [
        ({"ASCEND_HOME_PATH": "nowhere"}, "ASCEND_HOME_PATH is 'nowhere'", "set_env.sh"),
        ({"ASCEND_HOME_PATH": "."}, "neither lib64/libacl_rt.so nor", "install CANN again"),
        ({"STAND_IN_FAIL": "aclInit 500000"}, "without the card's driver", "npu-smi"),
        ({"STAND_IN_FAIL": "aclrtGetDeviceCount 507899"}, "driver is missing", "install the"),
        ({"STAND_IN_FAIL": "aclrtGetDeviceCount 207004"}, "but no card is", "/dev/davinci"),
        ({"STAND_IN_FAIL": "aclrtSetDevice 207006"}, "may not use the card", "HwHiAiUser"),
        ({"STAND_IN_FAIL": "aclrtMalloc 207001"}, "cannot allocate 32 bytes", "free some"),
        ({"STAND_IN_SOC": "Ascend910B"}, "'Ascend910B', which Tilewright does not", "_SOC"),
        (
            {"STAND_IN_SOC": "Ascend910B3", "TILEWRIGHT_SOC": "Ascend950PR_9599"},
            "meant for Ascend950PR_9599 (dav-c310), but card 0 is an Ascend910B3 (dav-c220)",
            "unset TILEWRIGHT_SOC",
        ),
        ({"TILEWRIGHT_CODEGEN": "cuda"}, "TILEWRIGHT_CODEGEN is 'cuda'", "pto or ascendc"),
        ({"TILEWRIGHT_CODEGEN": "pto", "STAND_IN_SOC": "Ascend310P3"}, "has no PTO", "unset"),
        ({"TILEWRIGHT_CODEGEN": "ascendc", "TILEWRIGHT_PTOAS_PATH": "p"}, "no Ascend C", "unset"),
        ({"TILEWRIGHT_PTOAS_PATH": "./nothing"}, "cannot run ./nothing", "or unset it"),
        ({"TILEWRIGHT_PTO_ISA_PATH": "."}, "needs the vendor's pto/", "CODEGEN=ascendc"),
        ({"TILEWRIGHT_PTO_ISA_PATH": PROJECT / "include/compat"}, "only for the model", "vendor's"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_environment(shell, variables, cause, way_out):
    message = shell.refusal(**variables)
    assert cause in message
    assert way_out in message.partition(cause)[2]


def test_no_such_card(shell):
    assert "no card 2; this process sees 2 cards" in shell.refusal("--device", "npu:2")
    assert "unknown device 'npu:x'" in shell.refusal("--device", "npu:x")


def test_no_driver(shell, own_cann):
    library = own_cann / "lib64/libacl_rt.so"
    library.unlink()
    build = CLANG, "-shared", "-nostdlib", "-xc", "/dev/null"
    shell(*build, "-o", "libascend_hal.so")
    shell(*build, "-L.", "-Wl,--no-as-needed", "-lascend_hal", "-o", library)
    assert "CANN is there, but the card's driver is not" in shell.refusal()
    assert "lacks aclInit; upgrade CANN" in shell.refusal(LD_LIBRARY_PATH=".")
    library.write_text("damaged")
    assert "cannot load CANN's ACL library" in shell.refusal()


def test_no_compiler(shell, own_cann):
    write_program(own_cann / "bin/bisheng", "exit 127")
    assert "bisheng --version; source CANN's set_env.sh" in shell.refusal()
    shutil.rmtree(own_cann / "bin")
    assert "has no compiler, bisheng; install the whole toolkit" in shell.refusal()


def test_a_compiler_that_fails(shell, own_cann):
    (shell.folder / "tmp").mkdir()
    write_refusing_tool(own_cann / "bin/bisheng")
    message = shell.refusal(status=1, TMPDIR="tmp", TILEWRIGHT_DUMP_DIR="dump")
    assert "CANN's compiler cannot build vector_add for Ascend910B1:\nword: -xcce" in message
    assert "TILEWRIGHT_CODEGEN=ascendc takes the other route" in message
    assert (shell.folder / "dump/vector_add.8-npu.cpp").read_text() in message
    assert list((shell.folder / "tmp").iterdir()) == []


@pytest.mark.parametrize(
    ("script", "status", "cause"),
    [
        ("exit 0", 1, "it has written no output"),
        ("kill -SEGV $$", 1, "has failed, with no message"),
        ('while [ "$1" != -o ]; do shift; done; echo junk > "$2"', 2, "cannot load the kernel"),
    ],
)
def test_a_compiler_that_is_broken(shell, own_cann, script, status, cause):
    write_program(own_cann / "bin/bisheng", f'[ "$1" = --version ] && exit\n{script}')
    assert cause in shell.refusal(status=status)


def test_a_ptoas_that_fails(shell):
    message = shell.refusal(status=1, TILEWRIGHT_PTOAS_PATH=write_refusing_tool(shell.folder / "p"))
    assert "ptoas cannot compile vector_add" in message
    assert "unset TILEWRIGHT_PTOAS_PATH" in message
    # It gets the kernel before our passes, and is asked to do their work.
    assert words_in(message)[:2] == ["--pto-arch=a2", "--enable-insert-sync"]
    assert "pto.tadd" in message
    assert "pto.entry" in message
    assert "set_flag" not in message


def test_a_kernel_that_faults(shell):
    message = shell.refusal(status=1, STAND_IN_FAIL="aclrtSynchronizeStream 507035")
    assert (
        "vector_add on card 0: aclrtSynchronizeStream has failed with ACL error 507035" in message
    )
    assert "run the same launch on the model" in message


def test_a_failed_check_faults_the_core(shell):
    """The row is longer than four buffers of it leave room for."""
    np.save(shell.folder / "length.npy", np.array([16384], np.int32))
    arrays = "zeros:16384:f32", "zeros:16384:f32", "length.npy"
    file = ADD.with_name("softmax_buffer.mlir")
    done = shell.tilewright("run", file, *arrays, "--device=npu", status=1)
    assert "softmax on card 0" in done.stderr
    assert "507035: a core has faulted, as on a failed check" in done.stderr


def test_what_only_the_model_has(shell):
    assert "--trace needs --device model" in shell.refusal("--device=npu", "--trace=t.json")
    done = shell.tilewright("selftest", "--only", "tnothing", status=2)
    assert "there is no case 'tnothing'" in done.stderr
    assert "name it with -o" in shell.tilewright("compile", ADD, "--emit=kernel", status=2).stderr
