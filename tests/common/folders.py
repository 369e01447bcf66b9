"""Where the checkout is, and the build under test. CTest names the latter."""

import os
from pathlib import Path

PROJECT = Path(__file__).parents[2]
BUILD = Path(os.environ.get("TILEWRIGHT_BUILD_DIR", PROJECT / "build")).resolve()
BIN = BUILD / "bin"
COMMAND = BIN / "tilewright"
