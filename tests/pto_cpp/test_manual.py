"""Events, and the findings that faulty kernels get."""

import re

import numpy as np
import pytest
from folders import COMMAND
from programs import HERE, Program, call


def faults():
    for number, line in enumerate((HERE / "kernels/manual.cpp").read_text().splitlines(), 1):
        if head := re.match(r"__global__ AICORE void (\w+)", line):
            kernel = head[1]
        elif mark := re.search(r";  // ([a-z-]+): (.*)", line):
            yield pytest.param(kernel, number, *mark.groups(), id=kernel)


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return Program.of_file("manual.cpp", tmp_path_factory.mktemp("manual"))


def test_events_order_the_pipes(program):
    x = np.arange(64, dtype="f4")
    np.testing.assert_array_equal(program.results("events", x)[0], (x + 2) * 1024 - 2)


def test_naming_the_scales_waits_for_the_move_that_fills_them(program):
    outcome = program.launch("scales_named_twice", np.zeros(16, "u8"))
    assert outcome.status == 0, outcome.messages


@pytest.mark.parametrize("kernel, line, kind, words", list(faults()))
def test_a_finding_names_its_line(program, kernel, line, kind, words):
    outcome = program.launch(kernel, np.zeros(64, "f4"))
    assert outcome.status == 1
    without_source = re.sub(r";  // .*", "", outcome.messages)
    assert re.search(rf"manual.cpp:{line}:\d+: error: {kind}", without_source), outcome.messages
    assert words in without_source, outcome.messages


def test_what_the_types_rule_out_does_not_compile(tmp_path):
    source = tmp_path / "kernel.cpp"
    source.write_text("""#include <pto/pto-inst.hpp>
        using namespace pto;
        __global__ AICORE void kernel() {
          Tile<TileType::Vec, float, 4, 7> ragged;
          Tile<TileType::Vec, uint16_t, 4, 16> tile;
          THISTOGRAM<HistByte::BYTE_0>(tile, tile, tile);
          Shape<1, 1, 1, DYNAMIC, DYNAMIC> shape(3);
        }""")
    done = call(COMMAND, "run", source)
    assert done.returncode == 1
    for words in ["multiples of 32 bytes", "has no THISTOGRAM", "a value for each DYNAMIC axis"]:
        assert words in done.stderr
