import pytest


@pytest.fixture(params=["cpu", "Ascend910B1", "Ascend950PR_9599"])
def target(request, monkeypatch):
    """Runs the test on the CPU, and on the model of each family of chips."""
    on_model = request.param != "cpu"
    monkeypatch.setenv("TILEWRIGHT_DEVICE", "model" if on_model else "cpu")
    if on_model:
        monkeypatch.setenv("TILEWRIGHT_SOC", request.param)
    return request.param
