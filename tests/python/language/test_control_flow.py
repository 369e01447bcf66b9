"""Loops, branches and calls give what Python gives for the same function."""

import dataclasses
import itertools
import os
import random

import numpy as np
import pytest
from kernels import normal, run_cell

import tilewright as tw

PAIRS = np.array(list(itertools.product([-3, 0, 1, 2, 7], [-2, 0, 1, 5])), np.int64)


@tw.jit
def for_each_pair(pairs: tw.Tensor, out: tw.Tensor, function: tw.ConstExpr):
    for i in range(pairs.shape[0]):
        tw.copy_out(function(tw.copy_in(pairs, [i, 0]), tw.copy_in(pairs, [i, 1])), out, [i])


def assert_runs_as_python(function):
    out = np.zeros(len(PAIRS), np.int64)
    for_each_pair[1](PAIRS, out, tw.jit(function))
    assert out.tolist() == [function(a, b) for a, b in PAIRS.tolist()]


def sum_from_zero(a, b):
    s = 0
    for i in range(a):
        s += i
    return s


def counts_either_way(a, b):
    s = 0
    for i in range(a, b, -1):
        s = s * 2 + i
    for i in range(a, b, 2 if b > a else -3):
        s = s * 3 + i
    return s


def swaps(a, b):
    x, y = 0, 1
    for _ in range(a):
        x, y = y, x + y
    return x


def changes_late(a, b):
    first = second = third = 0
    for _ in range(a):
        if second > 0:
            third += 5
        if first > 0:
            second = 1
        first = 1
    return third


def assigns_in_both_arms(a, b):
    if a > b:
        r = a
    elif a == b:
        r = 100
    else:
        r = -b
    return r


def reads_all_bits(a, b):
    return (1 if a else 2) + (10 if not b else 20)


def combines_conditions(a, b):
    r = 0
    if 0 <= a < 5 and b != 0 or a == -3:  # noqa: RUF021
        r += 1
    if a in (1, 7) and b not in [0, 5]:
        r += 10
    return r + 100 * int(any(x > 1 for x in (a, b)))


def returns_early(a, b):
    if a < 0:
        return -1
    for i in range(a):
        for j in range(b):
            if i * j == 4:
                return i * 10 + j
    return 0


def breaks_and_continues(a, b):
    s = 0
    for i in range(8):
        if i == a:
            break
        if i % 2 == b % 2:
            continue
        for j in (1, 2, 3):
            if j > b:
                break
            s += i * j
    return s


def euclid(a, b):
    while b != 0:
        a, b = b, a % b
    return a


def loops_until_break(a, b):
    n = 0
    while True:
        n += 1
        if n * n > a + b:
            break
    return n


def counts_past_unrolling(a, b):
    i = 0
    while i < 200:
        a += b
        i += 1
    return a


def changes_a_list(a, b):
    items = [0, 1, [2]]
    alias = items
    for i in range(a):
        alias[0] += i
        if i == b:
            items[2][0] = i * 10
    return items[0] + items[1] + alias[2][0]


@dataclasses.dataclass
class Tally:
    total: int = 0


def changes_an_object(a, b):
    tally, table = Tally(), {"last": -1}
    for i in range(a):
        tally.total += b
        table["last"] = i
    return tally.total * 10 + table["last"]


def uses_nested_functions(a, b):
    log = [0]

    def note(x, times=2):
        log[0] += x * times

    for i in range(a):
        note(i)
    first, *rest = [(lambda v, k=k: v * k)(b) for k in range(1, 4) if k != 2]
    return log[0] + first + sum(rest) + max(a, b, 1) - min([a, b]) + abs(a)


def picks_an_operand(a, b):
    return (a or 9) * 1000 + (a and b) * 100 + ((a > 1 and 4) or b) * 10 + (b or a < 0)


def compares_tuples(a, b):
    return ((a, 1) == (b, 1)) + 2 * ([a, b] != [0, 0]) + 4 * ((a,) == (a, b))


def divides(a, b):
    return a // 2 * 100 + a % 3 * 10 + divmod(b, -2)[0]


