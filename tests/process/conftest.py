"""The command as a process: on a terminal, under signals, on a full disk, and beside others."""

import os
import shutil
from pathlib import Path

import pytest
from terminal import Terminal


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """The working folder. It has the kernels, and empty folders `tmp` for TMPDIR and `out`."""
    shutil.copytree(Path(__file__).with_name("kernels"), tmp_path, dirs_exist_ok=True)
    for name in ("tmp", "out"):
        (tmp_path / name).mkdir()
    monkeypatch.chdir(tmp_path)
    for name in list(os.environ):
        if name.startswith("TILEWRIGHT_"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    monkeypatch.setenv("TILEWRIGHT_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("TERM", "xterm")
    return tmp_path


@pytest.fixture
def terminal():
    with Terminal() as opened:
        yield opened
