import os

from stand_in import ADD, BUILD

# tests/tsan has another build of it.
CLASSES = os.environ.get("TILEWRIGHT_TEST_CLASSES", BUILD / "tests/npu/npu_classes_test")


def test_the_classes_of_cpp_work_on_cards(shell):
    done = shell(CLASSES, "--gtest_brief=1", ADD_KERNEL=ADD)
    assert "[  PASSED  ]" in done.stdout


def test_an_example_runs_unchanged(shell):
    assert shell(BUILD / "examples/vector_add", "--device", "npu:1").stdout.endswith("PASS\n")
