"""What takes Ascend C several calls, on tiles larger than those of the random programs."""

import re

import numpy as np
import pytest
from folders import COMMAND, PROJECT
from routes import A2A3, A5, MOST_CYCLES, P310, SOCS, Case, compare, emit, output_of, run_as_pto

DTYPES = {"f16": "f2", "f32": "f4", "i8": "i1", "i16": "i2", "i32": "i4", "ui32": "u4"}


def type_of(shape, element):
    return "x".join([*map(str, shape), element])


def case_of(folder, name, body, x, y, result, element, result_element=None, tile=None):
    """`body` makes %z of the tiles %x and %y, whose type is T. The type of %z is Z."""
    tile = tile or x.shape
    result_element = result_element or element
    tensors = [type_of("??", each) for each in (element, element, result_element)]
    shape = tile if result.shape == x.shape else result.shape
    given, made = f"!tile<{type_of(tile, element)}>", f"!tile<{type_of(shape, result_element)}>"
    a, b, c = (f"!tile.tensor<{each}>" for each in tensors)
    lines = [
        f"func.func @kernel(%a: {a}, %b: {b}, %c: {c}) {{",
        "%0 = tile.constant 0 : i64",
        f"%pad = tile.constant {'0.0' if element[0] == 'f' else 0} : {element}",
        f"%x = tile.load %a[%0, %0] pad %pad : {a} -> {given}",
        f"%y = tile.load %b[%0, %0] pad %pad : {b} -> {given}",
        *body.replace("T", given).replace("Z", made).split("; "),
        f"tile.store %c[%0, %0], %z : {c}, {made}",
        "return }",
    ]
    file = folder / f"{name.replace(' ', '_')}.mlir"
    file.write_text("\n".join(lines))
    result = result.astype(DTYPES[result_element])
    return Case(file, [x, y, np.zeros_like(result)]), result


def numbers(shape, element, low=None, high=None, seed=0):
    dtype = np.dtype(DTYPES[element])
    if low is None:
        low, high = (-50, 50) if dtype.kind == "f" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    return np.random.default_rng(seed).integers(low, high, shape, endpoint=True).astype(dtype)


def check(cases, soc, folder, **options):
    for case, expected in cases:
        run = run_as_pto(case, soc, folder)
        assert run.memory and run.memory[2] == expected.tobytes(), (case.file, run.messages)
    compare([case for case, _ in cases], soc, folder, **options)


def lanewise_cases(folder):
    for element, shape, tile in [("f32", (37, 50), (40, 56)), ("i32", (5, 300), (5, 300))]:
        x, y = (numbers(shape, element, seed=seed) for seed in (1, 2))
        body = "%m = tile.cmp lt %x, %y : T; %z = tile.select %m, %y, %x : T"
        yield case_of(folder, f"where {element}", body, x, y, np.maximum(x, y), element, tile=tile)
    x, y = (numbers((1, 9000), "i32", seed=seed) for seed in (1, 2))
    yield case_of(folder, "xor", "%z = tile.xor %x, %y : T", x, y, x ^ y, "i32")
    for element, shape in [("f32", (37, 50)), ("f16", (700, 20)), ("i8", (70, 45))]:
        x = numbers(shape, element)
        body = "%z = tile.transpose %x [1, 0] : T -> Z"
        yield case_of(folder, f"transpose {element}", body, x, x, x.T.copy(), element)


def reduction_cases(folder):
    for element, shape in [("f32", (300, 70)), ("f16", (5, 1000)), ("i32", (20, 100))]:
        x = numbers(shape, element, -2, 2)
        for axis in (0, 1):
            for kind, reduce in [("add", np.sum), ("max", np.max)]:
                body = f"%z = tile.reduce {kind} %x axis {axis} : T -> Z"
                result = reduce(x.astype("f8"), axis, keepdims=True)
                yield case_of(folder, f"{kind} {element} {axis}", body, x, x, result, element)
    x = numbers((20, 100), "i16")
    body = "%z = tile.reduce min %x axis 1 : T -> Z"
    yield case_of(folder, "min i16", body, x, x, x.min(1, keepdims=True), "i16")


