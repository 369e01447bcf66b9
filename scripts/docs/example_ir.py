"""Keeps the tile IR of the examples' kernels, which `tilewright selftest` has built in.

Usage: example_ir.py EXAMPLES FOLDER [--check]
"""

import subprocess
import sys
from pathlib import Path


def main() -> None:
    examples, folder = Path(sys.argv[1]), Path(sys.argv[2])
    for kept in sorted(folder.glob("*.mlir")):
        command = [str(examples / kept.stem), "--device", "cpu", "--emit", "tile"]
        fresh = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
        if "--check" not in sys.argv:
            kept.write_text(fresh)
        elif kept.read_text() != fresh:
            sys.exit(f"{kept} is out of date; run `make docs`")


if __name__ == "__main__":
    main()
