"""The runs whose pages the tests read."""

from dataclasses import dataclass, replace
from pathlib import Path

from folders import PROJECT


@dataclass(frozen=True)
class Run:
    file: str
    text: bytes
    arguments: str
    other_files: tuple[tuple[str, bytes], ...] = ()

    def on(self, arguments):
        return replace(self, arguments=arguments)

    def edited(self, old, new):
        assert old.encode() in self.text
        return replace(self, text=self.text.replace(old.encode(), new.encode()))

    def without(self, part):
        """With the lines that hold `part` left empty."""
        lines = [b"" if part.encode() in line else line for line in self.text.split(b"\n")]
        return replace(self, text=b"\n".join(lines))

    def line_of(self, part):
        return self.text[: self.text.index(part.encode())].count(b"\n") + 1


def stored(path, arguments=None):
    text = (PROJECT / path).read_bytes()
    arguments = arguments or text.decode().splitlines()[0].removeprefix("// Arguments:")
    return Run(Path(path).name, text, arguments)


SOFTMAX = stored("examples/pto/softmax.pto", "rand:32x1000:f32 zeros:32x1000:f32 32 1000")
SOFTMAX_ON_48 = SOFTMAX.on("rand:800x64:f32 zeros:800x64:f32 800 64 --blocks 48")
MATMUL = stored(
    "examples/pto/matmul.pto",
    "rand:256x512:f16 rand:256x512:f16 zeros:256x256:f32 256 256 512 --blocks 2",
)
MIXED = stored("tests/kernels/signal_square_matmul.pto")
RING_ON_950 = stored("tests/kernels/queue_round_trip_a5.pto")
TINY_TILES = stored("benchmarks/long_loop.pto", "rand:65536:f32 20")
IDLE = TINY_TILES.on("rand:65536:f32 0")

RACE = SOFTMAX.without("<PIPE_MTE2>, <PIPE_V>")
RACE_OF_CORES = TINY_TILES.on("rand:65536:f32 2 --blocks 2")
DEADLOCK = SOFTMAX.without("set_flag_dyn[<PIPE_V>, <PIPE_MTE3>")

# Tile IR as a front end writes it, with the places of a source that is another file.
DOUBLE = Run(
    "double.mlir",
    (PROJECT / "tests/report/double.mlir").read_bytes(),
    "rand:4096:f32 zeros:4096:f32",
)
TOO_LARGE = DOUBLE.edited("1024", "1048576")
