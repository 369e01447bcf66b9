"""Writes a .pto kernel of many cases, runs it on the model, and compares what it stores.

    k.case("a label for failures")
    a = k.load(F32, values)
    k.expect(k.op("texp", a, out=k.like(a)), np.exp(values), ulps=1)
    k.check()

Arrays hold values, not bits: float64, or Python integers. A barrier follows every instruction.
"""

import json
import re
import subprocess
from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np
import pytest
from folders import COMMAND
from fuzz.elements import F16, F32, FLOATS, Element

A2A3 = "Ascend910B1"
A5 = "Ascend950PR_9599"


def round_up(value, unit):
    return -(-value // unit) * unit


def rounded(element, values):
    """The nearest values that the type holds. Integers wrap."""
    return element.decode(element.encode(values))


@dataclass(frozen=True)
class Value:
    name: str
    type: str


@dataclass(frozen=True)
class Tile:
    name: str
    element: Element
    shape: tuple[int, int]
    valid: tuple[int, int]
    address: int
    loc: str = "vec"
    blayout: str = "row_major"
    slayout: str = "none_box"
    fractal: int = 512
    pad: int = 0
    is_dynamic: bool = False

    @property
    def size(self):
        return self.shape[0] * self.shape[1] * self.element.size

    @property
    def type(self):
        rows, cols = ("?", "?") if self.is_dynamic else self.valid
        return (
            f"!pto.tile_buf<loc={self.loc}, dtype={self.element.name}, rows={self.shape[0]}, "
            f"cols={self.shape[1]}, v_row={rows}, v_col={cols}, blayout={self.blayout}, "
            f"slayout={self.slayout}, fractal={self.fractal}, pad={self.pad}>"
        )


@dataclass(frozen=True)
class Expectation:
    label: str
    element: Element
    offset: int
    is_transposed: bool
    values: np.ndarray
    tolerance: np.ndarray | None

    def compare(self, stored):
        shape = self.values.shape
        bits = stored[self.offset : self.offset + self.values.size]
        bits = bits.reshape(shape[::-1]).T if self.is_transposed else bits.reshape(shape)
        got = self.element.decode(bits)
        is_right = bits == self.element.encode(self.values)
        if self.element in FLOATS:
            is_right |= np.isnan(got) & np.isnan(self.values)
        if self.element in FLOATS and self.tolerance is not None:
            is_right |= np.isfinite(self.values) & (np.abs(got - self.values) <= self.tolerance)
        if is_right.all():
            return None
        at = tuple(map(int, np.argwhere(~is_right)[0]))
        wrong = np.count_nonzero(~is_right)
        return f"{self.label}: {wrong} wrong; at {at}, {got[at]} is not {self.values[at]}"


@dataclass(frozen=True)
class Run:
    status: int
    report: dict
    output: str

    @property
    def kinds(self):
        return sorted(finding["kind"] for finding in self.report["findings"])

    @property
    def warnings(self):
        return sorted(warning["kind"] for warning in self.report["warnings"])


def run(file, *arguments, soc=A2A3, strict=True, folder):
    """Runs any .pto file. The kernel must load."""
    report = folder / "report.json"
    report.unlink(missing_ok=True)
    command = [COMMAND, "run", file, *arguments, "--soc", soc, "--report", report]
    done = subprocess.run([*command, *["--strict"] * strict], capture_output=True, text=True)
    output = done.stdout + done.stderr
    assert done.returncode in (0, 1) and report.exists(), output[:4000]
    return Run(done.returncode, json.loads(report.read_text()), output)


class Kernel:
    goes_through_cpp = False
    goes_through_ascend_c = False

    def __init__(self, folder, soc):
        self.folder = folder
        self.soc = soc
        self.is_a5 = soc == A5
        self.lines = []
        # One tensor of each type holds all inputs, and another all results.
        self.tensors = defaultdict(list)
        self.sizes = defaultdict(int)
        self.expectations = []
        self.case("")

    def case(self, *label):
        """Starts again at address 0 of each buffer."""
        self.label = " ".join(str(getattr(part, "name", part)) for part in label)
        self.tops = defaultdict(int)
        self.emit(f"// {self.label}")

    def emit(self, line):
        self.lines.append(line)

    def define(self, text, type, name=None):
        name = f"%{name or f'v{len(self.lines)}'}"
        self.emit(f"{name} = {text} : {type}")
        return Value(name, type)

    def index(self, value):
        return self.define(f"arith.constant {value}", "index")

    def scalar(self, element, value):
        """Integer scalars are signless."""
        bits = int(element.encode(value)) % 2 ** (8 * element.size)
        text = hex(bits) if element in FLOATS else bits
        return self.define(f"arith.constant {text}", element.name.removeprefix("u"))

    def loaded_scalar(self, element, value):
        """The only way to a scalar of an unsigned type."""
        _, offset = self.window("in", element, element.encode([[value]]))
        text = f"pto.load_scalar %in_{element.name}[{self.index(offset).name}]"
        return Value(
            self.define(text, f"!pto.ptr<{element.name}> -> {element.name}").name, element.name
        )

    def tile(self, element, valid, shape=None, *, address=None, name=None, **layout):
        """By default, the smallest shape that holds `valid`, at the next free address."""
        if shape is None:
            rows, cols = (max(extent, 1) for extent in valid)
            block = 32 // element.size
            is_col_major = layout.get("blayout") == "col_major"
            shape = (round_up(rows, block), cols) if is_col_major else (rows, round_up(cols, block))
        tile = Tile("", element, shape, tuple(valid), address, **layout)
        if address is None:
            tile = replace(tile, address=self.tops[tile.loc])
            self.tops[tile.loc] += round_up(tile.size, 32 if tile.loc == "vec" else 512)
        text = f"pto.alloc_tile addr = {self.define(f'arith.constant {tile.address}', 'i64').name}"
        if tile.is_dynamic:
            text += " valid_row = {} valid_col = {}".format(*(self.index(n).name for n in valid))
        return replace(tile, name=self.define(text, tile.type, name).name)

    def like(self, tile, element=None, **options):
        options = {"blayout": tile.blayout, **options}
        return self.tile(element or tile.element, tile.valid, tile.shape, **options)

    def subview(self, tile, corner, valid, shape=None):
        part = replace(tile, valid=valid, shape=shape or valid)
        row, col, rows, cols = (self.index(n).name for n in (*corner, *valid))
        text = f"pto.subview {tile.name}[{row}, {col}] sizes {list(part.shape)}"
        if part.valid != part.shape:
            text += f" valid [{rows}, {cols}]"
        return replace(part, name=self.define(text, f"{tile.type} -> {part.type}").name)

    def window(self, role, element, bits, is_transposed=False):
        """Appends a matrix to the tensor of inputs or of results. Gives it and its offset."""
        key = (role, element)
        offset = self.sizes[key]
        self.sizes[key] += bits.size
        self.tensors[key].append((bits.T if is_transposed else bits).ravel())
        rows, cols = bits.shape
        start, zero, one, height, width = (self.index(n).name for n in (offset, 0, 1, rows, cols))
        pointer = f"!pto.ptr<{element.name}>"
        first = self.define(
            f"pto.addptr %{role}_{element.name}, {start}", f"{pointer} -> {pointer}"
        )
        strides, layout = (f"{one}, {height}", "dn") if is_transposed else (f"{width}, {one}", "nd")
        view = self.define(
            f"pto.make_tensor_view {first.name}, shape = [{height}, {width}], "
            f"strides = [{strides}] {{layout = #pto.layout<{layout}>}}",
            f"!pto.tensor_view<?x?x{element.name}>",
        )
        type = f"!pto.partition_tensor_view<{rows}x{cols}x{element.name}>"
        text = f"pto.partition_view {view.name}, offsets = [{zero}, {zero}], "
        window = self.define(f"{text}sizes = [{height}, {width}]", f"{view.type} -> {type}")
        return Value(window.name, type), offset

    def op(self, name, *inputs, out=(), inside="", attributes=""):
        """`inside` are the attributes that stand in `ins`. Gives `out`."""

        def listed(operands, text=""):
            names = ", ".join(each.name for each in operands)
            return f"({names}{text} : {', '.join(each.type for each in operands)})"

        line = f"pto.{name} ins{listed(inputs, inside)}"
        if out:
            line += f" outs{listed(out if isinstance(out, tuple) else [out])}"
        self.emit(f"{line} {attributes}")
        self.emit("pto.barrier <PIPE_ALL>")
        return out

    def load(self, element, values, shape=None, **options):
        values = np.atleast_2d(values)
        return self.load_into(self.tile(element, values.shape, shape, **options), values)

    def load_into(self, tile, values):
        is_transposed = (tile.blayout, tile.slayout) == ("col_major", "none_box")
        window, _ = self.window("in", tile.element, tile.element.encode(values), is_transposed)
        return self.op("tload", window, out=tile)

    def store(self, tile):
        is_transposed = (tile.blayout, tile.slayout) == ("col_major", "none_box")
        blank = np.full(tile.valid, 0x55, tile.element.storage)
        window, offset = self.window("out", tile.element, blank, is_transposed)
        self.op("tstore", tile, out=window)
        return offset, is_transposed

    def expect(self, tile, values, *, ulps=None, error=None):
        """The valid lanes are `values` rounded to the type, or within a tolerance of them."""
        element = tile.element
        values = np.asarray(values).astype(np.float64 if element in FLOATS else object)
        values = np.broadcast_to(values, tile.valid)
        tolerance = error if ulps is None else ulps * element.ulp(values)
        self.expectations.append(
            Expectation(self.label, element, *self.store(tile), values, tolerance)
        )

    def run(self, strict=True):
        arguments, saves, parameters = [], [], []
        for number, ((role, element), parts) in enumerate(self.tensors.items()):
            file = self.folder / f"{role}_{element.name}.npy"
            bits = np.concatenate(parts)
            np.save(file, bits.view({F16: np.float16, F32: np.float32}.get(element, bits.dtype)))
            arguments.append(file)
            parameters.append(f"%{file.stem}: !pto.ptr<{element.name}>")
            if role == "out":
                saves += ["--save", f"{number}={file.with_suffix('.saved.npy')}"]
        kernel = self.folder / "kernel.pto"
        head = f'module attributes {{pto.target_arch = "{"a5" if self.is_a5 else "a3"}"}} {{'
        lines = [head, f"func.func @test({', '.join(parameters)}) {{", *self.lines, "return } }"]
        kernel.write_text("\n".join(lines))
        options = {"soc": self.soc, "strict": strict, "folder": self.folder}
        result = run(kernel, *arguments, *saves, **options)
        # With this warning the .pto does what it says, and the C++ what the library would.
        if self.goes_through_cpp and result.status == 0 and "unsupported" not in result.warnings:
            self.compare_with_cpp(kernel, result, *arguments, *saves, **options)
        if self.goes_through_ascend_c and result.status == 0 and self.expectations:
            self.rerun_as_ascend_c(kernel, *arguments, *saves, **options)
        return result

    def rerun_as_ascend_c(self, kernel, *arguments, **options):
        """Leaves its results in the place of the PTO's, for `check`."""
        source = kernel.with_suffix(".asc")
        emit = [COMMAND, "compile", kernel, "--soc", self.soc, "--emit", "ascendc", "-o", source]
        done = subprocess.run(emit, capture_output=True, text=True)
        if "has no form in Ascend C" in done.stderr:
            pytest.skip(done.stderr.splitlines()[0])
        assert done.returncode == 0, done.stderr
        # The rings of queues. No test starts more blocks than this.
        if ring := re.search(r"pointer to (\d+) bytes for each block", source.read_text()):
            arguments = (*arguments, f"zeros:{4 * int(ring[1])}:u8")
        result = run(source, *arguments, "--cce-auto-sync", "off", **options)
        assert result.status == 0, result.output[:4000]

    def compare_with_cpp(self, kernel, expected, *arguments, **options):
        def saved():
            return {file.name: file.read_bytes() for file in self.folder.glob("*.saved.npy")}

        source = kernel.with_suffix(".cpp")
        emit = [COMMAND, "compile", kernel, "--soc", self.soc, "--emit", "pto-cpp", "-o", source]
        done = subprocess.run(emit, capture_output=True, text=True)
        if done.returncode != 0:
            pytest.skip(done.stderr.splitlines()[0])
        values = saved()
        result = run(source, *arguments, **options)
        assert result.status == 0, result.output[:4000]
        assert saved() == values
        # These are printed as two instructions, or the C++ library has sync of its own round them.
        if not re.search(r"pto\.t(addrelu|(add|sub)s?c|scatter) |scaling", kernel.read_text()):
            assert result.report["cycles"] == expected.report["cycles"]

    def check(self, strict=True):
        """The run is clean, and stores all that is expected."""
        result = self.run(strict)
        assert result.status == 0, result.output[:4000]
        assert self.expectations
        saved = {
            element: np.load(self.folder / f"out_{element.name}.saved.npy").view(element.storage)
            for element in {each.element for each in self.expectations}
        }
        faults = [fault for e in self.expectations if (fault := e.compare(saved[e.element]))]
        assert not faults, "\n".join([f"{len(faults)} cases fail:", *faults[:20]])
        return result
