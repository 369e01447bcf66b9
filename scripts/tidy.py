"""Runs clang-tidy on batches of files, and skips each file that has passed with the same inputs.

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
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from tidy_batches import Batch, split_into_batches

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "tilewright-tidy"

# For programs that a test compiles by itself, as a user would.
DEFAULT_COMMAND = ["clang++", "-std=c++20", f"-I{ROOT}/include"]
# Those written for CANN's compiler are not C++ until `tilewright cc` has rewritten them.
ASCEND_HEADER = re.compile(r'#include [<"](pto/pto-inst\.hpp|kernel_operator\.h|acl/acl\.h)')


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


def run_tidy(source: Path, command: list[str], *flags: str) -> tuple[str | None, list[str]]:
    """What it found, or None if the file passed, and the project's files that it then read."""
    with tempfile.TemporaryDirectory() as scratch:
        depfile = Path(scratch) / "inputs.d"
        # clang-tidy drops a plain -MD.
        arguments = [str(source), "--", *command[1:], *flags, f"-Wp,-MD,{depfile}"]
        done = subprocess.run(["clang-tidy", "--quiet", *arguments], capture_output=True, text=True)
        if done.returncode != 0:
            return done.stdout + done.stderr, []
        return None, project_inputs(depfile)


def check_alone(source: Path, command: list[str]) -> bool:
    findings, inputs = run_tidy(source, command)
    if findings is None:
        record_pass(passes_folder(source, command), inputs)
    else:
        print(findings, end="", flush=True)
    return findings is None


def check(batch: Batch, command: list[str]) -> bool:
    if len(batch.files) < 2:
        return all(check_alone(file, command) for file in batch.files)

    lines = batch.lines()
    # Under the root, where clang-tidy finds its configuration.
    with tempfile.TemporaryDirectory(dir=BUILD) as scratch:
        joined = Path(scratch) / "batch.cpp"
        joined.write_text("".join(f"{line}\n" for _, line in lines))
        folder = f"-iquote{batch.files[0].parent}"
        findings, inputs = run_tidy(joined, command, folder, "-ferror-limit=0")

    if findings is None:
        headers = [name for name in inputs if ROOT / name != joined]
        for file in batch.files:
            record_pass(passes_folder(file, command), [*headers, str(file.relative_to(ROOT))])
        return True

    numbers = re.findall(r"batch\.cpp:(\d+):\d+: error", findings)
    suspects = {lines[int(number) - 1][0] for number in numbers} or {batch.files[0]}
    results = [check_alone(file, command) for file in sorted(suspects)]
    if not numbers and not all(results):
        return False  # The fault is in a header, and the other files would only repeat it.
    return check(Batch([f for f in batch.files if f not in suspects]), command) and all(results)


def plan(commands: dict[Path, list[str]]) -> list[tuple[Batch, list[str]]]:
    """Batches of files that share a folder and their flags, the largest first."""
    alike = defaultdict(list)
    for source, command in commands.items():
        has_own_rules = any(
            (f / ".clang-tidy").exists() for f in source.parents if ROOT in f.parents
        )
        alike[source if has_own_rules else source.parent, tuple(command)].append(source)
    batches = [(b, list(key[1])) for key, files in alike.items() for b in split_into_batches(files)]
    return sorted(batches, key=lambda pair: -len(pair[0].files))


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
    sources = [file for file in files if file.suffix == ".cpp"]
    commands = {
        file: known.get(file, DEFAULT_COMMAND)
        for file in sources
        if file in known or not ASCEND_HEADER.search(file.read_text())
    }
    stale = {
        source: command
        for source, command in commands.items()
        if not any(map(still_holds, passes_folder(source, command).glob("*.json")))
    }
    print(f"clang-tidy: checking {len(stale)} of {len(commands)} files", flush=True)
    with ThreadPoolExecutor(arguments.jobs) as pool:
        results = list(pool.map(lambda pair: check(*pair), plan(stale)))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
