"""examples/pto_cpp, copied out of the project and run as its script says."""

import re
import shutil

import pytest
from folders import COMMAND, PROJECT
from programs import A2A3, A5, call, output_of


@pytest.fixture
def script(tmp_path):
    ignored = shutil.ignore_patterns("build")
    return (
        shutil.copytree(PROJECT / "examples/pto_cpp", tmp_path / "copy", ignore=ignored) / "run.sh"
    )


@pytest.mark.parametrize("soc", [A2A3, A5])
def test_every_version_is_right_and_each_step_is_faster(script, soc):
    table = output_of(script, "--sim", "--debug", "--soc", soc, TILEWRIGHT=str(COMMAND))
    assert table.endswith("PASS\n")
    cycles = {name: int(n) for name, n in re.findall(r"^(.+?) +(\d+) +[\d.]+x$", table, re.M)}
    assert cycles["three kernels"] > cycles["basic, 16x256"] > cycles["double-buffered"]
    assert len(cycles) == (8 if soc == A5 else 7)
    output_of(script, "--clean")
    assert not list((script.parent / "build").iterdir())


@pytest.mark.parametrize("words", [["--fast"], ["--soc"], ["--soc", "Ascend1"]])
def test_wrong_usage(script, words):
    done = call(script, *words, TILEWRIGHT=str(COMMAND))
    assert done.returncode == 2 and done.stderr.startswith("run.sh: ")
