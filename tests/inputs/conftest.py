import os
import resource
import subprocess

import pytest
from folders import BUILD

IS_SANITIZED = os.environ.get("TILEWRIGHT_TEST_SANITIZED") == "1"


def cap_memory():
    resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))


@pytest.fixture(scope="session")
def clang():
    return os.environ.get("TILEWRIGHT_TEST_CLANG", "clang++")


@pytest.fixture
def tilewright(tmp_path, tmp_path_factory, monkeypatch, clang):
    """Runs the command in the test's own folder. All that it prints must be UTF-8."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TILEWRIGHT_CACHE_DIR", str(tmp_path_factory.getbasetemp() / "cache"))
    if IS_SANITIZED:
        monkeypatch.setenv("CXX", clang)

    def run(*words, status=0, capped=False, **options):
        done = subprocess.run(
            [BUILD / "bin/tilewright", *map(str, words)],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            # The sanitizers reserve terabytes of addresses.
            preexec_fn=cap_memory if capped and not IS_SANITIZED else None,
            timeout=600,
            **options,
        )
        assert done.returncode == status, done.stdout.decode(errors="replace")
        return done.stdout.decode()

    return run
