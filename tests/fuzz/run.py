"""Fuzzes the readers of files. docs/development.md says how to use it."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from seeds import READERS, ROOT

MAX_BYTES = 6000
DICTIONARIES = {"pto": "mlir", "tile": "mlir", "kernel": "mlir", "npy": "npy", "launch": "launch"}


def fuzz(reader, options, scratch):
    """Whether no input failed. What fails is kept in the reader's folder."""
    folder = options.build / "fuzz" / reader
    folder.mkdir(parents=True, exist_ok=True)
    seeds = [seed for seed in READERS[reader](options.build) if len(seed) <= MAX_BYTES]
    assert seeds
    for number, seed in enumerate(seeds):
        (scratch / str(number)).write_bytes(seed)

    if options.mutations:
        flags = ["-seed=1", f"-runs={len(seeds) + options.mutations}", "-timeout=600"]
    else:
        (folder / "corpus").mkdir(exist_ok=True)
        flags = [f"-max_total_time={options.seconds}", "-timeout=30", folder / "corpus"]
    dictionary = Path(__file__).with_name(f"{DICTIONARIES[reader]}.dict")
    flags += [scratch, f"-dict={dictionary}", f"-max_len={MAX_BYTES}", "-mutate_depth=3"]
    flags += [f"-artifact_prefix={folder}/", "-rss_limit_mb=2048", "-print_final_stats=1"]
    command = [options.build / "bin/tilewright-fuzz", f"--reader={reader}", *flags]
    with (folder / "log").open("w") as log:
        variables = os.environ | {"UBSAN_OPTIONS": "print_stacktrace=1"}
        status = subprocess.run(command, stdout=log, stderr=log, env=variables).returncode

    text = (folder / "log").read_text(errors="replace")
    if status != 0:
        print(f"{reader}: FAILED\n{re.split(r'(?m)^#[0-9].*$', text)[-1]}", flush=True)
        return False
    runs, edges = re.findall(r"#(\d+)\s+DONE\s+cov: (\d+)", text)[-1]
    print(f"{reader}: {runs} inputs from {len(seeds)} seeds reached {edges} edges", flush=True)
    return True


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("readers", nargs="*", help=f"of {', '.join(READERS)}; all by default")
    parser.add_argument("--build", type=Path, default=ROOT / "build/sanitize")
    parser.add_argument("--seconds", type=int, default=60, help="for each reader")
    parser.add_argument("--mutations", type=int, help="try this many of the seeds' alone, instead")
    options = parser.parse_args()
    options.build = options.build.resolve()
    if unknown := set(options.readers) - set(READERS):
        parser.error(f"there is no reader {unknown.pop()}")
    passed = True
    for reader in options.readers or READERS:
        with tempfile.TemporaryDirectory() as scratch:
            passed &= fuzz(reader, options, Path(scratch))
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
