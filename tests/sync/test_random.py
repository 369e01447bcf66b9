"""Random programs without sync. TILEWRIGHT_SYNC_SEEDS=FIRST:END picks others."""

import json
import os
import subprocess

from folders import BIN


def run_seeds(mode, first, end):
    command = [BIN / "tilewright-random-sync", mode, str(first), str(end - first)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads(done.stdout.splitlines()[-1])


def test_synced_programs_are_clean_and_give_the_same_bytes():
    first, end = map(int, os.environ.get("TILEWRIGHT_SYNC_SEEDS", "0:600").split(":"))
    counts = run_seeds("check", first, end)
    assert counts["programs"] == end - first
    assert counts["barriers_on_all_pipes"] <= counts["inserted"] / 100


def test_the_model_reports_the_removal_of_inserted_sync():
    counts = run_seeds("removals", 0, 100)
    kinds = ["barriers", "flags", "halves"]
    reported = sum(counts[f"{kind}_reported"] for kind in kinds)
    assert reported >= 0.95 * sum(counts[kind] for kind in kinds)
