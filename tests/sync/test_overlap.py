"""However a kernel spells its double buffering, it runs as fast as with sync by hand."""

import pytest
from folders import PROJECT

from .kernels import kernel, without_sync

TILES = "tile %a at 0\ntile %b at 8192\ntile %p at 16384\ntile %q at 24576\n"
ROWS = 41


def trip(tile, result, loads=True):
    """Three times the row, with arithmetic that takes about as long as the load."""
    return (
        f"load {tile}, %x[%i]\n" if loads else ""
    ) + f"add {result}, {tile}, {tile}\nadd {result}, {result}, {tile}\nstore {result}, %y[%i]\n"


def placed_by(slot, name="%t", base=0):
    return f"""
        {name}_offset = arith.muli {slot}, %c8192 : index
        {name}_sum = arith.addi {name}_offset, %c{base} : index
        {name}_address = arith.index_cast {name}_sum : index to i64
        {name} = pto.alloc_tile addr = {name}_address : !tile
        """


def loop(body, first="%c0"):
    return f"""
        scf.for %i = {first} to %n step %c1 {{
          %slot = arith.remsi %i, %c2 : index
          %is_even = arith.cmpi eq, %slot, %c0 : index
          {body}
        }}"""


def branch(even, odd):
    return f"scf.if %is_even {{\n{even}\n}} else {{\n{odd}\n}}\n"


def prefetch(tile):
    return f"""
        %next = arith.addi %i, %c1 : index
        %has_next = arith.cmpi slt, %next, %n : index
        scf.if %has_next {{
          load {tile}, %x[%next]
        }}
        """


BY_SLOT = placed_by("%slot") + placed_by("%slot", "%r", 16384) + trip("%t", "%r")

BY_HAND = (
    "".join(f"pto.set_flag[<PIPE_V>, <PIPE_MTE2>, <EVENT_ID{n}>]\n" for n in "01")
    + "".join(f"pto.set_flag[<PIPE_MTE3>, <PIPE_V>, <EVENT_ID{n}>]\n" for n in "01")
    + loop(f"""
        {placed_by("%slot") + placed_by("%slot", "%r", 16384)}
        pto.wait_flag_dyn[<PIPE_V>, <PIPE_MTE2>, %slot]
        load %t, %x[%i]
        pto.set_flag_dyn[<PIPE_MTE2>, <PIPE_V>, %slot]
        pto.wait_flag_dyn[<PIPE_MTE2>, <PIPE_V>, %slot]
        pto.wait_flag_dyn[<PIPE_MTE3>, <PIPE_V>, %slot]
        add %r, %t, %t
        pto.barrier <PIPE_V>
        add %r, %r, %t
        pto.set_flag_dyn[<PIPE_V>, <PIPE_MTE2>, %slot]
        pto.set_flag_dyn[<PIPE_V>, <PIPE_MTE3>, %slot]
        pto.wait_flag_dyn[<PIPE_V>, <PIPE_MTE3>, %slot]
        store %r, %y[%i]
        pto.set_flag_dyn[<PIPE_MTE3>, <PIPE_V>, %slot]""")
    + "".join(f"\npto.wait_flag[<PIPE_V>, <PIPE_MTE2>, <EVENT_ID{n}>]" for n in "01")
    + "".join(f"\npto.wait_flag[<PIPE_MTE3>, <PIPE_V>, <EVENT_ID{n}>]" for n in "01")
)

SELECT = "%r = arith.select %is_even, %p, %q : !tile\n"
SPELLINGS = {
    "remainder": loop(BY_SLOT),
    "unknown start": "%first = arith.minsi %n, %c0 : index\n" + loop(BY_SLOT, "%first"),
    "toggle": f"""
        scf.for %i = %c0 to %n step %c1 iter_args(%slot = %c0) -> index {{
          {BY_SLOT}
          %other = arith.xori %slot, %c1 : index
          scf.yield %other : index
        }}""",
    "while": f"""
        scf.while (%j = %c0, %s = %c0) : (index, index) -> (index, index) {{
          %goes_on = arith.cmpi slt, %j, %n : index
          scf.condition(%goes_on) %j, %s : index, index
        }} do {{
        ^body(%i: index, %slot: index):
          {BY_SLOT}
          %next = arith.addi %i, %c1 : index
          %other = arith.subi %c1, %slot : index
          scf.yield %next, %other : index, index
        }}""",
    "select": loop(f"%t = arith.select %is_even, %a, %b : !tile\n{SELECT}" + trip("%t", "%r")),
    "one branch": loop(branch(trip("%a", "%p"), trip("%b", "%q"))),
    "a branch for each step": loop(
        "".join(map(branch, trip("%a", "%p").splitlines(), trip("%b", "%q").splitlines()))
    ),
    "multi tile": """
        %at = arith.constant 32768 : i64
        %pair = pto.alloc_multi_tile addr = %at : !pto.multi_tile_buf<vec, 1x2048xf32, count=2>"""
    + loop(
        "%t = pto.multi_tile_get %pair[%slot] : "
        f"!pto.multi_tile_buf<vec, 1x2048xf32, count=2> -> !tile\n{SELECT}" + trip("%t", "%r")
    ),
    "prefetch": "load %a, %x[%c0]"
    + loop(
        "%other = arith.subi %c1, %slot : index"
        + placed_by("%slot")
        + placed_by("%other", "%ahead")
        + prefetch("%ahead")
        + SELECT
        + trip("%t", "%r", loads=False)
    ),
    "prefetch into swapped tiles": f"""
        load %a, %x[%c0]
        scf.for %i = %c0 to %n step %c1 iter_args(%t = %a, %u = %b, %r = %p, %s = %q)
            -> (!tile, !tile, !tile, !tile) {{
          {prefetch("%u") + trip("%t", "%r", loads=False)}
          scf.yield %u, %t, %s, %r : !tile, !tile, !tile, !tile
        }}""",
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_each_spelling_overlaps(a2, spelling):
    synced = a2.sync(kernel(TILES + SPELLINGS[spelling]))
    for rows in (0, 1, 2, 3, ROWS):
        values, cycles = a2.run(synced, range(ROWS), rows)
        assert values == [3 * i if i < rows else 0 for i in range(ROWS)]
    assert cycles <= 1.02 * a2.run(kernel(BY_HAND), range(ROWS), ROWS)[1]


def test_working_in_place_costs_nothing(a2):
    apart = a2.sync(kernel(loop(BY_SLOT)))
    in_place = a2.sync(kernel(loop(BY_SLOT.replace("%y[", "%x["))))
    assert in_place == apart.replace("view %arg1,", "view %arg0,")


def test_sync_that_is_complete_gets_no_more(a2):
    once = a2.sync(kernel(BY_HAND))
    assert "set_flag[<PIPE_MTE2>" not in once
    twice = a2.sync(a2.sync(kernel(loop(BY_SLOT))))
    assert twice == a2.sync(kernel(loop(BY_SLOT)))


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("add_relu_mul", "rand:300000:f32 zeros:300000:f32 300000 --blocks 2"),
        ("softmax", "rand:170x1000:f32 zeros:170x1000:f32 170 1000 --blocks 2"),
        ("matmul", "rand:256x768:f16 rand:512x768:f16 zeros:256x512:f32 256 512 768"),
    ],
)
def test_the_examples_without_their_sync(a2, name, arguments):
    text = (PROJECT / f"examples/pto/{name}.pto").read_text()
    by_hand = a2.launch(text, *arguments.split())["cycles"]
    assert a2.launch(a2.sync(without_sync(text)), *arguments.split())["cycles"] <= 1.02 * by_hand
