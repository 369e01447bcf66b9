"""A CANN that is made of Tilewright's own parts, and a shell that runs commands beside it."""

import os
import shlex
import shutil
import subprocess
from pathlib import Path

import numpy as np
from folders import BUILD, COMMAND, PROJECT

HERE = Path(__file__).parent
CLANG = os.environ.get("TILEWRIGHT_TEST_CLANG") or shutil.which("clang++")
ADD = PROJECT / "src/cli/selftest/examples/vector_add.mlir"

# Each kernel that is built takes seconds, so the short run builds few, and shares them.
IS_LONG = "TILEWRIGHT_TEST_LONG" in os.environ


def when_long(*cases):
    return list(cases) if IS_LONG else []


def write_program(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


def write_refusing_tool(path):
    """It tells its version, and otherwise prints its arguments and its input, and fails."""
    return write_program(
        path,
        """[ "$1" = --version ] && exit
        for word; do echo "word: $word"; done
        for word; do case $word in *.cpp | *.pto) cat "$word" ;; esac; done
        exit 1""",
    )


def make_cann(root, library="libacl_rt.so"):
    for folder in ("bin", "lib64", "include/pto"):
        (root / folder).mkdir(parents=True)
    (root / "bin/bisheng").symlink_to(COMMAND)
    (root / "bin/ptoas").symlink_to(COMMAND)
    (root / "lib64" / library).symlink_to(BUILD / "tests/npu" / library)
    (root / "include/acl").symlink_to(PROJECT / "include/compat/acl")
    (root / "include/pto/pto-inst.hpp").write_text("#error `tilewright cc` has its own\n")
    return root


class Shell:
    def __init__(self, folder):
        self.folder = folder

    def __call__(self, *words, status=0, **variables):
        """Keywords set variables, and None unsets one. Nothing may leak."""
        merged = (os.environ | variables).items()
        done = subprocess.run(
            [str(word) for word in words],
            cwd=self.folder,
            env={name: str(value) for name, value in merged if value is not None},
            capture_output=True,
            text=True,
            timeout=600,
        )
        assert done.returncode == status, done.stdout + done.stderr
        assert "leak:" not in done.stderr, done.stderr
        return done

    def tilewright(self, *words, **options):
        return self(COMMAND, *words, **options)

    def run(self, file, arguments, *flags, saved, **options):
        """Runs the file on arrays and numbers. Returns the process and argument `saved`."""
        words = list(arguments)
        for index, argument in enumerate(arguments):
            if isinstance(argument, np.ndarray):
                words[index] = f"argument {index}.npy"
                np.save(self.folder / words[index], argument)
        flags = "--device", "npu", "--save", f"{saved}=result.npy", *flags
        done = self.tilewright("run", file, *words, *flags, **{"TILEWRIGHT_LOG": 1} | options)
        return done, np.load(self.folder / "result.npy")

    def add(self, file=ADD, **options):
        """Runs the example that adds, and checks it."""
        x, y = np.random.default_rng(0).standard_normal((2, 3001), np.float32)
        done, result = self.run(file, [x, y, np.zeros_like(x)], "--blocks", 3, saved=2, **options)
        np.testing.assert_array_equal(result, (x.astype(np.float64) + y).astype(np.float32))
        return done

    def refusal(self, *flags, file=ADD, status=2, **variables):
        """Why that example does not run."""
        arrays = ["zeros:8:f32"] * 3
        flags = flags or ("--device", "npu")
        done = self.tilewright("run", file, *arrays, *flags, status=status, **variables)
        assert done.stdout == ""
        return done.stderr


def commands_in(log, tool):
    """The arguments with which the log says that the tool has been run on a file."""
    lines = [line.removeprefix("tilewright: ") for line in log.splitlines() if f"/{tool}" in line]
    commands = [shlex.split(line) for line in lines]
    return [words[1:] for words in commands if words[0].endswith(f"/{tool}") and "-o" in words]


def words_in(message):
    """What a refusing tool has been given."""
    return [line.removeprefix("word: ") for line in message.splitlines() if line[:6] == "word: "]
