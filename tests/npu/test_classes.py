import os

from folders import BUILD
from stand_in import ADD

# tests/tsan has another build of it. There the stand-in's model is not instrumented, so TSan could
# not follow its threads.
UNDER_TSAN = os.environ.get("TILEWRIGHT_TEST_CLASSES")
CLASSES = UNDER_TSAN or BUILD / "tests/npu/npu_classes_test"
THREADS = {"TILEWRIGHT_THREADS": 1} if UNDER_TSAN else {}


def test_the_classes_of_cpp_work_on_cards(shell):
    done = shell(CLASSES, "--gtest_brief=1", ADD_KERNEL=ADD, **THREADS)
    assert "[  PASSED  ]" in done.stdout


def test_an_example_runs_unchanged(shell):
    assert shell(BUILD / "examples/vector_add", "--device", "npu:1").stdout.endswith("PASS\n")