@pytest.mark.parametrize(
    "function",
    [
        *(sum_from_zero, counts_either_way, swaps, changes_late, assigns_in_both_arms),
        *(reads_all_bits, combines_conditions, returns_early, breaks_and_continues, euclid),
        *(loops_until_break, counts_past_unrolling, changes_a_list, changes_an_object),
        *(uses_nested_functions, picks_an_operand, compares_tuples, divides),
    ],
)
def test_as_python(target, function):
    assert_runs_as_python(function)


def random_block(rng, depth, in_loop):
    def value():
        return rng.choice(["a", "b", "x", "y", "items[0]", "items[1]", "1", "2", "3"])

    def test():
        return f"{value()} {rng.choice(['<', '!=', '>='])} {value()}"

    def body(is_loop):
        return ["    " + line for line in random_block(rng, depth - 1, in_loop or is_loop)]

    lines = []
    for _ in range(rng.randint(1, 3)):
        kind = rng.choice(
            ["set", "set", "if", "else", "for", "unrolled", "while"][: 7 if depth else 1]
        )
        if kind == "set":
            variable = rng.choice(["x", "y", "items[0]", "items[1]"])
            lines.append(f"{variable} = ({value()} {rng.choice('+-*')} {value()}) % 11")
        elif kind in ("if", "else"):
            lines += [f"if {test()}:", *body(False)]
            lines += ["else:", *body(False)] if kind == "else" else []
        elif kind == "while":
            count = f"n{depth}"
            lines += [f"{count} = 0", f"while {count} < 3 and {test()}:", f"    {count} += 1"]
            lines += body(True)
        else:
            lines += [
                f"for y in {f'range({value()})' if kind == 'for' else '(1, 2)'}:",
                *body(True),
            ]
    if depth < 3 and rng.random() < 0.3:
        lines.append(rng.choice(["break", "continue"] * in_loop + [f"return {value()} - 50"]))
    return lines


@pytest.mark.parametrize("seed", range(400 if os.environ.get("TILEWRIGHT_TEST_LONG") else 12))
def test_random_programs(target, seed):
    body = ["x, y, items = 0, 1, [2, b]", *random_block(random.Random(seed), 3, False)]
    body.append("return ((x * 20 + y) * 20 + items[0]) * 20 + items[1]")
    source = "def program(a, b):\n" + "".join(f"    {line}\n" for line in body)
    print(source)
    assert_runs_as_python(run_cell(source, f"<program {seed}>")["program"])


@pytest.mark.parametrize(("trips", "expected"), [(0, 6), (1, 8), (4, 14)])
def test_a_tile_passes_a_loop_of_any_length(target, trips, expected):
    @tw.jit
    def kernel(x: tw.Tensor, n):
        t = tw.copy_in(x, [0], [8])
        for _ in range(n, unroll_factor=2):
            t += 1
        tw.copy_out(2 * t, x, [0])

    x = np.full(8, 3, np.float32)
    kernel[1](x, trips)
    assert x.tolist() == [expected] * 8


def test_numbers_become_tiles_in_a_loop(target):
    @tw.jit
    def kernel(x: tw.Tensor, out: tw.Tensor):
        state = [0, float("-inf")]
        for row in range(x.shape[0]):
            line = tw.copy_in(x, [row, 0], [12])
            state[0] += line
            if row != 2:
                state[1] = tw.maximum(state[1], line)
        for i, result in enumerate(state):
            tw.copy_out(result, out, [i, 0])

    x, out = normal(5, 12), np.zeros((2, 12), np.float32)
    kernel[1](x, out)
    np.testing.assert_allclose(out, [x.sum(0), np.delete(x, 2, 0).max(0)], rtol=1e-5)


def test_a_name_can_be_reused_for_another_shape(target):
    @tw.jit
    def kernel(x: tw.Tensor):
        t = tw.copy_in(x, [0], [16])
        tw.copy_out(t + 1, x, [0])
        for i in range(2):
            t = tw.copy_in(x, [i * 8], [4])
            tw.copy_out(t * 2, x, [i * 8])

    x = np.zeros(16, np.int32)
    kernel[1](x)
    assert x.tolist() == [2, 2, 2, 2, 1, 1, 1, 1] * 2


