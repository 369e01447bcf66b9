"""Stored results of autotuning still spare the search."""

import json
import sys

import pytest
from stored import SAMPLES, run, sample_id, samples

PROGRAM = """
import numpy as np
import tilewright as tw

@tw.autotune(tile=[256, 1024, 65536], file="tuning.jsonl")
@tw.jit
def negate(x: tw.Tensor, tile: tw.ConstExpr[int]):
    for at in range(tw.block_idx() * tile, x.shape[0], tw.block_num() * tile):
        tw.copy_out(-tw.copy_in(x, [at], [tile]), x, [at])

tw.set_platform("Model", "Ascend910B3")
x = np.ones(8192, np.float32)
negate[2](x)
assert (x == -1).all()
print(negate.best_result.config["tile"], int(negate.best_result.cost))
"""


def tune(text, folder):
    (folder / "tuning.jsonl").write_text(text)
    (folder / "negate.py").write_text(PROGRAM)
    done = run(sys.executable, "-B", "negate.py", folder=folder)
    return done, (folder / "tuning.jsonl").read_text()


@pytest.mark.parametrize("file", samples("tuning.jsonl"), ids=sample_id)
def test_the_stored_winner_is_launched(file, tmp_path):
    stored = file.read_text()
    done, afterwards = tune(stored, tmp_path)
    assert afterwards == stored
    timed = [trial for trial in json.loads(stored)["trials"] if "cycles" in trial]
    best = min(timed, key=lambda trial: trial["cycles"])
    assert f"tile={done.stdout}" == f"{best['config']} {best['cycles']}\n"


def test_a_later_version_is_passed_over_with_a_warning(tmp_path):
    later = (SAMPLES / "0.1/tuning.jsonl").read_text().replace('tuning":1', 'tuning":99')
    done, afterwards = tune(later, tmp_path)
    assert "version 99" in done.stderr
    assert "upgrade Tilewright" in done.stderr
    assert afterwards.startswith(later)
    assert afterwards != later
