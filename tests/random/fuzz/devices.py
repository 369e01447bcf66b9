"""Runs batches of programs through the runners of tests/tools/cases."""

import os
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from . import tools
from .text import kernel_text

# Only an endless loop comes near this.
TIMEOUT_SECONDS = 600


@dataclass
class Outcome:
    # The contents of each buffer, or None after an error or a crash.
    memory: dict | None
    printed: str
    device: str = ""


def write_case(stem, program):
    buffers = program.buffers
    numbers = [program.blocks, len(buffers)]
    for buffer in buffers:
        numbers += [buffer.data.nbytes, int(buffer.touches_upper_fence)]
    numbers.append(len(program.tensors) + len(program.scalars))
    for t in program.tensors:
        numbers += [buffers.index(t.buffer), t.element.size, t.offset, len(t.sizes)]
        numbers += [n for axis in zip(t.sizes, t.strides, strict=True) for n in axis]
    for scalar, stored in program.scalars.items():
        numbers += [int.from_bytes(stored.tobytes(), "little"), scalar.element.size, 0, 0]
    stem.with_suffix(".launch").write_text(" ".join(map(str, numbers)) + "\n")
    stem.with_suffix(".in").write_bytes(b"".join(buffer.data.tobytes() for buffer in buffers))
    stem.with_suffix(".mlir").write_text(kernel_text(program))


def read_memory(stem, program):
    if not stem.with_suffix(".out").exists():
        return None
    with stem.with_suffix(".out").open("rb") as file:
        return {b: np.frombuffer(file.read(b.data.nbytes), b.data.dtype) for b in program.buffers}


class Device:
    """A device of the library, chosen by environment variables."""

    name = ""
    lacks = ()

    def __init__(self, **environment):
        self.environment = environment

    def why_missing(self):
        return None

    def prepare_runner(self, folder, stems):
        return [tools.path("run_cases")]

    def run(self, programs):
        # The files of a batch that cannot be compiled stay, as the message names them.
        folder = Path(tempfile.mkdtemp(prefix="tilewright-random-"))
        stems = [folder / str(number) for number in range(len(programs))]
        for stem, program in zip(stems, programs, strict=True):
            write_case(stem, program)
        runner = self.prepare_runner(folder, stems)
        environment = os.environ | self.environment | {"TILEWRIGHT_CACHE_DIR": str(folder)}

        printed = []
        while len(printed) < len(programs):
            command = [*runner, folder, str(len(printed)), str(len(programs))]
            done = subprocess.run(
                command, capture_output=True, text=True, env=environment, timeout=TIMEOUT_SECONDS
            )
            printed += done.stdout.split("\f")[:-1]
            if done.returncode != 0:
                assert len(printed) < len(programs), done.stderr
                printed.append(f"exit status {done.returncode}\n{done.stderr}")

        memories = map(read_memory, stems, programs)
        outcomes = [Outcome(*run, self.name) for run in zip(memories, printed, strict=True)]
        shutil.rmtree(folder)
        return outcomes


class Avx2(Device):
    def __init__(self):
        super().__init__(TILEWRIGHT_DEVICE="cpu", TILEWRIGHT_CPU_ISA="avx2")

    def why_missing(self):
        has_it = "avx2" in Path("/proc/cpuinfo").read_text().split()
        return None if has_it else "this processor has no AVX2"


class EmulatedNeon(Device):
    """Links all the kernels of a batch into one Arm program, for qemu."""

    def why_missing(self):
        if shutil.which("qemu-aarch64") and tools.path("aarch64_runner").exists():
            return None
        return "it needs qemu-user and libstdc++-12-dev-arm64-cross"

    def prepare_runner(self, folder, stems):
        objects = tools.emit_objects("neon", [stem.with_suffix(".mlir") for stem in stems])
        table = [".data", ".balign 8", ".globl linked_kernels", "linked_kernels:"]
        for number, file in enumerate(objects):
            symbols = ("tilewright_kernel", "tilewright_needs")
            tools.run("llvm-objcopy", *(f"--redefine-sym={s}={s}_{number}" for s in symbols), file)
            table += [f".quad {symbol}_{number}" for symbol in symbols]
        (folder / "table.s").write_text("\n".join(table) + "\n")

        inputs = [tools.path("aarch64_runner"), folder / "table.s", *objects]
        flags = ["--target=aarch64-linux-gnu", "-fuse-ld=lld", "-static"]
        tools.run("compiler", *flags, *inputs, "-o", folder / "runner")
        return ["qemu-aarch64", "-cpu", "cortex-a53", folder / "runner"]


class Model(Device):
    """The model of an Ascend chip. A finding, or a warning, fails the launch."""

    def __init__(self, soc, lacks=()):
        super().__init__(TILEWRIGHT_DEVICE="model", TILEWRIGHT_SOC=soc, TILEWRIGHT_THREADS="1")
        self.name = f"on {soc}"
        self.lacks = lacks


MODELS = {soc: Model(soc) for soc in ("Ascend910B1", "Ascend950PR_9599")}
DEVICES = {"host": Device(TILEWRIGHT_DEVICE="cpu"), "avx2": Avx2(), "neon": EmulatedNeon()}
