import pytest
import torch
from checking import F16, INF, NAN, assert_close, cases, check, check_attention, randn
from references import ACTIVATIONS

from tilewright import ops


@pytest.mark.parametrize(
    ("a", "b", "dtype"),
    cases(
        ((130, 301), (301, 277)),
        ((3, 17, 40), (3, 40, 9)),
        ((2, 1, 5, 33), (3, 33, 70)),
        ((2, 3, 50), (50, 21)),
        ((300,), (300, 77)),
        ((2, 35, 9000), (9000,)),
        ((100,), (100,)),
        ((5, 0), (0, 3)),
        ((0, 4), (4, 3)),
    ),
)
def test_matmul(target, a, b, dtype):
    check(ops.matmul, torch.matmul, randn(*a, dtype=dtype), randn(*b, dtype=dtype), atol=1e-4)


@pytest.mark.parametrize(
    ("rows", "activation", "dtype"),
    cases((140, "gelu"), (33, "relu"), (7, None), (1, "gelu_tanh"), (20, "silu")),
)
def test_linear_layer(target, rows, activation, dtype):
    x, weight, bias = (randn(*shape, dtype=dtype) for shape in ((rows, 90), (300, 90), (300,)))
    expected = ACTIVATIONS[activation](x.double() @ weight.double().T + bias.double())
    assert_close(ops.matmul(x, weight.T, bias, activation), expected, dtype, atol=1e-4)


def test_transposes(target):
    a, b = randn(45, 20, dtype=F16), randn(31, 45, dtype=F16)
    result = ops.matmul(a, b, transpose_a=True, transpose_b=True)
    assert_close(result, a.double().T @ b.double().T, F16, atol=1e-4)


def test_matvec(target):
    check(ops.matvec, torch.mv, randn(131, 777), randn(777), atol=1e-4)


@pytest.mark.parametrize("rows", [1, 37])
def test_int8_is_exact(target, rows):
    a, b = (torch.randint(-128, 128, shape, dtype=torch.int8) for shape in ((rows, 300), (300, 45)))
    bias = torch.randint(-(10**5), 10**5, (45,), dtype=torch.int32)
    assert torch.equal(ops.matmul(a, b, bias, "relu"), (a.int() @ b.int() + bias).relu())


@pytest.mark.parametrize(
    ("q", "k", "width", "dtype"),
    cases(
        ((2, 2, 150, 64), (2, 2, 150, 64), 64),
        ((1, 4, 130, 128), (1, 2, 301, 128), 128),
        ((3, 21, 40), (1, 9, 40), 23),
        ((2, 4, 1, 64), (2, 2, 133, 64), 64),
        ((1, 20), (70, 20), 33),
        ((2, 0, 8), (2, 5, 8), 8),
        ((1, 17, 2048), (1, 20, 2048), 2048),
    ),
)
def test_attention(target, q, k, width, dtype):
    q, k, v = (randn(*shape, dtype=dtype) for shape in (q, k, (*k[:-1], width)))
    check_attention(q, k, v)
    check_attention(q, k, v, True, scale=0.1)
    check_attention(q, k, v, True, first_position=0)


def test_masks(target):
    q, k, v = randn(2, 2, 20, 32), *randn(2, 2, 2, 140, 32)
    seen = torch.rand(20, 140) < 0.5
    seen[3], seen[4, :130] = False, False
    check_attention(q, k, v, True, mask=seen)
    assert not ops.attention(q, k, v, mask=seen)[:, :, 3].any()
    padding = randn(2, 1, 1, 140)
    padding[0, ..., 100:] = -INF
    check_attention(q, k, v, mask=padding)


def test_no_keys_give_zeros_and_nan_stays_in_its_row(target):
    q, k, v = randn(3, 2, 2, 150, 64)
    assert not ops.attention(q, k[:, :, :0], v[:, :, :0]).any()
    q[0, 0, 5, 3] = NAN
    check_attention(q, k, v)


def test_a_hidden_key_counts_for_nothing_whatever_it_holds(target):
    q, k, v = randn(3, 2, 40, 16)
    seen = torch.arange(40) != 39
    masked, causal = ops.attention(q, k, v, mask=seen), ops.attention(q, k, v, True)
    k[:, 39] = NAN
    assert torch.equal(ops.attention(q, k, v, mask=seen), masked)
    assert torch.equal(ops.attention(q, k, v, True)[:, :39], causal[:, :39])


def test_a_growing_cache_in_a_projection(target, tmp_path, monkeypatch):
    """Heads lie side by side, nothing beyond the end is seen, and nothing compiles again."""
    cache = torch.full((300, 3, 4, 16), NAN)
    for start, end in (0, 9), (9, 10), (10, 11), (11, 22), (22, 200), (200, 201), (201, 215):
        if start == 200:
            monkeypatch.setenv("TILEWRIGHT_DUMP_DIR", str(tmp_path))
        cache[start:end] = randn(end - start, 3, 4, 16)
        q, k, v = cache[:end].permute(1, 2, 0, 3)
        check_attention(q[:, start:], k, v, True)
    assert not list(tmp_path.iterdir())


def test_attention_takes_memory_linear_in_the_length(run_script):
    script = """
        import resource
        import numpy as np
        from tilewright import ops

        def peak_after(length):
            q = np.ones((length, 16), np.float32)
            assert np.allclose(ops.attention(q, q, q), 1)
            return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss

        print(-peak_after(512) + peak_after(8192))
    """
    # In KiB. The scores would take 256 MiB.
    assert int(run_script(script, TILEWRIGHT_DEVICE="cpu")) < 16 << 10
