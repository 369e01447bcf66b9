"""Each program in examples/python checks its own results against PyTorch."""

import functools
import os
import runpy
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import torch

EXAMPLES = Path(__file__).parents[2] / "examples" / "python"
# An operator can be registered only once.
load = functools.cache(lambda path: runpy.run_path(str(path)))


def tutorials():
    for path in sorted(EXAMPLES.glob("[0-9]*.py")):
        marks = [pytest.mark.foreign] if "torch.compile" in path.read_text() else []
        yield pytest.param(path, marks=marks, id=path.stem)


@pytest.mark.parametrize("path", list(tutorials()))
def test_tutorial(device, path, capsys):
    torch.manual_seed(0)
    load(path)["main"]()
    output = capsys.readouterr().out
    assert "match" in output or "cycles" in output


@pytest.mark.foreign
def test_two_ranks_train_with_one_cold_cache(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
    loopback = ["--master-addr=127.0.0.1", f"--master-port={port}"]
    variables = {"TILEWRIGHT_CACHE_DIR": str(tmp_path), "GLOO_SOCKET_IFNAME": "lo"}
    run = subprocess.run(
        [*torchrun, *loopback, EXAMPLES / "train_distributed.py"],
        env=os.environ | variables | {"OMP_NUM_THREADS": "1", "TILEWRIGHT_DEVICE": "cpu"},
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert run.returncode == 0, run.stderr
    losses = {line.split()[1]: line.split()[-3::2] for line in run.stdout.splitlines()}
    assert losses.keys() == {"0:", "1:"}
    assert all(float(last) < float(first) / 4 for first, last in losses.values())
    assert len(list(tmp_path.iterdir())) == 2
