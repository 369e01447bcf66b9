"""The fixture for users' tests."""

import re
import tomllib
from pathlib import Path

import pytest
from host_kernels import check_scale

import tilewright as tw

PROJECT = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
((NAME, MODULE),) = PROJECT["entry-points"]["pytest11"].items()

pytest_plugins = ["pytester"]

HEAD = """
import numpy as np
import pytest
from host_kernels import check_scale, put
import tilewright as tw
"""


@pytest.fixture
def run(pytester, monkeypatch):
    # Loading every installed plugin again would take longer than the tests.
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")

    def run_tests(text, *flags):
        pytester.makepyfile(test_mine=HEAD + re.sub(r"(?m)^ {8}", "", text))
        return pytester.runpytest_inprocess("-p", MODULE, *flags)

    return run_tests


def test_the_entry_point_has_its_modules_name():
    """Else pytest would load it twice for a user who also names it."""
    assert NAME == MODULE


def test_importing_the_package_does_not_import_pytest(run_script):
    assert run_script("import sys, tilewright; print('pytest' in sys.modules)") == "False\n"


def test_it_chooses_the_model_and_then_puts_the_platform_back(run):
    tw.set_platform("CPU", "Ascend910B3")
    text = """
        def test_with(tilewright_model):
            assert tilewright_model.soc == "Ascend910B1"
            assert check_scale().cycles > 0

        def test_without():
            assert check_scale().cycles == 0
    """
    run(text).assert_outcomes(passed=2)
    assert tw._native.platform()[:2] == ("cpu", "Ascend910B3")


def test_chips_come_from_the_command_line_unless_the_test_names_them(run):
    text = """
        def test_any(tilewright_model):
            assert tilewright_model.soc in check_scale().summary()

        @pytest.mark.parametrize("tilewright_model", ["Ascend310P3"], indirect=True)
        def test_own(tilewright_model):
            assert "Ascend310P3" in check_scale().summary()

        def test_other(): ...
    """
    chips = ["ascend910b4", "Ascend950PR_9599", "Ascend910B4"]
    result = run(text, "-v", *(f"--tilewright-soc={chip}" for chip in chips))
    result.assert_outcomes(passed=4)
    assert re.findall(r"::(\S+) PASSED", result.stdout.str()) == [
        "test_any[Ascend910B4]",
        "test_any[Ascend950PR_9599]",
        "test_own[Ascend310P3]",
        "test_other",
    ]


def test_an_unknown_chip_is_wrong_usage(run):
    result = run("", "--tilewright-soc=Ascend1")
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    result.stderr.fnmatch_lines(["*--tilewright-soc:*Ascend1*"])


def test_a_budget_counts_every_launch_in_its_block(run):
    tw.set_platform("Model")
    both = 2 * check_scale().cycles
    text = f"""
        @pytest.mark.parametrize("cycles", [{both}, {both - 1}])
        def test_it(tilewright_model, cycles):
            check_scale()
            with tilewright_model.budget(cycles=cycles):
                check_scale()
                check_scale()
    """
    result = run(text)
    result.assert_outcomes(passed=1, failed=1)
    result.stdout.fnmatch_lines(
        [
            ">*with tilewright_model.budget(cycles=cycles):",
            f"E*an estimated {both:,} cycles on Ascend910B1, which is 1 over*of {both - 1:,}",
            f"E*scale: {both:,} in 2 launches",
            "E*the longest launch:",
            "E*scale*Ascend910B1*",
        ]
    )
    assert not tw._tasks.listeners


@pytest.mark.parametrize(
    ("cycles", "body", "failure"),
    [
        (1, "tw.ops.softmax(np.ones((4, 64), 'f4'))", "softmax: * in 1 launch"),
        (1, "pass", "the budget checks nothing"),
        (1, "tw.set_platform('CPU'); check_scale()", "the budget checks nothing"),
        (1, "check_scale(); 1 / 0", "ZeroDivisionError"),
        (10**9, "put[2](np.zeros(1, 'f4'), 1.0)", "host_kernels.py:*: error: *race"),
        ("'many'", "pass", "expected a positive number of cycles, got 'many'"),
    ],
)
def test_failures_say_why(run, cycles, body, failure):
    text = f"""
        def test_it(tilewright_model):
            with tilewright_model.budget(cycles={cycles}):
                {body}
    """
    result = run(text)
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines([f"E*{failure}*"])


def test_strict_makes_a_warning_fail(run, pytester):
    pytester.makefile(
        ".pto",
        warns="""
        !tile = !pto.tile_buf<vec, 1x8xf32>
        !view = !pto.tensor_view<8xf32>
        !window = !pto.partition_tensor_view<8xf32>
        func.func @warns(%x: !pto.ptr<f32>) {
          %c0 = arith.constant 0 : index
          %c1 = arith.constant 1 : index
          %n = arith.constant 8 : index
          %v = pto.make_tensor_view %x, shape = [%n], strides = [%c1] : !view
          %w = pto.partition_view %v, offsets = [%c0], sizes = [%n] : !view -> !window
          %t = pto.alloc_tile : !tile
          pto.tload ins(%w : !window) outs(%t : !tile)
          pto.tload ins(%w : !window) outs(%t : !tile)
          return
        }
        """,
    )
    text = """
        def test_it(tilewright_model):
            assert tw.load_kernel("warns.pto")[1](np.ones(8, "f4")).warnings
    """
    run(text).assert_outcomes(passed=1)
    result = run(text, "--tilewright-strict")
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["E*warns.pto:12:*error: race*"])
