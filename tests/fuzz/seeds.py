"""The inputs that each fuzzer starts from, made of the repository's examples and tests."""

import io
import itertools
import re
import subprocess
import tempfile
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]

# What include/compat/tw/cce.h makes of the keywords, so that no preprocessor is needed.
MARKS = {
    "__global__": "__tw_global__",
    "__aicore__": "__tw_aicore__",
    "AICORE": "[aicore]",
    "__host__": "__tw_host__",
    "__vector__": "__tw_cores__(vector)",
    "__cube__": "__tw_cores__(cube)",
    "__mix__": "__tw_cores__",
    "KERNEL_TASK_TYPE_DEFAULT": "__tw_cores__",
}


def files(*suffixes):
    paths = (path for top in ("examples", "src/cli", "tests") for path in (ROOT / top).rglob("*"))
    return sorted(path for path in paths if path.suffix in suffixes)


def modules(suffix):
    """Short ones, as most mutations of a long one are refused for the same reasons."""
    for path in files(suffix):
        for piece in path.read_bytes().split(b"// -----"):
            text = re.sub(rb"(?m)^\s*//.*\n|^ +", b"", piece)
            yield text
            functions = re.findall(rb"(?ms)^func\.func .*?^return\n}\n", text)
            aliases = b"".join(re.findall(rb"(?m)^[!#].*\n", text))
            if len(functions) > 1:
                yield from (aliases + function for function in functions)


def in_generic_form(build, suffix):
    """That form reaches the verifiers with what the usual one cannot spell."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "all.mlir"
        path.write_bytes(b"\n// -----\n".join(modules(suffix)))
        command = [build / "bin/tilewright-opt", "--split-input-file", "--mlir-print-op-generic"]
        printed = subprocess.run([*command, path], capture_output=True).stdout
    return [re.sub(rb"(?m)^ +", b"", text) for text in printed.split(b"// -----")]


def pto(build):
    return [*modules(".pto"), *in_generic_form(build, ".pto")]


def tile(build):
    return [*modules(".mlir"), *in_generic_form(build, ".mlir")]


def npy(_build):
    types, shapes = ("?", "i1", ">u2", "<f2", ">f4", "i8"), ((), (0,), (3,), (2, 3, 2))
    for dtype, shape, order, version in itertools.product(types, shapes, "CF", (1, 2, 3)):
        file = io.BytesIO()
        np.lib.format.write_array(file, np.ones(shape, dtype, order), (version, 0))
        yield file.getvalue()


def kernel(build):
    yield from (path.read_bytes() for path in files(".twk"))
    sources = ["examples/pto/add_relu_mul.pto", "src/cli/selftest/examples/hello.mlir"]
    with tempfile.TemporaryDirectory() as folder:
        for source in sources:
            path = Path(folder) / "kernel.twk"
            command = [build / "bin/tilewright", "compile", source, "--emit", "kernel", "-o", path]
            subprocess.run(command, cwd=ROOT, check=True, capture_output=True)
            yield path.read_bytes()


def launch(_build):
    for path in files(".asc", ".cce", ".ii"):
        text = path.read_text(encoding="latin-1")
        text = re.sub("|".join(MARKS), lambda word: MARKS[word[0]], text)
        text = re.sub(r"(?m)^#include .(.*).$", r'# 1 "\1" 1 3\n# 2 "caf\\303\\251.cpp" 2', text)
        yield text.encode("latin-1")


READERS = {each.__name__: each for each in (pto, tile, npy, kernel, launch)}
