"""The static verifiers, on correct kernels, on mutants of them, and against the model.

TILEWRIGHT_CHECK_SEEDS=FIRST:END picks other random programs.
"""

import json
import os
import re
import subprocess

import pytest
from folders import BUILD, PROJECT

KERNELS = sorted([*PROJECT.glob("examples/pto/*.pto"), *PROJECT.glob("tests/kernels/*.pto")])
NO_TILE_KERNEL = {"example", "hello", "missing_flag"}
EXAMPLES = sorted({path.stem for path in PROJECT.glob("examples/*.cpp")} - NO_TILE_KERNEL)
SYNC = re.compile(r"\s*pto\.((set|wait)_flag|barrier)")
FLAG = re.compile(r"_flag(?:_dyn)?\[<(\w+)>, <(\w+)>")


def check(path, *flags):
    """Gives what the command prints: the verdict, and the findings and notes."""
    command = [BUILD / "bin/tilewright", "check", path, "--strict", *flags]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == (1 if "finding" in done.stdout else 0), done.stderr
    return done.stdout, done.stderr


def check_without(tmp_path, path, numbers):
    lines = path.read_text().splitlines()
    mutant = tmp_path / path.name
    mutant.write_text("\n".join("" if n in numbers else line for n, line in enumerate(lines)))
    return check(mutant)


@pytest.mark.parametrize("path", KERNELS, ids=lambda path: path.stem)
def test_each_flag_and_barrier_is_missed(tmp_path, path):
    verdict, notes = check(path)
    if path.stem == "queue_round_trip_a5":
        # It sets one flag twice, and only the round trip through the cube core makes that safe.
        assert "cannot decide 1 point" in verdict
        assert "signals through another may" in notes
    else:
        assert "proved" in verdict
    lines = {n: line for n, line in enumerate(path.read_text().splitlines()) if SYNC.match(line)}
    assert len(lines) >= 6
    for number, line in lines.items():
        _, text = check_without(tmp_path, path, {number})
        kinds = "race" if "barrier" in line else "deadlock|race|flag"
        assert re.search(f"error: ({kinds})", text), line


@pytest.mark.parametrize("path", sorted(PROJECT.glob("examples/pto/*.pto")), ids=lambda p: p.stem)
def test_a_pair_of_pipes_without_any_flags_races(tmp_path, path):
    pairs = [FLAG.search(line) for line in path.read_text().splitlines()]
    for source, target in {pair.groups() for pair in pairs if pair}:
        numbers = {n for n, pair in enumerate(pairs) if pair and pair.groups() == (source, target)}
        _, text = check_without(tmp_path, path, numbers)
        assert re.search(f"error: race: .* on {target} may .* on {source} ", text), (source, target)


@pytest.mark.parametrize("soc", ["Ascend910B1", "Ascend950PR_9599"])
@pytest.mark.parametrize("name", EXAMPLES)
def test_what_the_compiler_makes_is_proved(tmp_path, name, soc):
    kernel = tmp_path / "kernel.mlir"
    kernel.write_bytes(subprocess.check_output([BUILD / "examples" / name, "--emit", "tile"]))
    verdict, text = check(kernel, "--soc", soc)
    assert verdict.endswith(": sync and plan proved within each core\n"), text


def test_random_mutants_get_the_verdict_of_the_model():
    first, end = map(int, os.environ.get("TILEWRIGHT_CHECK_SEEDS", "0:60").split(":"))
    command = [BUILD / "bin/tilewright-random-check", str(first), str(end - first)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    counts = json.loads(done.stdout.splitlines()[-1])
    assert counts["synced_proved"] >= 0.9 * (end - first)
    assert counts["mutants_found"] > 10 * counts.get("mutants_undecided", 0)
