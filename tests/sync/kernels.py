"""Writes small .pto kernels without sync, and runs them with the `tilewright` command."""

import json
import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from folders import BIN

LANES = 2048

TYPES = f"""
!tile = !pto.tile_buf<vec, 1x{LANES}xf32>
!view = !pto.tensor_view<?x?xf32>
!row = !pto.partition_tensor_view<1x{LANES}xf32>
"""


def without_sync(text):
    return re.sub(r".*pto\.(set_flag|wait_flag|barrier)\b.*\n|.*_flag_dyn.*\n", "", text)


def expand(body):
    """Spells out `tile %t at 8192`, `load %t, %x[%i]`, `store` and `add %d, %a, %b`."""
    names = iter(range(1 << 30))

    def place(match):
        address = f"%at{next(names)}"
        return (
            f"{address} = arith.constant {match[2]} : i64\n"
            f"{match[1]} = pto.alloc_tile addr = {address} : !tile"
        )

    def transfer(match):
        verb, tile, pointer, row = match.groups()
        window = f"%w{next(names)}"
        ends = [f"{window} : !row", f"{tile} : !tile"][:: 1 if verb == "load" else -1]
        return (
            f"{window}v = pto.make_tensor_view {pointer}, shape = [%c4096, %c{LANES}], "
            f"strides = [%c{LANES}, %c1] : !view\n"
            f"{window} = pto.partition_view {window}v, offsets = [{row}, %c0], "
            f"sizes = [%c1, %c{LANES}] : !view -> !row\n"
            f"pto.t{verb} ins({ends[0]}) outs({ends[1]})"
        )

    body = re.sub(r"\btile (%\w+) at (\d+)", place, body)
    body = re.sub(r"\b(load|store) (%[\w#]+), (%\w+)\[(%\w+)\]", transfer, body)
    body = re.sub(
        r"\badd (%\w+), (%\w+), (%\w+)",
        r"pto.tadd ins(\2, \3 : !tile, !tile) outs(\1 : !tile)",
        body,
    )
    body = re.sub(r"\bfill (%\w+), (%\w+)", r"pto.texpands ins(\2 : f32) outs(\1 : !tile)", body)
    numbers = sorted(set(re.findall(r"%c(\d+)\b", body)))
    floats = sorted(set(re.findall(r"%f(\d+)\b", body)))
    return "\n".join(
        [
            *(f"%c{n} = arith.constant {n} : index" for n in numbers),
            *(f"%f{n} = arith.constant {n}.0 : f32" for n in floats),
            body,
        ]
    )


def kernel(body, helpers=""):
    """@k(%x, %y, %n), whose tensors have rows of one tile each."""
    return (
        f"{TYPES}{helpers}\nfunc.func @k(%x: !pto.ptr<f32>, %y: !pto.ptr<f32>, %n: index) "
        f"attributes {{pto.entry}} {{\n{expand(body)}\nreturn\n}}\n"
    )


@dataclass
class Tools:
    folder: Path
    soc: str

    def sync(self, text, step="--pto-insert-sync"):
        done = subprocess.run(
            [BIN / "tilewright-opt", step],
            input=text,
            env=os.environ | {"TILEWRIGHT_SOC": self.soc},
            capture_output=True,
            text=True,
            check=False,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    def launch(self, text, *arguments):
        """The report of a strict run, with the sync that the text has."""
        source, report = self.folder / "kernel.pto", self.folder / "report.json"
        source.write_text(text)
        command = [BIN / "tilewright", "run", source, *arguments, "--soc", self.soc, "--strict"]
        done = subprocess.run(
            [*map(str, command), "--report", report], capture_output=True, text=True, check=False
        )
        assert done.returncode == 0, done.stdout + done.stderr + text
        return json.loads(report.read_text())

    def run(self, text, x, n=0, blocks=1):
        """Row i of %x holds x[i] in every lane. Returns the same of %y, and the cycles."""
        rows = np.repeat(np.float32(x)[:, None], LANES, axis=1)
        np.save(self.folder / "x.npy", rows)
        result = self.folder / "y.npy"
        arguments = [self.folder / "x.npy", f"zeros:{len(x)}x{LANES}:f32", n, "--blocks", blocks]
        report = self.launch(text, *arguments, "--save", f"1={result}")
        y = np.load(result)
        assert (y == y[:, :1]).all()
        return y[:, 0].tolist(), report["cycles"]
