import sys
from pathlib import Path

import numpy as np

# Both kinds of C++ are built and launched in one way.
sys.path.insert(0, str(Path(__file__).parents[1] / "pto_cpp"))


def pytest_configure(config):
    # Overflow and NaN are ordinary results here.
    np.seterr(all="ignore")
