"""Configures lit. To run one test: `.venv/bin/lit -v build/tests/lit/tile/ops.mlir`."""

# lit defines `config` before it runs this file.
# ruff: noqa: F821

import atexit
import os
import shutil
import tempfile
from pathlib import Path

import lit.formats

config.name = "tilewright"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir", ".pto", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = str(Path(__file__).parent)

config.substitutions += [
    ("%python", config.python),
    ("%project", config.project_dir),
    ("%build", config.build_dir),
    ("%exits", f"sh {config.test_source_root}/Inputs/exits.sh"),
    ("%clang", f"{config.clang} -std=c++20 -I{config.project_dir}/include"),
    ("%user_cxx", f"{config.user_cxx} -std=c++20 -I{config.project_dir}/include"),
]

config.environment["PATH"] = os.pathsep.join(
    [
        f"{config.build_dir}/bin",
        f"{config.build_dir}/examples",
        config.filecheck_dir,
        config.llvm_tools_dir,
        config.environment["PATH"],
    ]
)

# Every run starts with an empty kernel cache, and leaves the user's alone.
cache = tempfile.mkdtemp(prefix="tilewright-lit-")
atexit.register(shutil.rmtree, cache, ignore_errors=True)
config.environment["TILEWRIGHT_CACHE_DIR"] = cache
