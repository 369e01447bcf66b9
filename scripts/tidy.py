"""Runs clang-tidy in parallel, and skips each file that has passed with the same inputs.

A pass is filed under the tool's version, its configuration, the flags and the file's name. It
lists the digest of every project file that the run read. Nothing in it depends on where the
checkout is, so a fresh clone reuses the passes of an old one.
"""

import argparse
import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "tilewright-tidy"

# For programs that a test compiles by itself, as a user would.
DEFAULT_COMMAND = ["clang++", "-std=c++20", f"-I{ROOT}/include"]


def digest(data: bytes) -> str:
    return hashlib.sha256(data.replace(bytes(ROOT), b"<root>")).hexdigest()


@functools.cache
def file_digest(name: str) -> str | None:
    path = ROOT / name
    return digest(path.read_bytes()) if path.is_file() else None


@functools.cache
def tool_version() -> str:
    text = subprocess.check_output(["clang-tidy", "--version"], text=True)
    return re.sub(r"Host CPU.*", "", text)


def read_commands() -> dict[Path, list[str]]:
    """Each source's compiler and flags, without its input and output."""
    commands = {}
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        commands[Path(entry["file"]).resolve()] = words[: words.index("-o")]
    return commands


def passes_folder(source: Path, command: list[str]) -> Path:
    name = source.relative_to(ROOT)
    configs = [file_digest(str(folder / ".clang-tidy")) for folder in name.parents]
    return CACHE / digest(repr([tool_version(), configs, command[1:], str(name)]).encode())


def still_holds(record: Path) -> bool:
    try:
        digests: dict[str, str] = json.loads(record.read_text())
    except (OSError, ValueError):
        return False
    return all(file_digest(name) == value for name, value in digests.items())


def project_inputs(depfile: Path) -> list[str]:
    """The project's files in a Make rule, with the links under build/layers followed."""
    words = re.findall(r"(?:\\ |[^\s\\])+", depfile.read_text().split(": ", 1)[1])
    paths = {Path(word.replace("\\ ", " ")).resolve() for word in words}
    ours = [path for path in paths if path.is_relative_to(ROOT) and path.suffix != ".pch"]
    return sorted(str(path.relative_to(ROOT)) for path in ours)


def record_pass(folder: Path, inputs: list[str]) -> None:
    text = json.dumps({name: file_digest(name) for name in inputs})
    with suppress(OSError):  # An unwritable cache costs only time.
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{digest(text.encode())}.json").write_text(text)


def check(source: Path, command: list[str]) -> bool:
    with tempfile.TemporaryDirectory() as scratch:
        depfile = Path(scratch) / "inputs.d"
        # clang-tidy drops a plain -MD.
        flags = [*command[1:], f"-Wp,-MD,{depfile}"]
        result = subprocess.run(
            ["clang-tidy", "--quiet", source, "--", *flags], capture_output=True, text=True
        )
        if result.returncode != 0:
            print(result.stdout + result.stderr, end="", flush=True)
            return False
        record_pass(passes_folder(source, command), project_inputs(depfile))
        return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, help="headers are checked where included")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    arguments = parser.parse_args()

    # Read the files before any run does, so that an edit made meanwhile is not taken as checked.
    files = [file.resolve() for file in arguments.files]
    for file in files:
        file_digest(str(file.relative_to(ROOT)))

    known = read_commands()
    commands = {file: known.get(file, DEFAULT_COMMAND) for file in files if file.suffix == ".cpp"}
    stale = {
        source: command
        for source, command in commands.items()
        if not any(map(still_holds, passes_folder(source, command).glob("*.json")))
    }
    print(f"clang-tidy: checking {len(stale)} of {len(commands)} files", flush=True)
    with ThreadPoolExecutor(arguments.jobs) as pool:
        results = list(pool.map(check, stale.keys(), stale.values()))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
