"""Builds many kernels into one program with `tilewright cc`, and launches one at a time."""

import json
import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from folders import COMMAND

HERE = Path(__file__).parent
A2A3 = "Ascend910B1"
A5 = "Ascend950PR_9599"


def call(*words, **environment):
    return subprocess.run(
        list(map(str, words)), env=os.environ | environment, capture_output=True, text=True
    )


def output_of(*words, **environment):
    done = call(*words, **environment)
    assert done.returncode == 0, (done.stdout + done.stderr)[:6000]
    return done.stdout


def hidden_arguments(text, blocks):
    """What a launch adds to a kernel's own arguments, as the head of its emitted C++ lists it."""
    arguments = []
    for meaning in re.findall(r"^//   \w+ +(.*)", text, re.M):
        if share := re.match(r"pointer to (\d+) bytes for each block", meaning):
            arguments.append(np.zeros(int(share[1]) * blocks, "u1"))
        elif meaning.startswith("the number of blocks"):
            arguments.append(np.int64(blocks))
        elif meaning.startswith("the address for signals"):
            arguments.append(np.zeros(1, "u8"))
    return arguments


@dataclass
class Run:
    # The bytes of each array afterwards, by position. None if the launch failed.
    memory: dict | None
    cycles: float
    messages: str


def run_file(file, arguments, folder, *flags, texts=None):
    """`tilewright run`, on arrays and scalars. `texts` replaces scalars, by position."""
    report = folder / "report.json"
    words, values, saved = [*flags, "--report", report], [], {}
    for i, argument in enumerate(arguments):
        if np.ndim(argument) == 0:
            values.append((texts or {}).get(i, argument.item()))
            continue
        # Tile IR needs the shape. A pointer takes raw bytes of any type.
        if file.suffix == ".pto":
            values.append(folder / f"in{i}.bin")
            argument.tofile(values[-1])
        else:
            values.append(folder / f"in{i}.npy")
            np.save(values[-1], argument)
        saved[i] = folder / f"out{i}.npy"
        words += ["--save", f"{i}={saved[i]}"]
    done = call(COMMAND, "run", *words, "--", file, *values)
    if done.returncode != 0:
        return Run(None, 0, done.stdout + done.stderr)
    memory = {i: np.load(array).tobytes() for i, array in saved.items()}
    return Run(memory, json.loads(report.read_text())["cycles"], done.stdout + done.stderr)


@dataclass
class Outcome:
    status: int
    messages: str
    arrays: list

    @property
    def cycles(self):
        return int(re.search(r"(\d+) cycles \(", self.messages)[1])


class Program:
    def __init__(self, folder, text, kernels, *flags, soc=A2A3):
        self.folder = folder
        self.kernels = list(kernels)
        cases = [f"case {i}: runner::launch({name}); break;" for i, name in enumerate(self.kernels)]
        main = ["int main(int, char** words) {", "runner::words = words;"]
        main += ["switch (std::atoi(words[1])) {", *cases, "} }"]
        source = folder / "program.cpp"
        source.write_text("\n".join([text, '#include "runner.h"', *main, ""]))
        flags = ["-O0", f"-I{HERE}", f"--cce-soc-version={soc}", *flags]
        output_of(COMMAND, "cc", *flags, source, "-o", folder / "program")

    @classmethod
    def of_file(cls, name, folder, *flags, soc=A2A3):
        """Has every entry of a file in kernels/ that is no template."""
        file = HERE / "kernels" / name
        entries = re.findall(r"^__global__ AICORE void (\w+)", file.read_text(), re.M)
        return cls(folder, f'#include "{file}"', entries, *flags, soc=soc)

    def launch(self, kernel, *arguments, blocks=1):
        files = [self.folder / f"{i}.bin" for i in range(len(arguments))]
        for file, argument in zip(files, arguments, strict=True):
            np.asarray(argument).tofile(file)
        number = self.kernels.index(kernel)
        done = call(self.folder / "program", number, blocks, *files, TILEWRIGHT_LOG="1")
        assert done.returncode in (0, 1), done.stderr
        arrays = [
            np.fromfile(file, np.asarray(given).dtype).reshape(np.shape(given))
            for file, given in zip(files, arguments, strict=True)
        ]
        return Outcome(done.returncode, done.stdout + done.stderr, arrays)

    def results(self, kernel, *arguments, blocks=1):
        """The arguments after a launch that has no finding."""
        outcome = self.launch(kernel, *arguments, blocks=blocks)
        assert outcome.status == 0, outcome.messages
        return outcome.arrays
