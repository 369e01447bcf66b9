"""Binding, typing and refusing a launch's arguments."""

import ctypes
import enum
import pickle
import traceback

import numpy as np
import pytest
import torch
from host_kernels import check_scale, copy_matrix, put, result_of, scale

import tilewright as tw

X = np.arange(100, dtype=np.float32)


@pytest.mark.parametrize(
    "grid",
    [1, 3, None, np.int32(2), (2,), (2, None), (2, ctypes.c_void_p(8)), (2, tw.runtime.Stream())],
)
def test_each_form_of_grid(device, grid):
    out = np.zeros_like(X)
    scale[grid](X, out, 100)
    np.testing.assert_array_equal(out, 2 * X)


def test_none_is_a_block_for_each_core():
    @tw.jit
    def count(out):
        if tw.block_idx() == 0:
            put(out, tw.block_num())

    tw.set_platform("Model", "Ascend910B3")
    out = np.zeros(1, np.int32)
    count[None](out)
    assert out == 40


def test_keywords_defaults_and_options(device):
    @tw.jit(reuse_alloc=2, vf_fusion=True, kernel_type=tw.KernelType.AIV_ONLY)
    def digits(out, a, b=2, *, c: tw.ConstExpr = 3):
        put(out, 100 * a + 10 * b + c)

    assert result_of(digits, 1) == 123
    assert result_of(digits, c=6, b=5, a=4) == 456
    assert result_of(digits, 7, c=9, opt_level=1, always_compile=True) == 729


class Mode(enum.IntEnum):
    THIRD = 3


@pytest.mark.parametrize(
    ("value", "dtype"),
    [
        (-(2**40) - 1, "int64"),
        (2**63, "uint64"),
        (Mode.THIRD, "int64"),
        (1.5, "float32"),
        (np.float64(2.5), "float32"),
        (np.int8(-5), "int8"),
        (np.uint16(65535), "uint16"),
        (np.float16(0.25), "float16"),
        (torch.tensor(7, dtype=torch.int32), "int32"),
        (torch.tensor(0.5, requires_grad=True), "float32"),
    ],
)
def test_a_number_keeps_its_type_and_value(device, value, dtype):
    @tw.jit
    def typed(out, number):
        tw.static_assert(number.dtype == out.dtype or out.dtype == tw.int64)
        put(out, number)

    out = np.zeros(1, dtype)
    typed[1](out, value)
    assert out.item() == (value.item() if hasattr(value, "item") else value)


def test_bools_and_none_steer_a_kernel(device):
    @tw.jit
    def choose(out, flag, extra):
        value = 1.0 if flag else 2.0
        if extra is not None:
            value += extra
        put(out, value)

    assert result_of(choose, True, None) == 1
    assert result_of(choose, False, None) == 2
    assert result_of(choose, np.True_, 10.0) == 11


def test_a_wrapped_argument_is_constant_for_that_launch(device):
    @tw.jit
    def is_known(out, n):
        put(out, n + (100 if isinstance(n, int) else 0))

    assert [result_of(is_known, n) for n in (tw.ConstExpr(5), 5, tw.ConstExpr(6))] == [105, 5, 106]


@tw.jit
def wants_f32(x: tw.Tensor[tw.float32], rate: tw.ConstExpr[float] = 1):
    tw.copy_out(rate, x, [0])


@tw.jit
def variadic(*pointers):
    pass


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: scale[-1], "positive number of blocks, got -1"),
        (lambda: scale[0](X, X, 100), "at least 1 block, got 0"),
        (lambda: scale[2.5], "whole number of blocks, got 2.5"),
        (lambda: scale[4, 4], "blocks have one axis"),
        (lambda: scale[2**40](X, X, 100), "blocks, got 1099511627776"),
        (lambda: scale[1](X, X), "missing a required argument: 'size'"),
        (lambda: scale[1](X, X, 1, 2, 64, 5), "too many positional arguments"),
        (lambda: scale[1](X, X, 1, size=1), "multiple values for argument 'size'"),
        (lambda: scale[1](X, X, 1, tiles=3), "unexpected keyword argument 'tiles'"),
        (lambda: scale[1](X, X, 1, tile="8"), "argument tile: expected int, got the str '8'"),
        (lambda: scale[1](X, X, 1, cv_ratio=3), "cv_ratio of 1 or 2"),
        (lambda: scale[1]([1.0], X, 1), "argument x: .* got a list; .* ConstExpr"),
        (lambda: scale[1](X, X, 2**64), "argument size: .* fits in 64 bits"),
        (lambda: scale[1](X, X, np.complex64(1)), "argument size: .* got a complex64"),
        (lambda: scale[1](X, np.zeros(3, complex), 1), "argument out: .* one of complex128"),
        (lambda: scale[1](X.astype(">f4"), X, 1), "argument x: .* one of >f4"),
        (lambda: scale[1](torch.ones(3, device="meta"), X, 1), "argument x: .* one on meta"),
        (lambda: scale[1](torch.ones(3).to_sparse(), X, 1), "argument x: expected a dense array"),
        (lambda: scale[1](torch.ones(3).cfloat().conj().imag, X, 1), "resolve_neg"),
        (lambda: copy_matrix[1](X.reshape(1, 1, 1, 1, 1, -1), X), "at most 5 axes, got 6"),
        (lambda: copy_matrix[1](3, X), "argument x: expected an array, got the number 3"),
        (
            lambda: wants_f32[1](X.astype("f2")),
            "x: expected a tensor of float32, got one of float16",
        ),
        (lambda: variadic[1](X), "takes no \\*args"),
        (lambda: scale.emit("ptx", X, X, 1), "expected one of tile, pto, .* got 'ptx'"),
        (lambda: tw.jit(speed=3), "unknown option speed"),
        (lambda: tw.jit(lambda debug: 0), "debug conflict with options"),
        (lambda: tw.jit(3), "expected a .*function"),
    ],
)
def test_a_wrong_call_names_its_line_and_none_of_ours(call, message):
    with pytest.raises(tw.UsageError, match=message) as caught:
        call()
    frames = traceback.extract_tb(caught.value.__traceback__)
    assert {frame.filename for frame in frames} == {__file__}
    assert (caught.value.location.file, caught.value.location.line) == (__file__, frames[-1].lineno)
    assert "^" in str(caught.value)
    assert caught.value.__context__ is None or caught.value.__suppress_context__


def test_errors_are_of_the_types_that_asctile_raises():
    with pytest.raises(ValueError, match="blocks"):
        scale[-1]
    with pytest.raises(TypeError, match="str"):
        scale[1]("x", X, 1)
    with pytest.raises(RuntimeError, match="unknown option"):
        tw.jit(speed=3)


def test_a_view_larger_than_its_array_is_refused_and_the_next_launch_works(device):
    out = np.zeros(200, np.float32)
    with pytest.raises(tw.KernelError, match=r"host_kernels\.py:10.*101") as caught:
        scale[1](X, out, 101)
    assert {frame.filename for frame in traceback.extract_tb(caught.tb)} == {__file__}
    assert not out.any()
    check_scale()


def test_prints_come_in_order_and_only_with_debug(device, run_script):
    output = run_script("""
        import tilewright as tw

        @tw.jit
        def hello(n):
            print("kernel", n)

        print("before")
        hello[1](1)
        hello[1](2, debug=True)
        print("after")
    """)
    assert output.split() == ["before", "kernel", "2", "after"]


def test_a_kernel_pickles_by_its_name_and_is_no_sequence():
    assert pickle.loads(pickle.dumps(scale)) is scale
    with pytest.raises(TypeError, match="not iterable"):
        list(scale)
