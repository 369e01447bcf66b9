"""The files that releases have written. docs/development.md says how to add some."""

import os
import subprocess
from pathlib import Path

from folders import BUILD

SAMPLES = Path(__file__).with_name("samples")


def samples(pattern):
    """Those of every release."""
    found = sorted(SAMPLES.glob(f"*/{pattern}"))
    assert found, pattern
    return found


def sample_id(path):
    return str(path.relative_to(SAMPLES)) if isinstance(path, Path) else None


def run(*command, folder, status=0):
    variables = {k: v for k, v in os.environ.items() if not k.startswith("TILEWRIGHT_")}
    variables |= {
        "TILEWRIGHT_CACHE_DIR": str(folder / "cache"),
        "PYTHONPATH": str(BUILD / "python"),
    }
    words = [str(word) for word in command]
    done = subprocess.run(words, cwd=folder, env=variables, capture_output=True, text=True)
    assert done.returncode == status, done.stdout + done.stderr
    return done


def tilewright(*arguments, **options):
    return run(BUILD / "bin/tilewright", *arguments, **options)
