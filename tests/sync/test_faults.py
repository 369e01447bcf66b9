"""Programs on which automatic sync is known to go wrong."""

import re

import pytest
from folders import PROJECT

from .kernels import LANES, kernel, without_sync


@pytest.mark.parametrize(("trips", "expected"), [(0, 6), (1, 8), (4, 14)])
def test_a_loop_that_may_not_run(tools, trips, expected):
    text = kernel("""
        tile %t at 0
        load %t, %x[%c0]
        scf.for %i = %c0 to %n step %c1 {
          pto.tadds ins(%t, %f1 : !tile, f32) outs(%t : !tile)
        }
        add %t, %t, %t
        store %t, %y[%c0]""")
    assert tools.run(tools.sync(text), [3], trips)[0] == [expected]


def test_one_buffer_round_a_back_edge(tools):
    text = kernel("""
        tile %t at 0
        scf.for %i = %c0 to %n step %c1 {
          load %t, %x[%i]
          add %t, %t, %t
          store %t, %y[%i]
        }""")
    assert tools.run(tools.sync(text), range(5), 5)[0] == [0, 2, 4, 6, 8]


def test_a_use_on_one_side_of_a_branch(tools):
    text = kernel("""
        tile %t at 0
        tile %sum at 8192
        fill %sum, %f0
        scf.for %i = %c0 to %n step %c1 {
          load %t, %x[%i]
          %rest = arith.remsi %i, %c2 : index
          %is_odd = arith.cmpi ne, %rest, %c0 : index
          scf.if %is_odd {
            add %sum, %sum, %t
          }
        }
        store %sum, %y[%c0]""")
    assert tools.run(tools.sync(text), range(6), 6)[0][0] == 9


@pytest.mark.parametrize("interleaved", [False, True])
@pytest.mark.parametrize("trips", [None, 3])
def test_more_tiles_than_ids(tools, interleaved, trips):
    loads = [f"tile %t{i} at {8192 * (i + 1)}\nload %t{i}, %x[%c{i}]" for i in range(12)]
    sums = [f"add %sum, %sum, %t{i}" for i in range(12)]
    steps = [s for pair in zip(loads, sums, strict=True) for s in pair]
    body = "\n".join(steps if interleaved else loads + sums)
    if trips:
        body = f"scf.for %i = %c0 to %n step %c1 {{\n{body}\n}}"
    synced = tools.sync(kernel(f"tile %sum at 0\nfill %sum, %f0\n{body}\nstore %sum, %y[%c0]"))
    assert tools.run(synced, range(1, 13), trips or 0)[0][0] == 78 * (trips or 1)
    assert set(re.findall(r"EVENT_ID(\d+)", synced)) <= set("01234567")
    assert "PIPE_ALL" not in synced


def test_a_round_trip_through_another_view(tools):
    text = kernel(f"""
        tile %a at 0
        tile %b at 8192
        fill %a, %f7
        store %a, %x[%c1]
        %moved = pto.addptr %x, %c{LANES} : !pto.ptr<f32> -> !pto.ptr<f32>
        load %b, %moved[%c0]
        pto.tadds ins(%b, %f1 : !tile, f32) outs(%b : !tile)
        store %b, %y[%c0]""")
    assert tools.run(tools.sync(text), [0, 0])[0][0] == 8


@pytest.mark.parametrize("signalling_pipe", ["MTE3", "V", "MTE2"])
@pytest.mark.parametrize("waiting_pipe", ["MTE2", "V"])
def test_a_signal_follows_the_data(tools, signalling_pipe, waiting_pipe):
    text = kernel(f"""
        tile %t at 0
        %block = pto.get_block_idx
        %me = arith.index_cast %block : i64 to index
        %other = arith.subi %c1, %me : index
        fill %t, %f9
        store %t, %x[%me]
        pto.set_cross_block <PIPE_{signalling_pipe}>, 0
        pto.wait_cross_block <PIPE_{waiting_pipe}>, 0
        tile %u at 8192
        load %u, %x[%other]
        store %u, %y[%me]""")
    assert tools.run(tools.sync(text), [0, 0], blocks=2)[0] == [9, 9]


@pytest.mark.parametrize("address", [8192 - 32, 8192, 8192 + 4096, 0, 32, 16384 - 32])
def test_a_tile_placed_over_part_of_another(tools, address):
    text = kernel(f"""
        tile %a at 8192
        tile %b at {address}
        fill %a, %f1
        store %a, %y[%c0]
        fill %b, %f2
        store %b, %y[%c1]""")
    synced = tools.sync(text)
    assert tools.run(synced, [0, 0])[0] == [1, 2]
    assert ("<PIPE_MTE3>, <PIPE_V>" in synced) == (address > 0)


def matmul_with_branches(count):
    """The example, with its slot of L1 picked by one branch, or by one for each stage."""
    text = without_sync((PROJECT / "examples/pto/matmul.pto").read_text())
    start = text.index("pto.tload ins(%a_window")
    end = text.index("%other_slot =")
    stages = re.match(r"(.*\n)(.*\n)((?s:.*))", text[start:end]).groups()
    groups = ["".join(stages)] if count == 1 else stages

    def arm(code, slot):
        return re.sub(r"%([ab])_panel\b", rf"%\1_panel{slot}", code)

    tiles = "".join(
        f"%{name}_at{slot} = arith.constant {slot * 196608 + offset} : i64\n"
        f"%{name}_panel{slot} = pto.alloc_tile addr = %{name}_at{slot} : !{name}_panel\n"
        for slot in range(2)
        for name, offset in [("a", 0), ("b", 65536)]
    )
    branches = "".join(
        f"scf.if %is_ping {{\n{arm(code, 0)}}} else {{\n{arm(code, 1)}}}\n" for code in groups
    )
    head = re.sub(r".*%[ab]_(address|panel) = .*\n", "", text[:start])
    return f"{head}{tiles}%is_ping = arith.cmpi eq, %slot, %c0 : index\n{branches}{text[end:]}"


@pytest.mark.parametrize("branches", [1, 3])
@pytest.mark.parametrize("depth", [768, 1024])
def test_a_matmul_that_picks_its_buffer_by_branches(a2, branches, depth):
    arguments = [f"zeros:512x{depth}:f16"] * 2 + ["zeros:512x512:f32", 512, 512, depth]
    by_hand = a2.launch((PROJECT / "examples/pto/matmul.pto").read_text(), *arguments)
    synced = a2.sync(matmul_with_branches(branches))
    assert "PIPE_ALL" not in synced
    assert a2.launch(synced, *arguments)["cycles"] <= 1.02 * by_hand["cycles"]