def test_a_loop_carries_only_what_is_used():
    @tw.jit
    def kernel(x: tw.Tensor, n):
        spare = tw.copy_in(x, [0], [8])
        for i in range(n):
            spare = tw.copy_in(x, [i], [8])
            if i > 2:
                spare = spare + 1
            else:
                tw.copy_out(spare, x, [i])

    text = kernel.emit("tile", np.zeros(8, np.float32), 1)
    assert "iter_args" not in text
    assert "tile.add" not in text
    assert text.count("tile.load") == 1


def test_a_while_on_constants_can_halve_a_shape(target):
    @tw.jit
    def kernel(x: tw.Tensor, out: tw.Tensor):
        t = tw.copy_in(x, [0], [64])
        while t.size > 8:
            half = t.size // 2
            t = tw.copy(t, [0], [half]) + tw.copy(t, [half], [half])
        tw.copy_out(t, out, [0])

    x, out = np.arange(64, dtype=np.int32), np.zeros(8, np.int32)
    kernel[1](x, out)
    assert out.tolist() == x.reshape(8, 8).sum(0).tolist()


def test_blocks_return_early_and_pointers_advance(target):
    @tw.jit
    def kernel(pointer, n):
        if tw.block_idx() >= 2:
            return
        pointer += tw.block_idx() * 64
        for i in range(n):
            tw.copy_out(tw.full([8], i + 1), tw.global_tensor(pointer, [8]), [0])
            pointer = pointer + 16

    x = np.zeros((2, 4, 16), np.int32)
    kernel[4](x, 3)
    expected = np.zeros_like(x)
    expected[:, :3, :8] = [[1], [2], [3]]
    np.testing.assert_array_equal(x, expected)


def test_where_takes_what_and_gives(target):
    out = np.zeros(len(PAIRS), np.int64)
    for_each_pair[1](PAIRS, out, tw.jit(lambda a, b: tw.where(a > 0 and b, a or np.int64(4), 9)))
    assert out.tolist() == [a if a > 0 and b else 9 for a, b in PAIRS.tolist()]


def test_a_kernel_changes_only_its_own_copy_of_a_constant_list(target):
    @tw.jit(cv_ratio=2, always_compile=True)
    def kernel(out: tw.Tensor, sizes: tw.ConstExpr):
        sizes[0] //= 2
        for i in range(2):
            sizes[1] = i * 4
            tw.copy_out(tw.full([sizes[0]], 1), out, [sizes[1]])

    sizes = [4, 0]
    for _ in range(2):
        out = np.zeros(8, np.int32)
        kernel[1](out, sizes)
        assert (out.tolist(), sizes) == ([1, 1, 0, 0] * 2, [4, 0])


def test_a_helper_is_inlined_anew_at_each_call(target):
    @tw.jit
    def fill(out, at, length, value=7, *, scale: tw.ConstExpr[int] = 1):
        tw.copy_out(tw.full([length], value * scale / 2), out, [at])
        return at + length, value

    def plain(out, at):
        return fill(out, at, 1, 20)

    @tw.jit
    def kernel(out: tw.Tensor):
        at, _ = fill(out, 0, 2)
        at, _ = fill(*(out, at, 3), value=tw.block_num() * 4, scale=3)
        plain(out, at)

    out = np.zeros(7, np.int32)
    kernel[1](out)
    assert out.tolist() == [3, 3, 6, 6, 6, 10, 0]


def test_sync_all_shows_each_block_what_the_others_stored(target):
    @tw.jit
    def kernel(x: tw.Tensor, out: tw.Tensor):
        me = tw.block_idx()
        tw.copy_out(tw.full([16], me), x, [me, 0])
        tw.sync_all()
        tw.copy_out(tw.copy_in(x, [(me + 1) % tw.block_num(), 0], [16]), out, [me, 0])

    x, out = np.zeros((2, 4, 16), np.int32)
    kernel[4](x, out)
    assert out[:, 0].tolist() == [1, 2, 3, 0]


def test_a_trip_sees_what_the_last_one_stored(target):
    @tw.jit
    def kernel(x: tw.Tensor):
        for i in range(1, x.shape[0], unroll_factor=4):
            tw.copy_out(tw.copy_in(x, [i - 1, 0], [8]) + 1, x, [i, 0])

    x = np.zeros((7, 8), np.int32)
    kernel[1](x)
    assert x[:, 7].tolist() == list(range(7))
