"""Arrays of every origin and layout."""

import array
import mmap
import tracemalloc

import ml_dtypes
import numpy as np
import pytest
import torch
from host_kernels import copy_flat, copy_matrix, put, scale
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import tilewright as tw

DTYPES = ["int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "float16", "float32"]


class OnlyDlpack:
    def __init__(self, array):
        self.array = array

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)


class OldDlpack(OnlyDlpack):
    def __dlpack__(self):
        return self.array.__dlpack__()


ORIGINS = [np.asarray, torch.from_numpy, OnlyDlpack, OldDlpack, memoryview]


@pytest.mark.parametrize("origin", ORIGINS)
@pytest.mark.parametrize("dtype", [*DTYPES, "uint64", "bool"])
def test_each_origin_and_type(origin, dtype):
    x = np.arange(-3, 67).astype(dtype)
    out = np.zeros_like(x)
    copy_flat[1](origin(x), origin(out), x.size)
    np.testing.assert_array_equal(out, x)


def test_bf16_from_torch_and_numpy(device):
    x = torch.linspace(-3, 3, 70).bfloat16()
    out = np.zeros(70, ml_dtypes.bfloat16)
    scale[1](OnlyDlpack(x), out, 70)
    scale[1](out, x, 70, ml_dtypes.bfloat16(0.25))
    np.testing.assert_array_equal(
        out.astype("f4"), 2 * torch.linspace(-3, 3, 70).bfloat16().float()
    )
    np.testing.assert_array_equal(x.float(), out.astype("f4") / 4)


def test_plain_buffers_and_arrays_of_rank_0(device):
    @tw.jit
    def put_at(out: tw.GlobalAddress, value):
        put(out, value)

    numbers, single, tensor = array.array("i", [0]), np.zeros((), "f4"), torch.zeros(())
    for out in (numbers, single, tensor):
        put_at[1](out, 7)
    assert (numbers[0], single, tensor) == (7, 7, 7)


@st.composite
def views(draw, shape):
    """The shape of a larger array, and a function that takes a view of this shape from it."""
    steps = [draw(st.sampled_from([1, 1, 2, 3, -1, -2])) for _ in shape]
    is_transposed = draw(st.booleans())
    sizes = shape[::-1] if is_transposed else shape

    def take(base):
        view = base[1:, 1:][:: steps[0], :: steps[1]][: sizes[0], : sizes[1]]
        return view.T if is_transposed else view

    return [size * abs(step) + 2 for size, step in zip(sizes, steps, strict=True)], take


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.data(), st.tuples(st.integers(0, 9), st.integers(0, 70)), st.sampled_from(DTYPES))
def test_any_layout_is_copied_exactly_and_nothing_beside_it(device, data, shape, dtype):
    (x_shape, x_of), (out_shape, out_of) = data.draw(views(shape)), data.draw(views(shape))
    x = x_of((np.arange(np.prod(x_shape)) % 113).astype(dtype).reshape(x_shape))
    expected = np.full(out_shape, 127, dtype)
    out_of(expected)[...] = x
    for kernel, rest in ((copy_matrix, ()), (copy_flat, (x.size,))):
        base = np.full(out_shape, 127, dtype)
        kernel[1](x, out_of(base), *rest)
        np.testing.assert_array_equal(base, expected)


def test_transposed_sliced_and_broadcast_tensors(device):
    out = torch.zeros(3, 2, dtype=torch.int64)
    copy_matrix[1](torch.arange(6).view(2, 3).T, out)
    assert out.tolist() == [[0, 3], [1, 4], [2, 5]]
    copy_flat[1](torch.arange(8)[1::3], out[:, 1], 3)
    assert out.tolist() == [[0, 1], [1, 4], [2, 7]]
    copy_flat[1](torch.tensor([8, 9]).expand(3, 2), out, 6)
    assert out.tolist() == [[8, 9]] * 3


