import os
import zlib

import numpy as np
import pytest
from harness import A2A3, A5, Kernel


def pytest_addoption(parser):
    parser.addoption(
        "--through-cpp",
        type=int,
        metavar="N",
        help="Runs kernels also as their emitted C++: one test in N, or ten in a long run.",
    )
    parser.addoption("--through-ascendc", type=int, metavar="N", help="The same, as Ascend C.")


def pytest_collection_modifyitems(config, items):
    step = config.getoption("through_cpp") or config.getoption("through_ascendc") or 1
    items[:] = items[:: max(step // 10, 1) if os.environ.get("TILEWRIGHT_TEST_LONG") else step]


def pytest_configure(config):
    Kernel.goes_through_cpp = config.getoption("through_cpp") is not None
    Kernel.goes_through_ascend_c = config.getoption("through_ascendc") is not None
    # Overflow and NaN are ordinary results here.
    np.seterr(all="ignore")


@pytest.fixture
def rng(request):
    return np.random.default_rng(zlib.crc32(request.node.name.encode()))


@pytest.fixture
def a2a3(tmp_path):
    return Kernel(tmp_path, A2A3)


@pytest.fixture
def a5(tmp_path):
    return Kernel(tmp_path, A5)


@pytest.fixture(params=["a2a3", "a5"])
def k(request):
    """An empty kernel for each family of chips."""
    return request.getfixturevalue(request.param)
