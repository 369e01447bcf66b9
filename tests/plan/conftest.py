import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from folders import BIN


@dataclass
class Run:
    report: dict
    arguments: list
    errors: str

    @property
    def kinds(self):
        return [finding["kind"] for finding in self.report["findings"]]

    @property
    def last(self):
        """The last array of a clean run."""
        assert self.kinds == [], self.errors
        return [each for each in self.arguments if isinstance(each, np.ndarray)][-1]

    def busy(self, name):
        return sum(pipe["busy_cycles"] for pipe in self.report["pipes"] if pipe["pipe"] == name)

    @property
    def overlap(self):
        """1 if the pipes take turns, and more as they work at once."""
        return sum(pipe["share"] for pipe in self.report["pipes"] if pipe["pipe"] != "S")


@dataclass
class Command:
    folder: Path
    soc: str

    def file_of(self, text):
        file = self.folder / ("kernel.pto" if "pto." in text else "kernel.mlir")
        file.write_text(text)
        return file

    def run(self, text, *arguments, flags=()):
        """Runs tile IR or PTO under --strict. Arrays are of f32 unless they hold integers."""
        words, saves = [], []
        for index, argument in enumerate(arguments):
            words.append(str(argument))
            if isinstance(argument, np.ndarray):
                words[-1] = self.folder / f"in{index}.npy"
                np.save(words[-1], argument.astype("f4") if argument.dtype == "f8" else argument)
                saves += ["--save", f"{index}={self.folder}/out{index}.npy"]
        report = self.folder / "report.json"
        report.unlink(missing_ok=True)
        command = [BIN / "tilewright", "run", self.file_of(text), *words, *saves, *flags]
        command += ["--soc", self.soc, "--strict", "--report", report]
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode in (0, 1) and report.exists(), done.stderr
        after = [
            np.load(self.folder / f"out{index}.npy") if isinstance(each, np.ndarray) else each
            for index, each in enumerate(arguments if done.returncode == 0 else ())
        ]
        return Run(json.loads(report.read_text()), after, done.stderr)

    def emit(self, text):
        command = [BIN / "tilewright", "compile", self.file_of(text), "--emit", "pto"]
        return subprocess.check_output([*command, "--soc", self.soc], text=True)

    def opt(self, text, *steps):
        command = [BIN / "tilewright-opt", self.file_of(text), *steps]
        environment = os.environ | {"TILEWRIGHT_SOC": self.soc}
        return subprocess.check_output(command, text=True, env=environment)


@pytest.fixture
def a2(tmp_path):
    return Command(tmp_path, "Ascend910B1")


@pytest.fixture(params=["Ascend910B1", "Ascend950PR_9599"])
def chip(tmp_path, request):
    return Command(tmp_path, request.param)
