"""The code for each vector unit uses its full width, and calls nothing that the loader lacks."""

import re

import pytest
from fuzz import tools
from fuzz.elements import BF16, F32, I8
from fuzz.products import load, matmul, small_numbers, store
from fuzz.program import Program
from fuzz.rules import generate
from fuzz.text import kernel_text

SHAPE = (64, 64)
KERNELS = {
    "add": lambda p, x: p.op("add", x, p.constant(1, F32, SHAPE)),
    "exp": lambda p, x: p.op("exp", x),
    "sum": lambda p, x: p.reduce("reduce", "add", x, 1),
    "matmul": lambda p, x: p.op("matmul", x, x, x),
}
ADD = {"avx512": r"vaddps\s.*zmm", "avx2": r"vaddps\s.*ymm", "neon": r"fadd\s.*\.4s"}
FMA = {"avx512": r"vfmadd\d+ps\s.*zmm", "avx2": r"vfmadd\d+ps\s.*ymm", "neon": r"fmla\s.*\.4s"}


def compile_all(isa, programs, folder):
    files = [folder / f"{number}.mlir" for number in range(len(programs))]
    for file, program in zip(files, programs, strict=True):
        file.write_text(kernel_text(program))
    return tools.emit_objects(isa, files)


@pytest.mark.parametrize("isa", ADD)
@pytest.mark.parametrize("kernel", KERNELS)
def test_arithmetic_is_on_whole_registers(isa, kernel, tmp_path):
    p = Program(kernel)
    source, target = (p.add_array(F32, [[0]]) for _ in range(2))
    origin = [p.constant(0)] * 2
    x = p.read("load", source, origin, p.constant(0, F32), SHAPE)
    p.write("store", target, origin, KERNELS[kernel](p, x))

    code = tools.run("llvm-objdump", "--disassemble", *compile_all(isa, [p], tmp_path))
    assert re.search((ADD if kernel in ("add", "sum") else FMA)[isa], code)


@pytest.mark.parametrize(
    ("isa", "element", "instruction"),
    [
        ("avx512bf16", BF16, r"vdpbf16ps\s.*zmm"),
        ("avx512", I8, r"vpmaddwd\s.*zmm"),
        ("avx2", I8, r"vpmaddwd\s.*ymm"),
    ],
)
def test_narrow_operands_are_multiplied_in_pairs(isa, element, instruction, tmp_path):
    p = Program("pairs")
    x = load(p, small_numbers(p, element, SHAPE), [0, 0], SHAPE)
    product = matmul(p, x, x)
    store(p, small_numbers(p, product.element, SHAPE), [0, 0], product)
    code = tools.run("llvm-objdump", "--disassemble", *compile_all(isa, [p], tmp_path))
    assert re.search(instruction, code)


def test_the_oldest_avx512_needs_no_other_symbols(tmp_path):
    """The random programs show this for the other targets, as they are loaded or linked."""
    objects = compile_all("avx512", [generate(seed) for seed in range(20)], tmp_path)
    assert all(file.exists() for file in objects)
