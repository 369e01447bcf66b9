import json
import os
import shutil
import subprocess
import textwrap
from pathlib import Path

import pytest
from folders import BUILD

HERE = Path(__file__).parent
CLANG = os.environ.get("TILEWRIGHT_TEST_CLANG") or shutil.which("clang++")
# A program must have the sanitizers that the library has.
GCC = None if os.environ.get("TILEWRIGHT_TEST_SANITIZED") == "1" else shutil.which("g++")


class Shell:
    """Runs commands in a folder that has a copy of the kernels."""

    def __init__(self, folder, cache, compiler):
        shutil.copytree(HERE / "kernels", folder, dirs_exist_ok=True)
        self.folder, self.compiler, self.prefix = folder, compiler, BUILD
        self.command = BUILD / "bin/tilewright"
        self.variables = {"CXX": compiler, "TILEWRIGHT_CACHE_DIR": str(cache)}

    def __call__(self, *words, status=0, **variables):
        done = subprocess.run(
            [str(word) for word in words],
            cwd=self.folder,
            env=os.environ | self.variables | variables,
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done

    def write(self, name, text):
        (self.folder / name).write_text(textwrap.dedent(text).lstrip("\n"))

    def line_of(self, name, text):
        lines = (self.folder / name).read_text().splitlines()
        (number,) = [i for i, line in enumerate(lines, 1) if text in line]
        return number

    def run(self, *words, **options):
        return self(self.command, "run", *words, **options)

    def cc(self, *words, **options):
        return self(self.command, "cc", *words, **options)

    def findings(self, *words):
        self.run(*words, "--report", "report.json", status=1)
        findings = json.loads((self.folder / "report.json").read_text())["findings"]
        return [finding | finding["locations"][0] for finding in findings]


@pytest.fixture(scope="session")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture
def shell(tmp_path, cache):
    return Shell(tmp_path, cache, GCC or CLANG)


@pytest.fixture(scope="module", params=[GCC, CLANG], ids=["gcc", "clang"])
def each_shell(request, tmp_path_factory, cache):
    """One for each compiler, which a module's tests share."""
    if request.param is None:
        pytest.skip("this compiler is not at hand")
    return Shell(tmp_path_factory.mktemp("shell"), cache, request.param)
