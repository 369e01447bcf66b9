"""Ragged rows on the 310P, whose copies move only whole blocks, as Ascend C.

The tensors have no room to spare, so a write outside one is a finding or a warning.
"""

import re

import numpy as np
from folders import PROJECT
from fuzz.elements import F16, F32, I8, I16, I64
from fuzz.products import load, small_numbers, store
from fuzz.program import Program
from routes import OVERHANG, P310, Case, build, compare, emit, run_as_ascend_c, run_as_pto
from test_random import case_of_program
from test_vector import case_of


def rows_by_block(element, sizes, tile, *, adds=False):
    """Each block copies or adds a tile's rows, one column in, so its neighbours share blocks."""
    blocks = -(-sizes[0] // tile[0])
    p = Program(f"{element.name} {sizes} by {tile} adds {adds}", blocks)
    x, y = (small_numbers(p, element, sizes) for _ in range(2))
    row = p.with_constant("mul", p.op("block_idx", element=I64, shape=()), tile[0])
    starts = [row, p.constant(int(sizes[1] > tile[1]))]
    values = load(p, x, starts, tile)
    if adds:
        p.write("atomic", y, starts, values, kind="add")
    else:
        store(p, y, starts, values)
    return p


def test_ragged_rows_change_only_their_own_elements(tmp_path):
    geometries = [
        (F32, (7, 21), (2, 19)),
        (F32, (7, 3), (2, 8)),
        (F16, (600, 1), (300, 1)),
        (I8, (9, 37), (4, 33)),
        (I8, (9, 31), (1, 32)),
        (I8, (5, 7), (1, 5)),
        (I64, (5, 7), (2, 5)),
        # Tensors of less than a block.
        (F32, (4, 1), (1, 1)),
        (I8, (3, 3), (1, 3)),
    ]
    sums = [
        (F32, (7, 21), (2, 19)),
        (F16, (5, 3), (1, 3)),
        (I16, (9, 5), (2, 3)),
        (F32, (1, 1), (1, 1)),
    ]
    programs = [rows_by_block(*each) for each in geometries]
    programs += [rows_by_block(*each, adds=True) for each in sums]
    cases = [case_of_program(p, tmp_path) for p in programs]
    for case, (*_, tile) in zip(cases, geometries + sums, strict=True):
        x, y = case.arguments
        first = int(x.shape[1] > tile[1])
        columns = np.s_[:, first : first + tile[1]]
        expected = y.copy()
        expected[columns] = x[columns] + y[columns] * ("True" in case.file.name)
        run = run_as_pto(case, P310, tmp_path)
        assert run.memory and run.memory[1] == expected.tobytes(), (case.file, run.messages)
        assert "DataCopyPad" not in emit(case, P310).stdout
    compare(cases, P310, tmp_path)


def run_both_ways(cases, folder):
    texts = [emit(case, P310).stdout for case in cases]
    program = build(texts, P310, folder, auto_sync="off")
    for entry, case, text in zip(program.kernels, cases, texts, strict=True):
        yield run_as_pto(case, P310, folder), run_as_ascend_c(program, entry, case, text)


def test_nothing_is_written_outside_a_small_tensor(tmp_path):
    """Only where several cores share its end is that impossible, and then there is a warning."""

    def case_with(element, sizes, tile, blocks=None, *, adds=False):
        case = case_of_program(rows_by_block(element, sizes, tile, adds=adds), tmp_path)
        case.blocks = blocks or case.blocks
        return case

    inside = [
        case_with(F32, (3, 2), (4, 2)),
        case_with(I8, (1, 1), (1, 1)),
        # The last byte has no partner in its word.
        case_with(I8, (7, 5), (8, 5)),
        *(case_with(element, (2, 3), (2, 3), adds=True) for element in (F32, F16, I16)),
        # One of many blocks stores it all.
        case_with(F16, (1, 7), (1, 8), blocks=8),
    ]
    shared = [case_with(F32, (4, 1), (1, 1)), case_with(I8, (7, 5), (1, 5))]
    cases = inside + shared
    for case, runs in zip(cases, run_both_ways(cases, tmp_path), strict=True):
        x, y = case.arguments
        expected = x + y if "True" in case.file.name else x
        for run in runs:
            assert run.memory and run.memory[1] == expected.tobytes(), (case.file, run.messages)
            is_shared = any(case is each for each in shared)
            assert (OVERHANG in run.messages) == ("warning" in run.messages) == is_shared


def test_a_cast_to_f16_overflows_to_infinity(tmp_path):
    sizes = np.float32([0, 1e-7, 2051, 65504, 65519.996, 65520, 65536, 3e38, np.inf, np.nan])
    cases = []
    for shape, tile in [((1, 20), (1, 32)), ((3, 3000), (3, 3000)), ((90, 50), (96, 56))]:
        x = np.resize([sizes, -sizes], shape)
        body = "%z = tile.cast %x : T -> Z"
        cases.append(case_of(tmp_path, f"cast {shape[1]}", body, x, x, x, "f32", "f16", tile))
    for case, expected in cases:
        got = np.frombuffer(run_as_pto(case, P310, tmp_path).memory[2], "f2")
        np.testing.assert_array_equal(got, expected.ravel())
    compare([case for case, _ in cases], P310, tmp_path)


def test_a_cast_on_the_scalar_unit_reads_no_lane_past_the_edge(tmp_path):
    file = tmp_path / "argmax.mlir"
    file.write_text("""
    func.func @argmax(%x: !tile.tensor<?x?xf32>, %y: !tile.tensor<?xi64>) {
      %c0 = tile.constant 0 : i64
      %pad = tile.constant 0xFF800000 : f32
      %rows = tile.load %x[%c0, %c0] pad %pad : !tile.tensor<?x?xf32> -> !tile<16x200xf32>
      %best = tile.arg_reduce max %rows axis 1 : !tile<16x200xf32> -> !tile<16x1xi32>
      %wide = tile.cast %best : !tile<16x1xi32> -> !tile<16x1xi64>
      %line = tile.reshape %wide : !tile<16x1xi64> -> !tile<16xi64>
      tile.store %y[%c0], %line : !tile.tensor<?xi64>, !tile<16xi64>
      return
    }""")
    x = np.random.default_rng(0).random((13, 200), "f4")
    ((_, run),) = run_both_ways([Case(file, [x, np.zeros(13, "i8")])], tmp_path)
    assert run.memory and run.memory[1] == x.argmax(1).tobytes(), run.messages


def test_kernels_written_in_pto(tmp_path):
    rng = np.random.default_rng(0)
    row, matrix = (rng.uniform(-1, 1, shape).astype("f4") for shape in [9001, (20, 1001)])
    folder = PROJECT / "examples/pto"
    cases = [
        Case(folder / "add_relu_mul.pto", [row, 0 * row, np.int64(row.size)], blocks=2),
        Case(folder / "softmax.pto", [matrix, 0 * matrix, *map(np.int64, matrix.shape)], blocks=8),
    ]
    compare(cases, P310, tmp_path)


def test_temporaries_avoid_what_brcb_overwrites():
    """CANN builds it of other instructions, in the first 2 KiB of the last 8 of UB."""
    text = emit(Case(PROJECT / "examples/pto/softmax.pto", []), P310).stdout
    start, size = map(int, re.search(r"kSpareAddress = (\d+), kSpareBytes = (\d+)", text).groups())
    assert "Brcb(" in text and (start + size <= 248 * 1024 or start >= 250 * 1024)