def test_unaligned_arrays_and_fields_of_records(device):
    records = np.zeros((3, 5), [("tag", "u1"), ("value", "f4")])
    shifted = np.zeros(61, "u1")[1:].view("f4").reshape(3, 5)
    x = np.arange(15, dtype="f4").reshape(3, 5)
    copy_matrix[1](x, records["value"])
    copy_flat[1](records["value"], shifted, 15)
    np.testing.assert_array_equal(shifted, x)
    assert not records["tag"].any()


def test_strides_need_no_copy_and_offsets_do_not_wrap():
    @tw.jit
    def corner(x: tw.Tensor, out):
        put(out, tw.copy_in(x, [x.shape[0] - 1, 0]))

    columns = 2**30 + 8
    pages = mmap.mmap(-1, 3 * columns, flags=mmap.MAP_PRIVATE | getattr(mmap, "MAP_NORESERVE", 0))
    pages[2 * columns] = 42
    x, out = np.frombuffer(pages, np.int8).reshape(3, columns), np.zeros(1, np.int8)
    tracemalloc.start()
    corner[1](x[:, ::64], out)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert out == 42
    assert peak < x[:, ::64].size / 4


@pytest.mark.parametrize("origin", [np.zeros, lambda shape, dtype: torch.zeros(shape)])
def test_empty_arrays(device, origin):
    x = origin((0, 5), "f4")
    for report in (scale[2](x, x, 0), scale[0](x, x, 0), copy_matrix[1](x, x)):
        assert report.findings == []


@pytest.mark.parametrize("origin", [np.asarray, OnlyDlpack, memoryview, lambda x: x[::-1]])
def test_a_read_only_array_may_be_read_and_not_written(device, origin):
    frozen, out = np.ones(8, "f4"), np.zeros(8, "f4")
    frozen.flags.writeable = False
    scale[1](origin(frozen), out, 8)
    assert (out == 2).all()
    with pytest.raises(tw.UsageError, match="argument out: the kernel writes it, but it is read-"):
        scale[1](out, origin(frozen), 8)
    assert (frozen == 1).all()


def test_a_load_sees_a_store_through_another_argument(device):
    @tw.jit
    def store_then_load(a, b):
        first, second = tw.global_tensor(a, [4]), tw.global_tensor(b, [4])
        tw.copy_out(tw.full([4], 7, tw.int32), first, [0])
        tw.copy_out(tw.copy_in(second, [0], [4]) + 1, second, [0])

    def after(first, second):
        x = np.zeros(8, np.int32)
        store_then_load[1](x[first], x[second])
        return x.tolist()

    assert after(np.s_[:4], np.s_[2:6]) == [7, 7, 8, 8, 1, 1, 0, 0]
    assert after(np.s_[::2], np.s_[::2]) == [8, 0] * 4
    assert after(np.s_[::2], np.s_[1::2]) == [7, 1] * 4
    with pytest.raises(tw.UsageError, match=r"argument a: it is not contiguous.* argument b"):
        after(np.s_[::2], np.s_[:4])


def test_a_store_to_overlapping_elements_is_refused():
    with pytest.raises(tw.UsageError, match=r"argument out: .* its elements overlap"):
        copy_flat[1](torch.ones(4), torch.zeros(1).expand(4), 4)


def test_autograd_learns_of_each_store_and_of_no_load(device):
    weight = torch.nn.Parameter(torch.ones(8))
    x = torch.ones(8)
    loss = (weight * x).sum()
    scale[1](x, torch.empty(8), 8)
    loss.backward(retain_graph=True)

    scale[1](weight, x, 8)
    assert x.tolist() == [2] * 8
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()

    with torch.inference_mode():
        out = torch.zeros(8)
        scale[1](x, out, 8)
    assert out.tolist() == [4] * 8


def test_a_launch_never_overtakes_torch():
    x, out = torch.zeros(20_000), torch.zeros(20_000)
    for _ in range(1000):
        x.fill_(4)
        scale[8](x, out, x.numel())
        assert out[0] == out[-1] == 8
        x.zero_()
        out.zero_()
