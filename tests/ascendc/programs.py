"""Many small kernels in one file of Ascend C, so that they are compiled once.

A case is the body of a function that sees the pointers `x`, `y` and `out`.
"""

import json
import os
import subprocess
import tempfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from folders import COMMAND

FOLDER = tempfile.TemporaryDirectory(prefix="ascendc-")

C_TYPES = {"float16": "half", "float32": "float"}

PRELUDE = """#include "kernel_operator.h"
using namespace AscendC;
using enum TPosition;
#define EVENT(from, to) constexpr auto from##_##to = HardEvent::from##_##to;
TW_HARD_EVENTS(EVENT)  // Both enums have a MAX.
using enum RoundMode;

template <class T>
__aicore__ GlobalTensor<T> global(GM_ADDR address) {
  GlobalTensor<T> tensor;
  tensor.SetGlobalBuffer((__gm__ T*)address);
  return tensor;
}

template <HardEvent event>
__aicore__ void pass() {
  SetFlag<event>(0);
  WaitFlag<event>(0);
}
"""


def c_type(array):
    return C_TYPES.get(array.dtype.name, array.dtype.name + "_t")


@dataclass
class Result:
    out: np.ndarray
    findings: list
    warnings: list
    cycles: int
    printed: str


class Program:
    def __init__(self, name, cores="__vector__", prelude=""):
        self.path = Path(FOLDER.name, name + ".asc")
        self.cores = cores
        self.prelude = PRELUDE + prelude
        self.bodies = []

    def add(self, body):
        self.bodies.append(body)
        return len(self.bodies) - 1

    @cached_property
    def lines(self):
        parameters = "GM_ADDR x, GM_ADDR y, GM_ADDR out"
        text = self.prelude
        for index, body in enumerate(self.bodies):
            text += f"__aicore__ void case{index}({parameters}, int n) {{\n{body}\n}}\n"
        text += f"__global__ {self.cores} void kernel({parameters}, int which, int n) {{\n"
        for index in range(len(self.bodies)):
            text += f"  if (which == {index}) case{index}(x, y, out, n);\n"
        self.path.write_text(text + "}\n")
        return self.path.read_text().splitlines()

    def run(self, case, x, y, out, n=0, *, soc="Ascend910B1", blocks=1, environment=None):
        assert self.lines
        files = [self.path.with_suffix(f".{name}.npy") for name in ("x", "y", "out")]
        for file, array in zip(files, (x, y, out), strict=True):
            np.save(file, np.ascontiguousarray(array))
        saved, report = self.path.with_suffix(".saved.npy"), self.path.with_suffix(".json")
        saved.unlink(missing_ok=True)
        report.unlink(missing_ok=True)
        options = [
            "--soc",
            soc,
            "--blocks",
            str(blocks),
            "--report",
            report,
            "--save",
            f"2={saved}",
        ]
        done = subprocess.run(
            [COMMAND, "run", self.path, *files, str(case), str(n), *options],
            env=os.environ | {"TILEWRIGHT_CACHE_DIR": FOLDER.name + "/cache"} | (environment or {}),
            capture_output=True,
            text=True,
            timeout=600,
        )
        assert report.exists(), done.stderr
        facts = json.loads(report.read_text())
        assert done.returncode == (1 if facts["findings"] else 0), done.stderr
        values = np.load(saved) if saved.exists() else None
        return Result(values, facts["findings"], facts["warnings"], facts["cycles"], done.stdout)

    def clean(self, *arguments, **options):
        """The values of a run that has nothing to report."""
        result = self.run(*arguments, **options)
        complaints = [each["message"] for each in result.findings + result.warnings]
        assert not complaints, complaints
        return result.out

    def text_at(self, finding):
        """The lines of the kernel that a finding names."""
        assert {place["file"] for place in finding["locations"]} == {str(self.path)}
        return [self.lines[place["line"] - 1].strip() for place in finding["locations"]]


def random(count, dtype, low=-4, high=4, seed=0):
    values = np.random.default_rng(seed).uniform(low, high, count)
    return values.astype(dtype)
