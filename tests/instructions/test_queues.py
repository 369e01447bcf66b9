"""Kernels of cube and vector cores together: queues, signals and the barrier across blocks."""

from dataclasses import replace

import numpy as np
import pytest
from cube import (
    DN,
    NZ,
    as_fractals,
    boxed,
    computed_index,
    launch,
    multiply,
    section,
    small,
    view_of,
)
from folders import PROJECT
from fuzz.elements import F16, F32
from harness import A2A3, A5, Tile, run

SPLITS = {"none": 0, "up_down": 1, "left_right": 2}
SIDE = 32


def open_pipe(k, side, mask, slots, *, buffer="", size=4 * SIDE * SIDE):
    """The consumers' own buffers start at 64 KiB."""
    base = k.define("arith.constant 65536", "i32").name
    buffer = f"gm_slot_buffer = {buffer} : !pto.ptr<f32>, " if buffer else ""
    k.emit(
        f"pto.{side}_initialize_pipe {{dir_mask = {mask}, slot_size = {size}, slot_num = {slots}}} "
        f"({buffer}c2v_consumer_buf = {base} : i32, v2c_consumer_buf = {base} : i32)"
    )


def push(k, side, tile, split):
    k.emit(f"pto.tpush_to_{side}({tile.name} : {tile.type}) {{split = {split}}}")
    k.emit("pto.barrier <PIPE_ALL>")


def pop(k, side, tile, split):
    name = f"%v{len(k.lines)}"
    k.emit(f"{name} = pto.tpop_from_{side} {{split = {split}}} -> {tile.type}")
    k.emit("pto.barrier <PIPE_ALL>")
    return replace(tile, name=name)


def free(k, side, split):
    k.emit(f"pto.tfree_from_{side} {{split = {split}}}")


