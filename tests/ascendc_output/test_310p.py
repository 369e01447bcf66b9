"""Ragged rows on the 310P, whose copies move only whole blocks, as Ascend C.

The tensors have no room to spare, so a write outside one is a finding.
"""

import re

import numpy as np
from fuzz.elements import F16, F32, I8, I16, I64
from fuzz.products import load, small_numbers, store
from fuzz.program import Program
from routes import P310, PROJECT, Case, compare, emit, run_as_pto
from test_random import case_of_program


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
