"""Kernels whose cube and vector cores talk, with their own flags taken out."""

import numpy as np
import pytest
from folders import PROJECT

from .kernels import Tools, without_sync

KERNELS = ["queue_matmul_relu", "queue_round_trip_a5", "signal_square_matmul"]


@pytest.mark.parametrize("name", KERNELS)
@pytest.mark.parametrize("step", ["--pto-insert-sync", "--pto-insert-barriers"])
def test_the_result_is_that_of_sync_by_hand(tmp_path, name, step):
    text = (PROJECT / f"tests/kernels/{name}.pto").read_text()
    arguments, _, soc = text.splitlines()[0].removeprefix("// Arguments:").partition("--soc ")
    tools = Tools(tmp_path, soc or "Ascend910B1")
    # The tiles get their addresses first, since sync follows from those.
    synced = tools.sync(tools.sync(without_sync(text), "--pto-plan-memory"), step)
    results = []
    for each in (text, synced):
        report = tools.launch(each, *arguments.split(), "--save", f"2={tmp_path / 'out.npy'}")
        results.append((np.load(tmp_path / "out.npy"), report["cycles"]))
    (expected, by_hand), (result, cycles) = results
    assert expected.any()
    np.testing.assert_array_equal(result, expected)
    assert step == "--pto-insert-barriers" or cycles <= 1.02 * by_hand
