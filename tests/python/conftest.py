import os

import pytest


@pytest.fixture(autouse=True, scope="session")
def own_cache(tmp_path_factory):
    os.environ["TILEWRIGHT_CACHE_DIR"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(params=["cpu", "model"])
def device(request, monkeypatch):
    """Runs the test on each device, and gives its name."""
    monkeypatch.setenv("TILEWRIGHT_DEVICE", request.param)
    return request.param
