"""The operations that PyTorch lacks, or spells otherwise. Tests give them float64."""

import torch
from torch.nn import functional


def rotated(x, cos, sin, interleaved):
    a, b = (x[..., ::2], x[..., 1::2]) if interleaved else x.chunk(2, -1)
    pair = a * cos - b * sin, b * cos + a * sin
    return torch.stack(pair, -1).flatten(-2) if interleaved else torch.cat(pair, -1)


def layer_norm(x, *args):
    return functional.layer_norm(x, x.shape[-1:], *args)


def rms_norm(x, weight=None, eps=1e-6):
    return functional.rms_norm(x, x.shape[-1:], weight, eps)


REDUCTIONS = {"sum": torch.sum, "mean": torch.mean, "max": torch.amax, "min": torch.amin}


ACTIVATIONS = {
    None: lambda x: x,
    "relu": torch.relu,
    "gelu": functional.gelu,
    "gelu_tanh": lambda x: functional.gelu(x, approximate="tanh"),
    "silu": functional.silu,
}


def attention(q, k, v, causal=False, mask=None, scale=None, first_position=None):
    if causal:
        first = k.shape[-2] - q.shape[-2] if first_position is None else first_position
        seen = torch.ones(q.shape[-2], k.shape[-2], dtype=torch.bool).tril(first)
        mask = seen if mask is None else seen & mask
    return functional.scaled_dot_product_attention(
        q, k, v, mask, scale=scale, enable_gqa=q.dim() > 2
    )
