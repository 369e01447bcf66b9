"""Correct kernels with hand-written sync, and arguments that take each through several trips."""

from folders import PROJECT

ONE_CORE = {
    "examples/pto/add_relu_mul.pto": "rand:90000:f32 zeros:90000:f32 90000 --blocks 2",
    "examples/pto/softmax.pto": "rand:70x200:f32 zeros:70x200:f32 70 200 --blocks 2",
    "examples/pto/matmul.pto": "rand:256x768:f16 rand:256x768:f16 zeros:256x256:f32 256 256 768",
    "benchmarks/long_loop.pto": "rand:65536:f32 5",
}
ARGUMENTS = ONE_CORE | {
    f"tests/kernels/{path.name}": path.read_text().splitlines()[0].removeprefix("// Arguments:")
    for path in sorted((PROJECT / "tests/kernels").glob("*.pto"))
}


def load(name):
    return (PROJECT / name).read_text(), ARGUMENTS[name].split()
