"""Matrix products, accumulators, and the two vector sub-blocks of a cube."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from kernels import normal, on_tiles

import tilewright as tw

Mode = tw.DistribMode


def factors(m, k, n, dtype=np.float16):
    a, b = normal(m, k, dtype=dtype), normal(k, n, dtype=dtype, seed=1)
    return a, b, a.astype(float) @ b.astype(float)


def assert_close(out, expected):
    np.testing.assert_allclose(out, expected, rtol=1e-4, atol=1e-4)


@tw.jit
def tiled(a_ptr, b_ptr, bias: tw.Tensor, c_ptr, m, k, n):
    a, b = tw.global_tensor(a_ptr, [m, k]), tw.global_tensor(b_ptr, [k, n])
    c = tw.global_tensor(c_ptr, [m, n])
    across = tw.ceildiv(n, 32)
    for task in range(
        tw.block_idx() / tw.sub_block_num(), tw.ceildiv(m, 16) * across, tw.block_num()
    ):
        row, column = task // across * 16, task % across * 32
        acc = tw.zeros_acc([16, 32], tw.float32, bias=tw.copy_in(bias, [column], [32], "BT"))
        for outer in range(0, k, 32, unroll_factor=2):
            left = tw.copy_in(a, [row, outer], [16, 32], tw.TensorLocation.L1)
            right = tw.copy_in(b, [outer, column], [32, 32], "L1")
            for inner in range(2, unroll_factor=2):
                left_part = tw.copy(left, [0, inner * 16], [16, 16], "L0A")
                tw.matmul_acc(acc, left_part, tw.copy(right, [inner * 16, 0], [16, 32], "L0B"))
        tw.copy_out(tw.relu(acc), c, [row, column])


@settings(max_examples=6)
@given(
    *[st.integers(1, 70)] * 3, st.sampled_from([np.float16, np.float32]), st.sampled_from([1, 2])
)
def test_tiled_product_of_any_size(target, m, k, n, dtype, cv_ratio):
    a, b, product = factors(m, k, n, dtype)
    bias, c = normal(n, dtype=dtype), np.zeros((m, n), np.float32)
    tiled[3](a, b, bias, c, m, k, n, cv_ratio=cv_ratio)
    assert_close(c, np.maximum(product + bias, 0))


def test_products_of_whole_tiles(target):
    a, b, product = factors(5, 19, 7, np.float32)
    bias = normal(7)
    assert_close(on_tiles(lambda x, y: (x @ y) + 1, a, b, shape=(5, 7)), product + 1)
    assert_close(on_tiles(tw.matmul, a, b, bias, shape=(5, 7)), product + bias)
    rounded = on_tiles(lambda x, y: tw.matmul(x, y, hf32=True), a, b, shape=(5, 7))
    assert 1e-5 < abs(rounded - product).max() < 2e-2
    a, b = (a * 20).astype(np.int8), (b * 20).astype(np.int8)
    exact = on_tiles(tw.matmul, a, b, shape=(5, 7), dtype=np.int32)
    np.testing.assert_array_equal(exact, a.astype(int) @ b)


def test_an_accumulator_changes_under_all_its_names(target):
    @tw.jit
    def add_to(accumulators, which: tw.ConstExpr, x, y):
        tw.matmul_acc(accumulators[which], x, y)

    @tw.jit
    def kernel(a: tw.Tensor, b: tw.Tensor, out: tw.Tensor, n):
        x, y = tw.copy_in(a, [0, 0], [16, 16]), tw.copy_in(b, [0, 0], [16, 16])
        even, odd = both = [tw.zeros_acc([16, 16], tw.float32) for _ in range(2)]
        tw.matmul_acc(even, x, y)
        before = tw.copy(even, location="UB")
        for i in range(n):
            if i % 2 == 0:
                add_to(both, 0, x, y)
            else:
                tw.matmul_acc(odd, x, y)
        for i, result in enumerate([before, even, both[1]]):
            tw.copy_out(result, out, [i * 16, 0])

    a, b, product = factors(16, 16, 16)
    out = np.zeros((48, 16), np.float32)
    kernel[1](a, b, out, 5)
    assert_close(out, np.concatenate([product, 4 * product, 2 * product]))


def test_the_accumulator_may_come_last_as_in_early_asctile(target):
    @tw.jit
    def kernel(a: tw.Tensor, b: tw.Tensor, out: tw.Tensor):
        left, right = tw.copy_in(a, [0, 0], [32, 32], "L0A"), tw.copy_in(b, [0, 0], [32, 32], "L0B")
        total = tw.zeros_acc([32, 32])
        for _ in range(2):
            tw.matmul_acc(left, right, total)
        tw.copy_out(total, out, [0, 0])

    a, b, product = factors(32, 32, 32)
    out = np.zeros((32, 32), np.float32)
    kernel[1](a, b, out)
    assert_close(out, 2 * product)


@tw.jit
def product_of_block(a, b):
    row = tw.block_idx() / tw.sub_block_num() * 32
    return row, tw.copy_in(a, [row, 0], [32, 32]) @ tw.copy_in(b, [0, 0], [32, 32])


def run_on_two_blocks(kernel):
    a, b, product = factors(64, 32, 32)
    out = np.zeros((64, 32), np.float32)
    kernel[2](a, b, out, cv_ratio=2)
    return out, product


@pytest.mark.parametrize("mode", [Mode.SplitByM, Mode.SplitByN])
def test_each_sub_block_gets_a_half(target, mode):
    @tw.jit
    def kernel(a: tw.Tensor, b: tw.Tensor, out: tw.Tensor):
        row, product = product_of_block(a, b)
        half = tw.copy(product, location="UB", distrib=mode)
        for _ in range(tw.block_num()):
            half += tw.sub_block_idx()
        shift = 32 // tw.sub_block_num() * tw.sub_block_idx()
        tw.copy_out(half, out, [row + shift, 0] if mode == Mode.SplitByM else [row, shift])

    out, product = run_on_two_blocks(kernel)
    assert_close(out, product + 2 * (np.indices((64, 32))[int(mode == Mode.SplitByN)] // 16 % 2))


@pytest.mark.parametrize("soc", ["Ascend910B1", "Ascend950PR_9599"])
@pytest.mark.parametrize("joins", [False, True])
def test_both_vector_cores_work_on_their_halves(soc, joins):
    @tw.jit(cv_ratio=2)
    def kernel(a: tw.Tensor, b: tw.Tensor, out: tw.Tensor, joins: tw.ConstExpr):
        row, right = 64 // tw.sub_block_num() * tw.sub_block_idx(), tw.copy_in(b, [0, 0], [32, 32])
        if joins:
            half = tw.copy_in(a, [row, 0], [32, 32], "UB") * 2
            tw.copy_out(tw.copy(half, location="L1", distrib=Mode.JoinByM) @ right, out, [0, 0])
        else:
            product = tw.copy_in(a, [0, 0], [64, 32]) @ right
            tw.copy_out(tw.copy(product, location="UB", distrib=Mode.SplitByM) * 2, out, [row, 0])

    tw.set_platform("Model", soc, trace=True)
    a, b, product = factors(64, 32, 32)
    out = np.zeros((64, 32), np.float32)
    events = json.loads(kernel[1](a, b, out, joins).trace())["traceEvents"]
    assert_close(out, 2 * product)
    assert len({event["pid"] for event in events if event["name"].startswith("tmul")}) == 2


def test_sub_blocks_branch_and_loop_apart(target):
    @tw.jit
    def kernel(a: tw.Tensor, b: tw.Tensor, out: tw.Tensor):
        _, product = product_of_block(a, b)
        half, trips = tw.copy(product, location="UB", distrib=Mode.SplitByM), 0
        if tw.sub_block_idx() == 1:
            half = -half
        while trips < tw.block_idx():
            trips += 1
        for _ in range(trips):
            half += 1
        tw.copy_out(half, out, [tw.block_idx() * 16, 0])

    out, product = run_on_two_blocks(kernel)
    vector_core = np.arange(64)[:, None] // 16
    assert_close(out, product * (-1) ** vector_core + vector_core)


@pytest.mark.parametrize(("mode", "sub_block"), [(Mode.FullVec0, 0), (Mode.FullVec1, 1)])
def test_one_sub_block_gets_the_whole(target, mode, sub_block):
    @tw.jit
    def kernel(a: tw.Tensor, b: tw.Tensor, out: tw.Tensor):
        row, product = product_of_block(a, b)
        whole = tw.copy(product, location="UB", split=mode)
        if tw.sub_block_idx() != sub_block:
            return
        tw.atomic_add(whole + tw.sub_block_idx(), out, [row, 0])

    out, product = run_on_two_blocks(kernel)
    assert_close(out, product + sub_block)


def test_halves_are_joined_for_the_cube(target):
    @tw.jit
    def kernel(a: tw.Tensor, b: tw.Tensor, out: tw.Tensor):
        half = tw.copy_in(a, [tw.block_idx() * 16, 0], [16, 32], "UB") * 2
        joined = tw.copy(half, location="L1", distrib=Mode.JoinByM)
        # The cube stores this, and counts whole blocks.
        tw.copy_out(joined @ tw.copy_in(b, [0, 0], [32, 32]), out, [tw.block_idx() * 32, 0])

    out, product = run_on_two_blocks(kernel)
    assert_close(out, 2 * product)


def test_cv_strategy_changes_no_value(target):
    @tw.jit
    def kernel(a: tw.Tensor, b: tw.Tensor, out: tw.Tensor):
        row, product = product_of_block(a, b)
        with tw.cv_strategy(Mode.SplitByM):
            centred = product.to("UB") - product.max(1, keep_dims=True)
        tw.copy_out(centred, out, [row, 0])

    out, product = run_on_two_blocks(kernel)
    assert_close(out, product - product.max(1, keepdims=True))


def test_without_a_matmul_a_block_is_one_vector_core(target):
    @tw.jit(cv_ratio=2)
    def kernel(out: tw.Tensor):
        number = tw.block_idx() * 100 + tw.sub_block_num() * 10 + tw.sub_block_idx()
        tw.copy_out(tw.full([16], number), out, [tw.block_idx(), 0])

    out = np.zeros((4, 16), np.int32)
    kernel[2](out)
    assert out[:, 0].tolist() == [10, 110, 0, 0]


@tw.jit
def doubles_after_a_barrier(a: tw.Tensor, b: tw.Tensor, out: tw.Tensor, part: tw.ConstExpr):
    row = tw.block_idx() * 32
    tw.copy_out(tw.copy_in(a, [row, 0], [32, 32]) @ tw.copy_in(b, [0, 0], [32, 32]), out, [row, 0])
    tw.sync_all()
    index, rows = part()
    tw.copy_out(tw.copy_in(out, [index * rows, 0], [rows, 32]) * 2, out, [index * rows, 0])


def run_without_cv_ratio(kernel, *arguments):
    a, b, product = factors(64, 32, 32)
    out = np.zeros((64, 32), np.float32)
    kernel[2](a, b, out, *arguments, always_compile=True)
    return out, product


def test_sync_all_brings_the_second_sub_block_and_says_so(target):
    with pytest.warns(RuntimeWarning, match="2b and 2b . 1; so it does here") as caught:
        out, product = run_without_cv_ratio(doubles_after_a_barrier, lambda: (tw.block_idx(), 16))
    assert_close(out, 2 * product)
    assert [warning.filename for warning in caught] == [__file__]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "part",
    [
        lambda: (tw.block_idx() // tw.sub_block_num(), 32),
        lambda: (tw.block_idx() // 2 * 2 + tw.sub_block_idx(), 16),
    ],
)
def test_a_kernel_that_names_its_sub_blocks_gets_no_warning(target, part):
    out, product = run_without_cv_ratio(doubles_after_a_barrier, part)
    assert_close(out, 2 * product)


@pytest.mark.parametrize(
    "twice",
    [lambda x, y: (x @ y) * 2, lambda x, y: (x + x) @ y, lambda x, y: (x @ (y + y)).to("UB")],
)
def test_a_kernel_that_passes_tiles_to_or_from_the_cube_keeps_one_sub_block(target, twice):
    @tw.jit
    def kernel(a: tw.Tensor, b: tw.Tensor, out: tw.Tensor):
        row = tw.block_idx() * 32
        tw.copy_out(tw.full([32, 32], 1.0), out, [row, 0])
        tw.sync_all()
        x, y = tw.copy_in(a, [row, 0], [32, 32]), tw.copy_in(b, [0, 0], [32, 32])
        tw.atomic_add(twice(x, y), out, [row, 0])

    with pytest.warns(RuntimeWarning, match="here it gets one"):
        out, product = run_without_cv_ratio(kernel)
    assert_close(out, 2 * product + 1)
