import json
import os
import subprocess

import pytest
from folders import COMMAND


@pytest.fixture
def run(tmp_path):
    """Runs a kernel's text under --strict, and gives the report."""

    def run(text, *arguments, threads=2):
        kernel, report = tmp_path / "kernel.pto", tmp_path / "report.json"
        kernel.write_text(text)
        report.unlink(missing_ok=True)
        done = subprocess.run(
            [COMMAND, "run", kernel, *arguments, "--strict", "--report", report],
            env=os.environ | {"TILEWRIGHT_THREADS": str(threads)},
            capture_output=True,
            text=True,
        )
        assert report.exists(), done.stderr
        result = json.loads(report.read_text())
        assert done.returncode == (1 if result["findings"] else 0), done.stderr
        return result

    return run
