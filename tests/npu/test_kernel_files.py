"""`compile --emit kernel`."""

import platform
import shutil

import numpy as np
import pytest
from folders import PROJECT
from stand_in import ADD, commands_in, write_program, write_refusing_tool


def build(shell, *flags, file=ADD, **options):
    return shell.tilewright("compile", file, "--emit=kernel", "-o", "a.twk", *flags, **options)


def sections_of(shell):
    version, _, rest = (shell.folder / "a.twk").read_bytes().split(b"\n", 2)
    assert version == b"\x89tilewright kernels 1"
    sections = {}
    while rest:
        head, _, rest = rest.partition(b"\n")
        kind, length = head.decode().split()
        sections[kind], rest = rest[: int(length)], rest[int(length) :]
    return sections


def test_the_binary_runs_where_there_is_no_compiler(shell, cann, own_cann):
    assert "for Ascend910B1, and its binary" in build(shell, ASCEND_HOME_PATH=cann).stderr
    sections = sections_of(shell)
    assert list(sections) == ["tile", "source", "binary"]
    assert sections["source"].startswith(b"Ascend910B1 pto-cpp vector inserted-sync disjoint ")
    assert sections["binary"].partition(b"\n")[2].startswith(b"\x7fELF")

    shutil.rmtree(own_cann / "bin")
    shell.add("a.twk", STAND_IN_SOC="Ascend910B3")
    message = shell.refusal(file="a.twk", STAND_IN_SOC="Ascend950PR_9579")
    assert "a.twk" in message
    assert "for Ascend910B1 (dav-c220), but the card is an Ascend950PR_9579 (dav-c310)" in message
    assert "compile it again with --soc Ascend950PR_9579" in message
    for device in ("cpu", "model"):
        shell.tilewright("run", "a.twk", *["rand:8:f32"] * 3, "--device", device)


def test_without_cann_it_has_the_source_which_is_built_later(shell, own_cann, cann):
    shutil.rmtree(own_cann / "bin")
    assert "no binary" in build(shell, "--soc", "Ascend910B1").stderr
    sections = sections_of(shell)
    assert list(sections) == ["tile", "source"]
    assert b"vector_add<<<" in sections["source"]
    shell.add("a.twk", ASCEND_HOME_PATH=cann)

    # With no binary, nothing ties it to that chip.
    write_refusing_tool(own_cann / "bin/bisheng")
    assert "dav-c310-vec" in shell.refusal(file="a.twk", status=1, STAND_IN_SOC="Ascend950PR_9579")


@pytest.mark.parametrize(
    ("flags", "variables", "start"),
    [
        ([], {"STAND_IN_SOC": "Ascend950PR_9579"}, "Ascend950PR_9579 pto-cpp"),
        ([], {"STAND_IN_FAIL": "aclrtGetDeviceCount 207004"}, "Ascend910B1 pto-cpp"),
        (["--soc=Ascend310P3"], {}, "Ascend310P3 ascendc"),
        (["--may-alias"], {}, "Ascend910B1 pto-cpp vector inserted-sync may-alias"),
    ],
)
def test_the_chip_is_named_or_detected(shell, own_cann, flags, variables, start):
    copy = 'while [ "$1" != -o ]; do shift; done; echo binary > "$2"'
    write_program(own_cann / "bin/bisheng", f'[ "$1" = --version ] && exit\n{copy}')
    done = build(shell, *flags, TILEWRIGHT_LOG=1, **variables)
    assert sections_of(shell)["source"].decode().startswith(start)
    assert sections_of(shell)["binary"].endswith(b"\nbinary\n")
    assert len(commands_in(done.stderr, "bisheng")) == 1


def test_a_failed_build_leaves_no_file(shell, own_cann):
    write_refusing_tool(own_cann / "bin/bisheng")
    assert "cannot build vector_add" in build(shell, status=1).stderr
    source = PROJECT / "tests/source/kernels/scale.cce"
    assert "tilewright_add_kernel" in build(shell, file=source, status=2).stderr
    assert not (shell.folder / "a.twk").exists()


def test_a_changed_file_is_never_run(shell):
    build(shell)
    contents = (shell.folder / "a.twk").read_bytes()
    (shell.folder / "a.twk").write_bytes(contents[:-1] + bytes([contents[-1] ^ 1]))
    assert "damaged" in shell.refusal(file="a.twk")
    (shell.folder / "a.twk").write_bytes(contents.replace(b"kernels 1", b"kernels 2", 1))
    assert "reads kernel files of version 1, got version 2" in shell.refusal(file="a.twk")


def stored(name):
    return pytest.mark.parametrize("file", sorted(PROJECT.glob(f"tests/formats/samples/*/{name}")))


@stored("rows_source.twk")
def test_the_source_of_an_earlier_release_is_built_and_launched(shell, file):
    x = np.random.default_rng(0).standard_normal((5, 50), np.float32)
    dump = shell.folder / "dump"
    _, result = shell.run(file, [x, np.zeros_like(x)], saved=1, TILEWRIGHT_DUMP_DIR=dump)
    powers = np.exp(x.astype(np.float64))
    np.testing.assert_allclose(result, powers / powers.sum(1, keepdims=True), rtol=1e-6)
    assert file.read_bytes().endswith((dump / "rows.8-npu.cpp").read_bytes())


@stored("product_source.twk")
def test_the_source_of_an_earlier_mixed_kernel_gets_its_hidden_arguments(shell, file):
    rng = np.random.default_rng(0)
    a, b = (rng.uniform(-1, 1, shape).astype(np.float16) for shape in [(30, 32), (32, 16)])
    dump = shell.folder / "dump"
    arguments = [a, b, np.zeros((30, 16), np.float32)]
    _, result = shell.run(file, arguments, "--blocks=2", saved=2, TILEWRIGHT_DUMP_DIR=dump)
    np.testing.assert_allclose(result, np.exp(a.astype(np.float64) @ b), rtol=1e-5)
    assert file.read_bytes().endswith((dump / "product.8-npu.cpp").read_bytes())
    assert not list(dump.glob("*lowered*"))


@stored("rows_binary.twk")
def test_the_binary_of_an_earlier_release_ties_it_to_its_chip(shell, file):
    command = "run", file, "zeros:1x8:f32", "zeros:1x8:f32", "--device=npu"
    done = shell.tilewright(*command, status=2, STAND_IN_SOC="Ascend950PR_9579")
    assert "rows was compiled for Ascend910B1" in done.stderr


@pytest.mark.skipif(platform.machine() != "x86_64", reason="another host builds the source")
@stored("rows_binary.twk")
def test_the_binary_of_an_earlier_release_goes_to_the_loader(shell, own_cann, file):
    """The sample has a line of text in the place of a shared object."""
    shutil.rmtree(own_cann / "bin")
    done = shell.tilewright("run", file, "zeros:1x8:f32", "zeros:1x8:f32", "--device=npu", status=2)
    assert "cannot load the kernel" in done.stderr
    assert "file too short" in done.stderr


def test_inserted_sync_stays_when_the_kernel_is_compiled_anew(shell, own_cann):
    write_refusing_tool(own_cann / "bin/bisheng")
    file = PROJECT / "tests/formats/samples/0.1/synced.twk"
    command = "run", file, "zeros:64:f32", 64, "--device=npu"
    source = shell.tilewright(*command, status=1, TILEWRIGHT_CODEGEN="ascendc").stderr
    assert "HardEvent::MTE2_V" in source
