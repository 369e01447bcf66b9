"""torch_npu's tensors, which kernels use in place."""

import ctypes
import gc

import pytest
import torch
from kernels import axpy

import tilewright as tw


@pytest.fixture
def npu(acl):
    import mock_torch_npu

    yield mock_torch_npu
    for stream in mock_torch_npu.streams:
        stream.synchronize()
    gc.collect()


def test_a_launch_follows_the_queued_work_and_copies_nothing(npu, acl):
    x, y = npu.to_card(torch.zeros(300)), npu.to_card(torch.zeros(300))
    allocations = acl.stand_in_calls(b"aclrtMalloc")
    for value in range(20):
        x.fill_(value)
        y.fill_(4)
        version = y._version
        axpy[2](x, y, 2.0, 300)
        assert y._version > version
        y.neg_()
        assert y.cpu().tolist() == [-(2 * value + 4)] * 300
    assert acl.stand_in_calls(b"aclrtMalloc") == allocations


def test_a_launch_goes_to_the_card_of_its_tensors(npu):
    x, y = npu.to_card(torch.ones(8), card=1), npu.to_card(torch.arange(10.0), card=1)
    axpy[1](x, y[1:], 3.0, 8)
    axpy[1](torch.ones(2), y, -1.0, 2)
    assert y.cpu().tolist() == [-1, 3, 5, 6, 7, 8, 9, 10, 11, 9]
    with pytest.raises(tw.UsageError, match="it is on card 1, but the stream is on card 0"):
        axpy[1](npu.to_card(torch.ones(8)), y, 3.0, 8)


def test_what_is_not_contiguous_is_copied_on_the_card(npu):
    x, y = torch.arange(6.0).view(2, 3), torch.arange(12.0)
    on_card = npu.to_card(y)
    axpy[1](npu.to_card(x).T, on_card[::2], 10.0, 6)
    y[::2] += 10 * x.T.flatten()
    assert torch.equal(on_card.cpu(), y)


@pytest.mark.parametrize("is_pointer", [False, True])
def test_a_launch_follows_the_stream_that_it_is_given(npu, is_pointer):
    stream = npu.streams[0] if is_pointer else npu.Stream()
    x, y = torch.zeros(4), torch.zeros(4)
    stream.work.append(lambda: x.fill_(4))
    axpy[1, ctypes.c_void_p(1) if is_pointer else stream](x, y, 2.0, 4)
    assert y.tolist() == [8] * 4


def test_the_library_leaves_its_result_on_the_card(npu):
    x = torch.linspace(-3, 3, 600).view(6, 100)
    with npu.Factories():
        result = tw.ops.softmax(npu.to_card(x, card=1))
    assert str(result.device) == "npu:1"
    torch.testing.assert_close(result.cpu().double(), x.double().softmax(-1), atol=1e-6, rtol=0)


def test_tuning_leaves_the_tensors_alone(npu):
    x, y = npu.to_card(torch.ones(4096), card=1), npu.to_card(torch.ones(4096), card=1)
    tw.autotune(blocks=[1, 8], file="/dev/null")(axpy)[None](x, y, 2.0, 4096)
    assert y.cpu().tolist() == [3] * 4096


def test_tensors_that_cannot_be_used_are_refused(npu):
    x, y = npu.to_card(torch.ones(8)), npu.to_card(torch.ones(8))
    x.format = 29
    with pytest.raises(tw.UsageError, match=r"x_ptr.*own format 29.*npu_format_cast"):
        axpy[1](x, y, 1.0, 8)
    with pytest.raises(tw.UsageError, match="got one of complex64"):
        axpy[1](npu.to_card(torch.ones(8, dtype=torch.complex64)), y, 1.0, 8)
    tw.set_platform("CPU")
    with pytest.raises(tw.UsageError, match=r'on npu:0, but the device is not.*platform\("NPU"\)'):
        axpy[1](torch.ones(8), y, 1.0, 8)