def search_cases(folder):
    for element, shape in [
        ("f32", (9, 200)),
        ("f16", (40, 30)),
        ("f16", (2, 9000)),
        ("i32", (20, 100)),
    ]:
        x = numbers(shape, element)
        for axis in (0, 1)[shape[1] > 1000 :]:
            body = f"%z = tile.arg_reduce max %x axis {axis} : T -> Z"
            name, result = f"argmax {element} {shape[1]} {axis}", x.argmax(axis, keepdims=True)
            yield case_of(folder, name, body, x, x, result, element, "i32")


def shift_cases(folder):
    for element, shape in [("i32", (9, 70)), ("ui32", (1, 3000)), ("i16", (9, 70))]:
        x = numbers(shape, element)
        counts = numbers(shape, element, 0, 8 * x.itemsize - 1)
        for name, result in [("shl", x << counts), ("shr", x >> counts)]:
            body = f"%z = tile.{name} %x, %y : T"
            yield case_of(folder, f"{name} {element}", body, x, counts, result, element)


@pytest.mark.parametrize("soc", SOCS)
def test_selections_transposes_and_reductions(soc, tmp_path):
    # PTO has the 950 take one step for a xor, and for each repeat of a row of integers.
    most = 1.2 if soc == A5 else MOST_CYCLES
    check([*lanewise_cases(tmp_path), *reduction_cases(tmp_path)], soc, tmp_path, most=most)


@pytest.mark.parametrize("soc", [A2A3, A5])
def test_shifts_by_a_tile(soc, tmp_path):
    check([*shift_cases(tmp_path)], soc, tmp_path)


@pytest.mark.parametrize("soc", SOCS)
def test_searches(soc, tmp_path):
    # The 950's PTO library searches in registers, and Ascend C's calls go through UB.
    check([*search_cases(tmp_path)], soc, tmp_path, most=1.7 if soc == A5 else MOST_CYCLES)


def test_integer_division(tmp_path):
    x, y = numbers((9, 70), "i32"), numbers((9, 70), "i32", 1, 99, seed=1)
    by_seven = "%n = tile.constant 7 : i32; %d = tile.splat %n : T; %z = tile.div %x, %d : T"
    cases = [
        case_of(tmp_path, "by a tile", "%z = tile.div %x, %y : T", x, y, np.trunc(x / y), "i32"),
        case_of(tmp_path, "by a number", by_seven, x, y, np.trunc(x / 7), "i32"),
    ]
    check(cases, A2A3, tmp_path)


def test_a_full_ub_is_planned_again_for_a_selection(tmp_path):
    x, y = (numbers((1, 16128), "f32", seed=seed) for seed in (1, 2))
    body = "%m = tile.cmp lt %x, %y : T; %z = tile.select %m, %y, %x : T"
    check([case_of(tmp_path, "full", body, x, y, np.maximum(x, y), "f32")], A2A3, tmp_path)


def highest_flag_id(case, soc):
    return max(map(int, re.findall(r"EVENT_ID(\d)", emit(case, soc).stdout)))


@pytest.mark.parametrize("soc", SOCS)
def test_inserted_flags_leave_out_the_ids_that_ascend_c_reserves(soc, tmp_path):
    """Ten loads are in flight at once."""
    x, y = (numbers((1, 1024), "f32", seed=seed) for seed in (1, 2))
    steps = [f"%at{i} = tile.constant {8 * i} : i64" for i in range(1, 9)]
    steps += [
        f"%x{i} = tile.load %a[%0, %at{i}] pad %pad : !tile.tensor<?x?xf32> -> T"
        for i in range(1, 9)
    ]
    steps += ["%s0 = tile.add %x, %y : T"]
    steps += [f"%s{i} = tile.add %s{i - 1}, %x{i} : T" for i in range(1, 9)]
    padded = np.pad(x, [(0, 0), (0, 64)])
    total = y + sum(padded[:, 8 * i :][:, :1024] for i in range(9))
    case, expected = case_of(
        tmp_path, "ten", "; ".join(steps).replace("%s8", "%z"), x, y, total, "f32"
    )
    assert highest_flag_id(case, soc) == 5
    # The PTO has two more ids for them.
    check([(case, expected)], soc, tmp_path, most=1.1)