def half_shape(split):
    return (SIDE // (2 if split == 1 else 1), SIDE // (2 if split == 2 else 1))


def part(k, pointer, element, step, steps, split=0):
    """This core's share of a block's square of that step."""
    corner = [computed_index(k, "subblock_idx", SIDE // 2 * (split == axis)) for axis in (1, 2)]
    shape, strides = (64, steps, SIDE, SIDE), (steps * SIDE * SIDE, SIDE * SIDE, SIDE, 1)
    offsets = (computed_index(k, "block_idx"), step, *corner)
    return view_of(k, pointer, element, shape, strides, (1, 1, *half_shape(split)), offsets)


def load_operand(k, loc, window):
    mat = k.op("tload", window, out=boxed(k, "mat", F16, (SIDE, SIDE), address=0))
    return k.op("tmov", mat, out=boxed(k, loc, F16, (SIDE, SIDE), address=0))


def on_first_vector_core(k, is_wanted):
    """Opens a branch that the second vector core skips if `is_wanted`."""
    index = computed_index(k, "subblock_idx", int(is_wanted))
    is_first = k.define(f"arith.cmpi eq, {index.name}, {k.index(0).name}", "index")
    k.emit(f"scf.if {is_first.name} {{")


def ring_kernel(k, mask, split, slots, steps, *, buffer="", frees=True, pops=None):
    """out = a b, step by step. With bit 1 of `mask`, a comes through the vector cores. With bit 0,
    the products leave through them."""
    with section(k, "cube"):
        open_pipe(k, "aic", mask, slots, buffer=buffer)
        right = load_operand(k, "right", view_of(k, "%b", F16, (SIDE, SIDE), (SIDE, 1)))
        for step in range(steps):
            k.case()
            if mask & 2:
                mat = pop(k, "aiv", boxed(k, "mat", F16, (SIDE, SIDE)), split)
                left = k.op("tmov", mat, out=boxed(k, "left", F16, (SIDE, SIDE)))
                free(k, "aiv", split)
            else:
                left = load_operand(k, "left", part(k, "%a", F16, step, steps))
            if mask & 1:
                push(k, "aiv", multiply(k, left, right), split)
            else:
                k.op("tstore", multiply(k, left, right), out=part(k, "%out", F32, step, steps))
    with section(k, "vector"):
        open_pipe(k, "aiv", mask, slots, buffer=buffer)
        shape = half_shape(split)
        on_first_vector_core(k, split == 0 and k.is_a5)
        for step in range(steps if pops is None else pops):
            k.case()
            if mask & 2:
                tile = k.op("tload", part(k, "%a", F16, step, steps, split), out=k.tile(F16, shape))
                if k.is_a5:
                    tile = k.op("tmov", tile, out=boxed(k, "vec", F16, shape))
                push(k, "aic", tile, split)
            if mask & 1:
                tile = pop(k, "aic", Tile("", F32, shape, shape, 0), split)
                on_first_vector_core(k, split == 0)
                k.op("tstore", tile, out=part(k, "%out", F32, step, steps, split))
                k.emit("}")
                if frees:
                    free(k, "aic", split)
        k.emit("}")


def run_ring(k, rng, steps, blocks=1, strict=True):
    a, b = small(rng, F16, (blocks, steps, SIDE, SIDE)), small(rng, F16, (SIDE, SIDE))
    ring = np.zeros(8 * SIDE * SIDE)
    done, saved = launch(
        k, blocks, strict, a=(F16, a), b=(F16, b), out=(F32, 0 * a), ring=(F32, ring)
    )
    if done.status == 0:
        np.testing.assert_equal(saved["out"], a @ b)
    return done


@pytest.mark.parametrize("split", SPLITS)
@pytest.mark.parametrize("mask", [1, 2, 3])
def test_tiles_pass_in_every_direction_and_split(k, rng, mask, split):
    ring_kernel(k, mask, SPLITS[split], slots=4, steps=11)
    done = run_ring(k, rng, steps=11, blocks=3, strict=False)
    # On A2 and A3 both vector cores write all of a slot that is not split.
    writes_twice = mask & 2 and split == "none" and not k.is_a5
    assert done.status == 0, done.output
    assert set(done.warnings) == ({"race"} if writes_twice else set()), done.output


@pytest.mark.parametrize(("slots", "steps"), [(1, 3), (2, 1), (2, 5), (3, 7), (8, 4), (8, 21)])
def test_rings_of_any_size_end_with_every_signal_taken(k, rng, slots, steps):
    ring_kernel(k, 1, 1, slots, steps)
    done = run_ring(k, rng, steps)
    assert done.status == 0, done.output


@pytest.mark.parametrize("blocks", [1, 2])
def test_blocks_race_for_a_slot_buffer_that_they_share(a2a3, rng, blocks):
    ring_kernel(a2a3, 3, 1, slots=2, steps=3, buffer="%ring")
    assert set(run_ring(a2a3, rng, 3, blocks).kinds) == ({"race"} if blocks > 1 else set())


def test_only_a5_needs_its_tiles_freed(k, rng):
    ring_kernel(k, 1, 1, slots=2, steps=4, frees=False)
    assert set(run_ring(k, rng, 4).kinds) == ({"deadlock"} if k.is_a5 else set())


def test_a_pop_too_many_is_a_deadlock(k, rng):
    ring_kernel(k, 1, 1, slots=4, steps=2, pops=3)
    assert "deadlock" in run_ring(k, rng, 3).kinds


def test_a_slot_that_is_read_after_it_is_freed_races_on_a5(a5, rng):
    ring_kernel(a5, 1, 1, slots=1, steps=2)
    first_free = next(i for i, line in enumerate(a5.lines) if "tfree_from_aic" in line)
    first_pop = next(i for i, line in enumerate(a5.lines) if "tpop_from_aic" in line)
    a5.lines.insert(first_pop + 1, a5.lines.pop(first_free))
    assert "race" in run_ring(a5, rng, 2).kinds


def test_a_tile_must_fit_its_slot(k, rng):
    ring_kernel(k, 1, 1, slots=2, steps=1)
    k.lines = [line.replace("slot_size = 4096", "slot_size = 1024") for line in k.lines]
    done = run_ring(k, rng, 1)
    assert "out-of-bounds" in done.kinds and "slot_size" in done.output


@pytest.mark.parametrize("split", [3, 4])
def test_an_odd_split_gives_the_first_core_one_more(a2a3, rng, split):
    k, axis = a2a3, split - 3
    a, b = small(rng, F16, (SIDE, SIDE)), small(rng, F16, (SIDE, SIDE))
    with section(k, "cube"):
        open_pipe(k, "aic", 1, 2)
        factors = [("left", "%a"), ("right", "%b")]
        multiply(
            k, *(load_operand(k, loc, view_of(k, x, F16, a.shape, (SIDE, 1))) for loc, x in factors)
        )
        push(k, "aiv", boxed(k, "acc", F32, (31, 31), address=0), split)
    with section(k, "vector"):
        open_pipe(k, "aiv", 1, 2)
        for core, extent in enumerate([16, 15]):
            index = computed_index(k, "subblock_idx")
            is_own = k.define(f"arith.cmpi eq, {index.name}, {k.index(core).name}", "index")
            k.emit(f"scf.if {is_own.name} {{")
            valid, corner = [31, 31], [0, 0]
            valid[axis], corner[axis] = extent, 16 * core
            tile = pop(k, "aic", Tile("", F32, (SIDE, SIDE), tuple(valid), 0), split)
            k.op("tstore", tile, out=view_of(k, "%out", F32, (31, 31), (31, 1), valid, corner))
            free(k, "aic", split)
            k.emit("}")
    done, saved = launch(k, a=(F16, a), b=(F16, b), out=(F32, np.zeros((31, 31))))
    assert done.status == 0, done.output
    np.testing.assert_equal(saved["out"], (a @ b)[:31, :31])


def test_a_ring_lends_its_slots(a2a3, rng):
    k, steps = a2a3, 5
    slot = f"!pto.tensor_view<{SIDE}x{SIDE}xf32>"
    whole = f"!pto.partition_tensor_view<{SIDE}x{SIDE}xf32>"

    def open_lending_pipe(side):
        size, one = k.index(SIDE).name, k.index(1).name
        text = f"pto.make_tensor_view %ring, shape = [{size}, {size}], strides = [{size}, {one}]"
        k.emit(
            f"pto.{side}_initialize_pipe {{dir_mask = 1, slot_size = 4096, slot_num = 2}} "
            f"(gm_slot_tensor = {k.define(text, slot).name} : {slot})"
        )

    def claim(op):
        zero, size, name = k.index(0).name, k.index(SIDE).name, f"%v{len(k.lines)}"
        k.emit(f"{name} = pto.{op} {{split = 0}} -> {slot}")
        text = f"pto.partition_view {name}, offsets = [{zero}, {zero}], sizes = [{size}, {size}]"
        return name, replace(k.define(text, f"{slot} -> {whole}"), type=whole)

    with section(k, "cube"):
        open_lending_pipe("aic")
        right = load_operand(k, "right", view_of(k, "%b", F16, (SIDE, SIDE), (SIDE, 1)))
        for step in range(steps):
            sums = multiply(k, load_operand(k, "left", part(k, "%a", F16, step, steps)), right)
            name, window = claim("talloc_to_aiv")
            k.op("tstore", sums, out=window)
            k.emit(f"pto.tpush_to_aiv({name} : {slot}) {{split = 0}}")
    with section(k, "vector"):
        open_lending_pipe("aiv")
        for step in range(steps):
            name, window = claim("tpop_from_aic")
            tile = k.op("tload", window, out=k.tile(F32, (SIDE, SIDE)))
            k.emit(f"pto.tfree_from_aic({name} : {slot}) {{split = 0}}")
            on_first_vector_core(k, True)
            k.op("tstore", tile, out=part(k, "%out", F32, step, steps))
            k.emit("}")
    done = run_ring(k, rng, steps)
    assert done.status == 0, done.output


@pytest.mark.parametrize(
    ("mode", "shape"),
    [
        ("single_mode_vec1", (32, 32)),
        ("dual_mode_split_m", (16, 32)),
        ("dual_mode_split_n", (32, 16)),
    ],
)
def test_a5_sends_sums_straight_to_its_vector_cores(a5, rng, mode, shape):
    k, split = a5, [(32, 32), (16, 32), (32, 16)].index(shape)
    with section(k, "cube"):
        left = load_operand(k, "left", part(k, "%a", F16, 0, 1))
        right = load_operand(k, "right", view_of(k, "%b", F16, (SIDE, SIDE), (SIDE, 1)))
        attributes = f"{{accToVecMode = #pto.acc_to_vec_mode<{mode}>}}"
        k.op(
            "tmov",
            multiply(k, left, right),
            out=k.tile(F32, shape, address=0),
            attributes=attributes,
        )
        k.emit("pto.set_intra_block <PIPE_FIX>, 0")
        k.emit("pto.set_intra_block <PIPE_FIX>, 16")
    with section(k, "vector"):
        k.emit("pto.wait_intra_block <PIPE_MTE3>, 0")
        index = computed_index(k, "subblock_idx")
        stores = k.define(f"arith.cmpi sge, {index.name}, {k.index(int(split == 0)).name}", "index")
        k.emit(f"scf.if {stores.name} {{")
        k.op("tstore", k.tile(F32, shape, address=0), out=part(k, "%out", F32, 0, 1, split))
        k.emit("}")
    done = run_ring(k, rng, 1)
    assert done.status == 0, done.output


@pytest.mark.parametrize("layout", [{}, DN, NZ], ids=["nd", "dn", "nz"])
def test_a5_passes_parts_of_tiles_to_the_other_core_and_back(a5, rng, layout):
    """A vector core puts the lower half of a into L1, and gets that half's product."""
    k, half = a5, (SIDE // 2, SIDE)
    mat = {"loc": "mat", "element": F16, "valid": (SIDE, SIDE), "address": 4096}
    sums = {"element": F32, "valid": half, "shape": half, "address": 4096, **layout}
    with section(k, "cube"):
        right = load_operand(k, "right", view_of(k, "%b", F16, (SIDE, SIDE), (SIDE, 1)))
        k.emit("pto.wait_intra_block <PIPE_MTE1>, 0")
        left = boxed(k, "left", F16, half)
        k.op("textract", boxed(k, **mat), k.index(SIDE // 2), k.index(0), out=left)
        k.op("tmov", multiply(k, left, right), out=k.tile(**sums))
        k.emit("pto.set_intra_block <PIPE_FIX>, 1")
    with section(k, "vector"):
        on_first_vector_core(k, True)
        window = view_of(k, "%a", F16, (SIDE, SIDE), (SIDE, 1), half, (SIDE // 2, 0))
        rows = k.op("tload", window, out=k.tile(F16, half, address=0))
        k.op("tinsert", rows, k.index(SIDE // 2), k.index(0), out=boxed(k, **mat))
        k.emit("pto.set_intra_block <PIPE_MTE3>, 0")
        k.emit("pto.wait_intra_block <PIPE_MTE3>, 1")
        as_it_lies = k.tile(F32, half, address=4096)
        k.op("tstore", as_it_lies, out=view_of(k, "%out", F32, half, (SIDE, 1)))
        k.emit("}")
    a, b = small(rng, F16, (SIDE, SIDE)), small(rng, F16, (SIDE, SIDE))
    done, saved = launch(k, a=(F16, a), b=(F16, b), out=(F32, np.zeros(half)))
    assert done.status == 0, done.output
    product = a[SIDE // 2 :] @ b
    expected = product.T if layout is DN else as_fractals(product, 8) if layout else product
    np.testing.assert_equal(saved["out"].ravel(), expected.ravel())


def sync_all(k, cores):
    k.emit(
        f"pto.syncall() mode = #pto.sync_all_mode<hard>, core_type = #pto.sync_core_type<{cores}>"
    )


@pytest.mark.parametrize("meets", [True, False])
@pytest.mark.parametrize("cores", ["aiv_only", "aic_only", "mix"])
def test_blocks_read_each_others_results_after_syncall(k, rng, cores, meets):
    """Each block copies its square of a. It then copies on the square of the block opposite."""
    blocks = 5

    def copy(kind, source, target, is_opposite):
        row = computed_index(k, "block_idx", -SIDE if is_opposite else SIDE)
        row = k.define(f"arith.addi {row.name}, {k.index(4 * SIDE * is_opposite).name}", "index")
        geometry = (blocks * SIDE, SIDE), (SIDE, 1), (SIDE, SIDE)
        window = view_of(k, source, F16, *geometry, (row, 0))
        out = view_of(k, target, F16, *geometry, (computed_index(k, "block_idx", SIDE), 0))
        if kind == "cube":
            right = load_operand(k, "right", view_of(k, "%one", F16, (SIDE, SIDE), (SIDE, 1)))
            k.op("tstore", multiply(k, load_operand(k, "left", window), right), out=out)
        else:
            on_first_vector_core(k, True)
            k.op("tstore", k.op("tload", window, out=k.tile(F16, (SIDE, SIDE))), out=out)
            k.emit("}")

    kinds = {"aiv_only": ["vector"] * 2, "aic_only": ["cube"] * 2, "mix": ["vector", "cube"]}[cores]
    # The second round goes the other way between the kinds of core.
    stages = [
        (kinds[0], "%a", "%b", False),
        (kinds[1], "%b", "%c", True),
        (kinds[0], "%c", "%d", True),
    ]
    for kind in dict.fromkeys(kinds):
        with section(k, kind):
            for stage in stages:
                if stage[0] == kind:
                    copy(*stage)
                if meets:
                    sync_all(k, cores)
    a = small(rng, F16, (blocks, SIDE, SIDE))
    tensors = {"a": a, "b": 0 * a, "c": 0 * a, "d": 0 * a, "one": np.eye(SIDE)}
    done, saved = launch(k, blocks, **{name: (F16, values) for name, values in tensors.items()})
    assert set(done.kinds) == (set() if meets else {"race"}), done.output
    if meets:
        np.testing.assert_equal(saved["c"], a[::-1])
        np.testing.assert_equal(saved["d"], a)


@pytest.mark.parametrize(
    ("name", "soc", "reference"),
    [
        ("queue_matmul_relu", A2A3, lambda a, b: np.maximum(a @ b, 0)),
        ("queue_round_trip_a5", A5, lambda a, b: np.maximum(a @ b, 0)),
        ("signal_square_matmul", A2A3, lambda a, b: (a * a) @ b),
    ],
)
def test_kernels_with_flags_by_hand(tmp_path, rng, name, soc, reference):
    file = PROJECT / "tests/kernels" / f"{name}.pto"
    arguments = [word for word in file.read_text().split("\n")[0].split() if word.count(":") == 2]
    factors = [
        small(rng, F16, tuple(map(int, word.split(":")[1].split("x")))) for word in arguments[:2]
    ]
    for number, values in enumerate(factors):
        arguments[number] = tmp_path / f"{number}.npy"
        np.save(arguments[number], values.astype(np.float16))
    done = run(file, *arguments, "--save", f"2={tmp_path}/out.npy", soc=soc, folder=tmp_path)
    assert done.status == 0, done.output
    np.testing.assert_equal(np.load(tmp_path / "out.npy"), reference(*factors))
