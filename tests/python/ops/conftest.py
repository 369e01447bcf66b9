import pytest
import torch

import tilewright as tw


@pytest.fixture(params=["cpu", "Ascend910B1", "Ascend950PR_9599"])
def target(request):
    """Runs the test on the cpu, and on the model of each chip, where a warning is a fault."""
    torch.manual_seed(0)
    if request.param == "cpu":
        tw.set_platform("CPU")
    else:
        tw.set_platform("Model", request.param, strict=True)
    return request.param