def test_flags_that_fit_in_fewer_ids_lose_no_overlap(tmp_path):
    tensor, tile = "!tile.tensor<?x?xf32>", "!tile<1x256xf32>"
    lines = [
        f"func.func @kernel(%a: {tensor}, %b: {tensor}) {{",
        *(f"%n{n} = tile.constant {n} : i64" for n in (0, 1, 2, 256)),
        "%pad = tile.constant 0.0 : f32",
        f"%end = tile.dim %a axis 1 : {tensor}",
        "scf.for %i = %n0 to %end step %n256 : i64 {",
        *(f"%x{n} = tile.load %a[%n{n}, %i] pad %pad : {tensor} -> {tile}" for n in range(3)),
        f"%product = tile.mul %x0, %x1 : {tile}",
        f"%size = tile.abs %product : {tile}",
        f"%z = tile.add %size, %x2 : {tile}",
        f"tile.store %b[%n0, %i], %z : {tensor}, {tile}",
        "} {tile.buffers = 2 : i64}",
        "return }",
    ]
    file = tmp_path / "three.mlir"
    file.write_text("\n".join(lines))
    x = numbers((3, 4096), "f32")
    case = Case(file, [x, np.zeros_like(x[:1])])
    assert "EVENT_ID6" in output_of(COMMAND, "compile", file, "--emit", "pto")
    assert highest_flag_id(case, A2A3) <= 5
    assert run_as_pto(case, A2A3, tmp_path).memory[1] == (abs(x[0] * x[1]) + x[2]).tobytes()
    compare([case], A2A3, tmp_path)


def emit_pto_file(folder, instruction, lanes, soc=A2A3):
    """`instruction` is on line 6, and has two tiles that lie side by side."""
    tile = f"!pto.tile_buf<vec, 1x{lanes}xf32>"
    lines = [
        "func.func @kernel() {",
        "%first = arith.constant 0 : i64",
        f"%second = arith.constant {4 * lanes} : i64",
        f"%a = pto.alloc_tile addr = %first : {tile}",
        f"%b = pto.alloc_tile addr = %second : {tile}",
        instruction.replace("T", tile),
        "return }",
    ]
    file = folder / "kernel.pto"
    file.write_text("\n".join(lines))
    return emit(Case(file, []), soc)


def test_what_ascend_c_lacks_is_refused_by_name(tmp_path):
    done = emit_pto_file(tmp_path, "pto.tfmod ins(%a, %a : T, T) outs(%b : T)", 64)
    assert done.returncode != 0
    assert "kernel.pto:6:1: error: tfmod of floats has no form in Ascend C" in done.stderr
    assert "emit pto-cpp instead" in done.stderr


def test_given_addresses_must_leave_room(tmp_path):
    reciprocal = "pto.trecip ins(%a : T) outs(%b : T)"
    assert emit_pto_file(tmp_path, reciprocal, 24544).returncode == 0
    done = emit_pto_file(tmp_path, reciprocal, 24576)
    assert done.returncode != 0
    assert "kernel.pto:6:1: error: trecip: in Ascend C it needs 256 bytes of UB" in done.stderr


def test_the_kernel_comes_before_the_helpers_bodies_and_names_its_values():
    text = emit(Case(PROJECT / "examples/pto_cpp/compiled.mlir", []), P310).stdout
    head, kernel = text.split("__global__")
    assert "struct RaggedStore" in kernel
    assert "for (" not in head
    assert not re.search(r"\bv(_\d+)?\b", kernel)


def test_only_helpers_that_are_called_are_printed(tmp_path):
    text = emit_pto_file(tmp_path, "pto.texp ins(%a : T) outs(%b : T)", 104, P310).stdout
    assert "  Exp(b, a, 104);\n" in text
    assert "namespace tiles" not in text
