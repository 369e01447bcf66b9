"""Runs kernels on the model twice, as PTO and as the Ascend C that is emitted for them.

    compare([Case(file, [x, np.zeros_like(x), np.float32(2)], blocks=2)], A2A3, tmp_path)

A file is tile IR or PTO. Its arguments are dense arrays, and scalars of the parameters' types. All
the cases of a call are built into one program, as the headers take longest to compile.
"""

import re
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from folders import COMMAND
from programs import A2A3, A5, Program, Run, call, hidden_arguments, output_of, run_file

__all__ = ["A2A3", "A5", "P310", "SOCS", "call", "output_of"]

P310 = "Ascend310P3"
SOCS = [P310, A2A3, A5]
# The most that Ascend C may take, for each cycle of the PTO.
MOST_CYCLES = 1.05
# The warning for the end of a small tensor that several cores of the 310P share.
OVERHANG = "adds zeros to"
TENSOR = re.compile(r"!tile\.tensor<((?:[\d?]+x)+)(\w+)(?:, strides = \[(.*?)\])?>")


@dataclass
class Case:
    file: Path
    arguments: list
    blocks: int = 1
    # For `tilewright run`, the text of scalars whose arguments hold bits, by position.
    texts: dict = field(default_factory=dict)
    flags: tuple = ()


def parameter_types(file):
    """Of the kernel in a file of tile IR."""
    head = re.search(r"func\.func @[^(]+\((.*?)\)(?: attributes .*)? \{\n", file.read_text(), re.S)
    aliases = dict(re.findall(r"^(!\w+) = (.*)", file.read_text(), re.M))
    types = re.findall(r"%[\w.]+: (!tile\.tensor<.*?>|!?\w+)", head[1])
    return [aliases.get(type, type) for type in types]


def emit(case, soc):
    return call(COMMAND, "compile", case.file, "--soc", soc, "--emit", "ascendc", *case.flags)


def run_as_pto(case, soc, folder):
    flags = ["--soc", soc, "--blocks", case.blocks, *case.flags]
    return run_file(case.file, case.arguments, folder, *flags, texts=case.texts)


def open_axes(array, type):
    """The sizes and strides that follow a tensor's pointer."""
    sizes, _, strides = TENSOR.fullmatch(type).groups()
    sizes = sizes.split("x")[:-1]
    strides = strides.split(", ") if strides else ["?"] * len(sizes)
    numbers = [n for n, size in zip(array.shape, sizes, strict=True) if size == "?"]
    numbers += [
        np.prod(array.shape[axis + 1 :], dtype=int)
        for axis, stride in enumerate(strides[:-1])
        if stride == "?"
    ]
    return map(np.int64, numbers)


def run_as_ascend_c(program, entry, case, text):
    types = parameter_types(case.file) if case.file.suffix == ".mlir" else None
    arguments, places = [], {}
    for i, argument in enumerate(case.arguments):
        if np.ndim(argument) > 0:
            places[i] = len(arguments)
        arguments.append(argument)
        if types and np.ndim(argument) > 0:
            arguments += open_axes(argument, types[i])
    arguments += hidden_arguments(text, case.blocks)
    outcome = program.launch(entry, *arguments, blocks=case.blocks)
    warnings = re.findall(r"warning: .*", outcome.messages)
    if case.blocks > 1:
        warnings = [each for each in warnings if OVERHANG not in each]
    if outcome.status != 0 or warnings:
        return Run(None, 0, outcome.messages)
    memory = {i: outcome.arrays[place].tobytes() for i, place in places.items()}
    return Run(memory, outcome.cycles, outcome.messages)


def build(texts, soc, folder, auto_sync):
    parts = ['#include "kernel_operator.h"']
    for i, text in enumerate(texts):
        text = re.sub(r'extern "C" (__global__ .*? void) \w+', r"\1 entry", text)
        parts.append(f"namespace case{i} {{\n{text}}}")
    entries = [f"case{i}::entry" for i in range(len(texts))]
    return Program(folder, "\n".join(parts), entries, f"--cce-auto-sync={auto_sync}", soc=soc)


def compare(cases, soc, folder, most=MOST_CYCLES, auto_sync="off", may_skip=lambda message: False):
    """Returns the ratio of cycles for each case that has run.

    CANN's own sync is off by default, so that a barrier which the output lacks is a finding.
    `may_skip` says which failures of the PTO leave a case out.
    """
    kept, faults = [], []
    for case in cases:
        expected = run_as_pto(case, soc, folder)
        if expected.memory is None:
            assert may_skip(expected.messages), expected.messages
            continue
        done = emit(case, soc)
        if done.returncode != 0:
            faults.append(done.stderr)
            continue
        kept.append((case, expected, done.stdout))
    program = build([text for *_, text in kept], soc, folder, auto_sync)

    ratios = []
    for entry, (case, expected, text) in zip(program.kernels, kept, strict=True):
        got = run_as_ascend_c(program, entry, case, text)
        if got.memory is None:
            faults.append(f"{case.file}: {got.messages[:1500]}")
            continue
        if wrong := [i for i, data in expected.memory.items() if got.memory[i] != data]:
            faults.append(f"{case.file}: arguments {wrong} differ")
        ratios.append(ratio := got.cycles / expected.cycles)
        line = f"{case.file}: {got.cycles} cycles for {expected.cycles:.0f}, {ratio:.3f} times"
        print(line)
        if ratio > most:
            faults.append(line)
    assert not faults, "\n".join(faults)
    return ratios
