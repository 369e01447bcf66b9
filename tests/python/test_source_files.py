"""Kernels in C++ files, launched from Python."""

import numpy as np
import pytest

import tilewright as tw

SOURCE = """\
template <class T>
__global__ __aicore__ void shift(__gm__ const T* x, GM_ADDR y, T amount, int count, int divisor) {
  for (int i = 0; i < count / divisor; ++i) reinterpret_cast<__gm__ T*>(y)[i] = x[i] + amount;
}
"""


@pytest.fixture(scope="module")
def shift(tmp_path_factory):
    path = tmp_path_factory.mktemp("source") / "shift.cpp"
    path.write_text(SOURCE)
    return tw.load_kernel(path, "shift<float>")


def test_it_runs_on_arrays(shift, device):
    x, y = np.arange(12, dtype=np.float32).reshape(3, 4), np.zeros((3, 4), np.float32)
    shift[1](x, y, 0.5, 12, 1)
    np.testing.assert_array_equal(y, x + 0.5)


def test_an_array_ends_where_its_neighbour_starts(shift, device):
    both = np.zeros(24, np.float32)
    with pytest.raises(tw.KernelError, match=r"shift.cpp:3:.*4 bytes past the end of x"):
        shift[1](both[:8], both[8:], 0.5, 9, 1)


def test_python_outlives_a_crash(shift, device):
    x, y = np.ones(4, np.float32), np.zeros(4, np.float32)
    with pytest.raises(tw.KernelError, match=r"shift.cpp:3:.*division by zero"):
        shift[1](x, y, 1.0, 4, 0)
    shift[1](x, y, 1.0, 4, 1)
    assert y.tolist() == [2, 2, 2, 2]


def test_it_is_a_pytorch_op(shift):
    torch = pytest.importorskip("torch")
    from tilewright.torch import custom_op

    @custom_op("source_test::shift")
    def shifted(x: torch.Tensor, amount: float) -> torch.Tensor:
        y = torch.empty_like(x)
        shift[1](x, y, amount, x.numel(), 1)
        return y

    x = torch.arange(5.0)
    assert torch.equal(torch.ops.source_test.shift(x, 2.0), x + 2)
