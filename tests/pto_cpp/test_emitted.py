"""What `--emit pto-cpp` prints gives the values and the cycles of its .pto."""

import math
import os
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from folders import COMMAND, PROJECT
from fuzz.model import generate
from fuzz.products import generate_product
from fuzz.text import kernel_text
from programs import A2A3, A5, Program, call, hidden_arguments, output_of, run_file

SEEDS = range(1000, 1040) if os.environ.get("TILEWRIGHT_TEST_LONG") else range(1000, 1006)
BATCH = 20
DTYPES = {"f16": "f2", "f32": "f4"}
# By their C++ types. NumPy has no bf16.
SCALARS = {
    "bool": np.uint8(1),
    "half": np.float16(1.5),
    "float": np.float32(1.5),
    **{f"{u}int{n}_t": np.dtype(f"{u}int{n}").type(3) for u in ("", "u") for n in (8, 16, 32, 64)},
}
MATRICES = "rand:256x768:f16 rand:256x768:f16 zeros:256x256:f32 256 256 768"
WRITTEN_BY_HAND = {
    "examples/pto/add_relu_mul.pto": "rand:90000:f32 zeros:90000:f32 90000 --blocks 2",
    "examples/pto/softmax.pto": "rand:70x200:f32 zeros:70x200:f32 70 200 --blocks 2",
    "examples/pto/matmul.pto": MATRICES,
    "examples/pto_cpp/compiled.mlir": "rand:9001:f32 9001 zeros:9001:f32 9001 0.5 1.5 --blocks 2",
} | {
    file: file.read_text().splitlines()[0].removeprefix("// Arguments:")
    for file in sorted((PROJECT / "tests/kernels").glob("*.pto"))
}


@dataclass
class Case:
    file: Path
    arguments: list
    blocks: int = 1


def argument_of(word):
    if ":" not in word:
        return np.float32(word) if "." in word else np.int64(word)
    how, shape, element = word.split(":")
    values = np.random.default_rng(6).uniform(-1, 1, [*map(int, shape.split("x"))])
    return (values * (how == "rand")).astype(DTYPES[element])


def compare(cases, soc, folder):
    texts = []
    for i, case in enumerate(cases):
        emit = [COMMAND, "compile", case.file, "--soc", soc, "--emit"]
        output_of(*emit, "pto", "-o", folder / f"{i}.pto")
        text = re.sub(
            r'extern "C" (__global__ AICORE void) \w+', r"\1 entry", output_of(*emit, "pto-cpp")
        )
        texts.append(f"namespace case{i} {{\n{text}}}")
    text = "\n".join(["#include <pto/pto-inst.hpp>", *texts])
    program = Program(folder, text, [f"case{i}::entry" for i in range(len(cases))], soc=soc)
    for i, case in enumerate(cases):
        flags = ["--soc", soc, "--blocks", case.blocks]
        expected = run_file(folder / f"{i}.pto", case.arguments, folder, *flags)
        assert expected.memory is not None, expected.messages
        hidden = hidden_arguments(texts[i], case.blocks)
        limit = re.search(r"start at most (\d+)", texts[i])
        started = min(case.blocks, int(limit[1])) if limit else case.blocks
        outcome = program.launch(f"case{i}::entry", *case.arguments, *hidden, blocks=started)
        assert outcome.status == 0, outcome.messages
        assert {k: outcome.arrays[k].tobytes() for k in expected.memory} == expected.memory, (
            case.file
        )
        assert outcome.cycles == round(expected.cycles), case.file


@pytest.mark.parametrize("soc", [A2A3, A5])
def test_kernels_written_by_hand(soc, tmp_path):
    cases = []
    for file, text in WRITTEN_BY_HAND.items():
        words, *rest = re.split(r"--\w+ ", text)
        is_for_a5 = A5 in text
        if is_for_a5 == (soc == A5) or "examples" in str(file):
            blocks = int(rest[0]) if "--blocks" in text else 1
            cases.append(Case(PROJECT / file, [*map(argument_of, words.split())], blocks))
    compare(cases, soc, tmp_path)


def dense_strides(sizes):
    return tuple(math.prod(sizes[axis + 1 :]) for axis in range(len(sizes)))


def case_of(program, file, soc):
    """A random program on dense arrays of its own. None if it cannot run so."""
    if any(t.has_fixed_strides and t.strides != dense_strides(t.sizes) for t in program.tensors):
        return None
    file.write_text(kernel_text(program))
    done = call(COMMAND, "compile", file, "--soc", soc, "--emit", "pto-cpp")
    if "do not fit" in done.stderr or "  bfloat16_t\n" in done.stdout:
        return None
    assert done.returncode == 0, done.stderr
    arguments = []
    for tensor in program.tensors:
        data = tensor.buffer.data
        dense = np.resize(data, max(np.prod(tensor.sizes, dtype=int), 1))
        strides = [] if tensor.has_fixed_strides else dense_strides(tensor.sizes)[:-1]
        sizes = [] if tensor.has_fixed_sizes else tensor.sizes
        arguments += [dense, *map(np.int64, [*sizes, *strides])]
    types = re.search(r"__global__ AICORE void kernel\((.*?)\) \{", done.stdout, re.S)[1].split(",")
    own = len(types) - len(hidden_arguments(done.stdout, 1))
    arguments += [SCALARS[text.split()[0]] for text in types[len(arguments) : own]]
    return Case(file, arguments, program.blocks)


@pytest.mark.parametrize("soc", [A2A3, A5])
@pytest.mark.parametrize("first", SEEDS[::BATCH])
@pytest.mark.parametrize("make", [generate, generate_product], ids=["any", "products"])
def test_random_programs(make, first, soc, tmp_path):
    seeds = SEEDS[SEEDS.index(first) :][:BATCH]
    cases = [case_of(make(seed), tmp_path / f"seed{seed}.mlir", soc) for seed in seeds]
    assert any(cases)
    compare([case for case in cases if case], soc, tmp_path)
