"""Keeps every stage of an example's kernel in a folder beside its source, for readers.

Usage: example_stages.py EXAMPLE FOLDER [--check]
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path


def contents(folder: Path) -> dict[str, bytes]:
    return {file.name: file.read_bytes() for file in folder.glob("*")}


def main() -> None:
    example, kept = sys.argv[1], Path(sys.argv[2])
    with tempfile.TemporaryDirectory() as name:
        fresh = Path(name)
        subprocess.run(
            [example, "--device", "cpu", "--soc", "Ascend910B1", "--emit", "pto-cpp"],
            env=os.environ | {"TILEWRIGHT_DUMP_DIR": name},
            stdout=subprocess.DEVNULL,
            check=True,
        )
        if "--check" not in sys.argv:
            shutil.rmtree(kept, ignore_errors=True)
            shutil.copytree(fresh, kept)
        elif stale := {file for file, _ in contents(fresh).items() ^ contents(kept).items()}:
            sys.exit(f"{kept}: {', '.join(sorted(stale))} out of date; run `make docs`")


if __name__ == "__main__":
    main()
