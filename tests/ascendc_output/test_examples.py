"""The kernels of all examples give the values of their PTO as Ascend C, in about its cycles."""

import os
import sys

import numpy as np
import pytest
from folders import BUILD, PROJECT
from routes import P310, SOCS, Case, compare, output_of, parameter_types

DTYPES = {"f16": "f2", "f32": "f4", "i32": "i4", "i64": "i8"}

# Blocks, then a shape for each tensor and a value for each scalar. A list is a tensor's values.
CPP = {
    "hello": [(4, (4,))],
    "vector_add": [(16, (n,), (n,), (n,)) for n in (8192, 8191, 1)],
    "fused_add_relu_mul": [(8, (400037,), (400037,), 0.5, 1.5)],
    "softmax_tile": [(8, (8, 1024), (8, 1024))],
    "softmax_double_buffer": [(1, (2, 1024), (2, 1024))],
    "softmax_buffer": [(1, (n,), (n,), [n]) for n in (256, 1000, 4096)],
    "matmul": [(4, (300, 700), (700, 500), (500,), (300, 500))],
}
PYTHON = {
    "add": [(16, (8192,), (8192,), (8192,), 8192)],
    "softmax_rows": [(8, (200, 250), (200, 250)), (2, (125, 98), (125, 98))],
    "layer_norm": [(8, (60, 1000), (1000,), (1000,), (60, 1000), 1e-5)],
    "matmul": [(4, (250, 300), (300, 200), (250, 200))],
    "linear": [(6, (100, 200), (150, 200), (150,), (100, 150))],
    "forward_kernel": [(3, (5000,), (5000,), (5000,), 5000, 1.5)],
    "backward_kernel": [(3, (5000,), (5000,), (5000,), (5000,), 5000, 1.5)],
}
# With the types of their parameters.
PTO = {
    "add_relu_mul": ("f32 f32 i64", (2, (90000,), (90000,), 90000)),
    "softmax": ("f32 f32 i64 i64", (2, (70, 200), (70, 200), 70, 200)),
    "matmul": ("f16 f16 f32 i64 i64 i64", (1, (256, 768), (256, 768), (256, 256), 256, 256, 768)),
}


def case_of(file, types, launch):
    rng = np.random.default_rng(7)
    arguments = []
    for type, given in zip(types, launch[1:], strict=True):
        dtype = next(dtype for name, dtype in DTYPES.items() if name in type)
        values = rng.uniform(-1, 1, given) if isinstance(given, tuple) else given
        arguments.append(np.asarray(values, dtype))
    return Case(file, arguments, launch[0])


def cases_of(files, launches, soc):
    return [
        case_of(file, parameter_types(file), launch)
        for name, file in files.items()
        for launch in launches[name]
        if soc != P310 or "tile.matmul" not in file.read_text()
    ]


@pytest.fixture(scope="module")
def cpp_kernels(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cpp")
    files = {name: folder / f"{name}.mlir" for name in CPP}
    for name, file in files.items():
        file.write_text(output_of(BUILD / "examples" / name, "--emit", "tile"))
    return files


@pytest.fixture(scope="module")
def python_kernels(tmp_path_factory):
    """Of a kernel that a tutorial compiles several times, the last."""
    folder = tmp_path_factory.mktemp("python")
    run_all = "import runpy, sys; [runpy.run_path(f, run_name='__main__') for f in sys.argv[1:]]"
    tutorials = sorted(PROJECT.glob("examples/python/0*.py"))
    environment = {"TILEWRIGHT_DUMP_DIR": folder, "TILEWRIGHT_CACHE_DIR": folder / "cache"}
    if preload := os.environ.get("TILEWRIGHT_TEST_PRELOAD"):
        environment |= {"LD_PRELOAD": preload, "ASAN_OPTIONS": "detect_leaks=0"}
    output_of(sys.executable, "-c", run_all, *tutorials, PYTHONPATH=BUILD / "python", **environment)
    files = {file.name.split(".")[0]: file for file in folder.glob("*.tile.mlir")}
    assert files.keys() == PYTHON.keys()
    return files


@pytest.mark.parametrize("soc", SOCS)
def test_cpp_examples(cpp_kernels, soc, tmp_path):
    compare(cases_of(cpp_kernels, CPP, soc), soc, tmp_path, auto_sync="on")


@pytest.mark.parametrize("soc", SOCS)
def test_python_tutorials(python_kernels, soc, tmp_path):
    compare(cases_of(python_kernels, PYTHON, soc), soc, tmp_path, auto_sync="on")


@pytest.mark.parametrize("soc", [soc for soc in SOCS if soc != P310])
def test_pto_examples(soc, tmp_path):
    cases = [
        case_of(PROJECT / f"examples/pto/{name}.pto", types.split(), launch)
        for name, (types, launch) in PTO.items()
    ]
    compare(cases, soc, tmp_path, auto_sync="on")


def test_buffers_that_fill_the_ub(cpp_kernels, tmp_path):
    file = cpp_kernels["softmax_buffer"]
    launch = (1, (16384,), (16384,), [16384])
    compare([case_of(file, parameter_types(file), launch)], P310, tmp_path)
