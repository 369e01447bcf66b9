import os
import subprocess
import sys
import textwrap

import hypothesis
import pytest

import tilewright as tw

hypothesis.settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    # The fixtures only choose a device, which may stay for all examples.
    suppress_health_check=[
        hypothesis.HealthCheck.function_scoped_fixture,
        hypothesis.HealthCheck.too_slow,
    ],
)
hypothesis.settings.load_profile("seeded")


def pytest_configure(config):
    config.addinivalue_line(
        "markers", "foreign: mostly runs other programs, so it is left out under the sanitizers"
    )


@pytest.fixture(autouse=True, scope="session")
def own_cache(tmp_path_factory):
    os.environ["TILEWRIGHT_CACHE_DIR"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(autouse=True)
def forget_platform():
    yield
    tw._native.choose_platform()


@pytest.fixture(params=["cpu", "model"])
def device(request, monkeypatch):
    """Runs the test on each device, and gives its name."""
    monkeypatch.setenv("TILEWRIGHT_DEVICE", request.param)
    return request.param


@pytest.fixture
def start_script(tmp_path):
    """Starts Python on a text that may import this folder's modules. Keywords are variables."""
    started = []

    def start(text, **variables):
        path = tmp_path / "script.py"
        if not path.exists() or path.read_text() != textwrap.dedent(text):
            path.write_text(textwrap.dedent(text))
        folders = os.pathsep.join([*sys.path, os.path.dirname(__file__)])  # noqa: PTH120
        variables = {name: str(value) for name, value in variables.items()}
        environment = os.environ | {"PYTHONPATH": folders} | variables
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        started.append(subprocess.Popen([sys.executable, path], env=environment, **pipes))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()


@pytest.fixture
def run_script(start_script):
    """The output of such a script, which must succeed."""

    def run(text, **variables):
        process = start_script(text, **variables)
        output, _ = process.communicate(timeout=300)
        assert process.returncode == 0, output
        return output

    return run
