"""Boxed tiles, strided windows and mixed kernels, on top of the harness."""

from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
from fuzz.elements import BF16, F16, F32, FLOATS, I8, I32
from harness import Expectation, Tile, Value, round_up, rounded, run

FACTORS = [F16, BF16, F32, I8]
NZ = {"blayout": "col_major", "slayout": "row_major"}
ZN = {"blayout": "row_major", "slayout": "col_major"}
ZZ = {"blayout": "row_major", "slayout": "row_major"}
DN = {"blayout": "col_major"}
# What a result holds before the kernel writes it.
GUARD = 77


@dataclass(frozen=True)
class CompactTile(Tile):
    @property
    def type(self):
        return super().type.removesuffix(">") + ", compact=1>"


def sum_type(element):
    return F32 if element in FLOATS else I32


def small(rng, element, shape):
    """Whole numbers, whose products and sums are exact in any order."""
    return rounded(element, rng.integers(-9, 10, shape))


def boxed(k, loc, element, valid, shape=None, *, compact=False, **layout):
    """By default the layout is the memory's own, and the shape is whole squares of fractals."""
    own = {"mat": NZ, "left": NZ if k.is_a5 else ZZ, "right": ZN, "acc": {**NZ, "fractal": 1024}}
    shape = shape or tuple(round_up(extent, 32 if element is I8 else 16) for extent in valid)
    tile = k.tile(element, valid, shape, loc=loc, **{**own.get(loc, NZ), **layout})
    if compact:
        tile = CompactTile(**vars(tile))
        k.lines[-1] = f"{k.lines[-1].partition(' : ')[0]} : {tile.type}"
    return tile


def load_mat(k, element, values, shape=None, *, transposed=False, **options):
    """As NZ from a matrix stored by rows, or as ZN from one stored by columns."""
    tile = boxed(k, "mat", element, values.shape, shape, **(ZN if transposed else NZ), **options)
    return k.op("tload", k.window("in", element, element.encode(values), transposed)[0], out=tile)


def operand(k, loc, element, values, shape=None, *, transposed=False, compact=False):
    mat = load_mat(k, element, values, shape, transposed=transposed)
    return k.op("tmov", mat, out=boxed(k, loc, element, mat.valid, mat.shape, compact=compact))


def multiply(k, left, right):
    """Into the smallest acc tile."""
    valid = (left.valid[0], right.valid[1])
    return k.op("tmatmul", left, right, out=boxed(k, "acc", sum_type(left.element), valid))


def sums_of(k, values):
    """An acc tile that holds any finite f32 values."""
    identity = np.eye(values.shape[1])
    return multiply(k, operand(k, "left", F32, values), operand(k, "right", F32, identity))


def expect_mat(k, mat, values):
    """Sees a mat tile as the left factor of the identity."""
    left = k.op("tmov", mat, out=boxed(k, "left", mat.element, mat.valid, mat.shape))
    identity = operand(k, "right", mat.element, np.eye(mat.valid[1], dtype=int))
    k.expect(multiply(k, left, identity), values)


def view_of(k, pointer, element, shape, strides, sizes=None, offsets=None, layout="nd"):
    """A window of a pointer. An offset is a number or a value."""

    def listed(numbers):
        return ", ".join((n if isinstance(n, Value) else k.index(n)).name for n in numbers)

    sizes = sizes or shape
    view = k.define(
        f"pto.make_tensor_view {pointer}, shape = [{listed(shape)}], "
        f"strides = [{listed(strides)}] {{layout = #pto.layout<{layout}>}}",
        f"!pto.tensor_view<{'?x' * len(shape)}{element.name}>",
    )
    type = f"!pto.partition_tensor_view<{'x'.join(map(str, sizes))}x{element.name}>"
    text = f"offsets = [{listed(offsets or [0] * len(shape))}], sizes = [{listed(sizes)}]"
    return Value(
        k.define(f"pto.partition_view {view.name}, {text}", f"{view.type} -> {type}").name, type
    )


def strided(k, role, element, memory, *geometry, **options):
    """Appends `memory` to the tensor of inputs or of results, and gives a window of it."""
    offset = k.sizes[role, element]
    k.sizes[role, element] += memory.size
    k.tensors[role, element].append(element.encode(memory).ravel())
    type = f"!pto.ptr<{element.name}>"
    text = f"pto.addptr %{role}_{element.name}, {k.index(offset).name}"
    return view_of(k, k.define(text, f"{type} -> {type}").name, element, *geometry, **options)


def result(k, element, expected, *geometry, before=None, **options):
    """A window of memory that starts as guards, and must end as `expected`."""
    expected = np.asarray(expected, np.float64 if element in FLOATS else object).ravel()
    offset = k.sizes["out", element]
    k.expectations.append(Expectation(k.label, element, offset, False, expected, None))
    before = np.full(expected.size, GUARD) if before is None else before
    return strided(k, "out", element, before, *geometry, **options)


def positions(shape, strides):
    """The offset of each element of a view."""
    return sum(index * stride for index, stride in zip(np.indices(shape), strides, strict=True))


def as_fractals(values, width):
    """The elements of a matrix in the order of NZ."""
    rows, cols = values.shape
    return values.reshape(rows, cols // width, width).transpose(1, 0, 2)


@contextmanager
def section(k, kind):
    k.emit(f"pto.section.{kind} {{")
    yield
    k.emit("}")


def computed_index(k, query, factor=1):
    """`query` is "block_idx" or "subblock_idx"."""
    name = f"%v{len(k.lines)}"
    k.emit(f"{name} = pto.get_{query}")
    index = k.define(f"arith.index_cast {name}", "i64 to index")
    return k.define(f"arith.muli {index.name}, {k.index(factor).name}", "index")


def launch(k, blocks=1, strict=True, **tensors):
    """Runs the kernel on pairs of a type and values. Gives the run, and what each then holds."""
    arguments = ["--blocks", str(blocks)]
    for number, (name, (element, values)) in enumerate(tensors.items()):
        bits = element.encode(values)
        np.save(
            k.folder / name, bits.view({F16: np.float16, F32: np.float32}.get(element, bits.dtype))
        )
        arguments += [k.folder / f"{name}.npy", "--save", f"{number}={k.folder / name}.saved.npy"]
    parameters = ", ".join(f"%{name}: !pto.ptr<{e.name}>" for name, (e, _) in tensors.items())
    head = f'module attributes {{pto.target_arch = "{"a5" if k.is_a5 else "a3"}"}} {{'
    file = k.folder / "kernel.pto"
    file.write_text("\n".join([head, f"func.func @test({parameters}) {{", *k.lines, "return } }"]))
    done = run(file, *arguments, soc=k.soc, strict=strict, folder=k.folder)
    if k.goes_through_ascend_c and done.status == 0:
        k.rerun_as_ascend_c(file, *arguments, soc=k.soc, strict=strict, folder=k.folder)
    saved = {
        name: element.decode(np.load(path).view(element.storage))
        for name, (element, _) in tensors.items()
        if (path := k.folder / f"{name}.saved.npy").exists()
    }
    return done, saved
