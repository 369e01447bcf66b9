"""What the tests of tw.ops share: inputs, and the comparison with PyTorch in float64."""

import os

import torch
from references import attention

from tilewright import ops

F32, F16, BF16 = TYPES = torch.float32, torch.float16, torch.bfloat16
IS_LONG = bool(os.environ.get("TILEWRIGHT_TEST_LONG"))
NAN, INF = float("nan"), float("inf")


def randn(*shape, dtype=F32):
    return torch.randn(shape).to(dtype)


def cases(*rows):
    """Each row with an element type: the types take turns, and the long run has them all."""
    return [
        (*row, dtype)
        for index, row in enumerate(rows)
        for dtype in (TYPES if IS_LONG else [TYPES[index % 3]])
    ]


def widened(value):
    is_float = isinstance(value, torch.Tensor) and value.is_floating_point()
    return value.double() if is_float else value


def assert_close(result, expected, dtype, atol=2e-6):
    """A narrow type may be off by its one rounding, and f32 by a few."""
    assert result.dtype == dtype
    rtol = {F32: 4e-6, F16: 6e-4, BF16: 4.2e-3}[dtype]
    torch.testing.assert_close(result.double(), expected, rtol=rtol, atol=atol, equal_nan=True)


def check(operation, reference, *args, atol=2e-6, **options):
    expected = reference(*map(widened, args), **{k: widened(v) for k, v in options.items()})
    assert_close(operation(*args, **options), expected, args[0].dtype, atol)


def check_attention(q, k, v, *args, **options):
    # A chip rounds the weights to the values' type, and a score's error grows with its terms.
    atol = {F32: 4e-6 * max(1, q.shape[-1] / 256), F16: 1e-3, BF16: 8e-3}[q.dtype]
    check(ops.attention, attention, q, k, v, *args, atol=atol, **options)
