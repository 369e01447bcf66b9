"""The programs of the build and of the toolchain that these tests run."""

import functools
import json
import os
import re
import subprocess
from pathlib import Path

PROJECT = Path(__file__).parents[3]


@functools.cache
def path(name):
    build = Path(os.environ.get("TILEWRIGHT_BUILD_DIR", PROJECT / "build"))
    paths = json.loads((build / "tests/random/tools.json").read_text())
    return Path(paths["llvm"], name) if name.startswith("llvm-") else Path(paths[name])


def run(name, *arguments):
    done = subprocess.run([path(name), *arguments], capture_output=True, text=True)
    assert done.returncode == 0, f"{name} ended with status {done.returncode}:\n{done.stderr}"
    return done.stdout


def emit_objects(isa, kernel_files):
    """Compiles the kernels, and checks that the loader could resolve all that they call.

    On its own, LLVM may add calls to memset, to libm or to compiler-rt.
    """
    run("emit_object", isa, *kernel_files)
    objects = [file.with_suffix(".o") for file in kernel_files]
    loader = (PROJECT / "src/cpu/loader.cpp").read_text()
    known = re.findall(r"TILEWRIGHT_SERVICE\((\w+)\)", loader)
    uses = run("llvm-nm", "--undefined-only", "--print-file-name", *objects).splitlines()
    unknown = [use for use in uses if use.split()[-1] not in known]
    assert not unknown, "the loader cannot resolve these:\n" + "\n".join(unknown)
    return objects
