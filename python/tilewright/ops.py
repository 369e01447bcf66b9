"""The kernel library, on NumPy arrays and PyTorch tensors. docs/ops.md has the details.

Arrays hold f32, f16 or bf16, and may have any strides. A result is of the first operand's kind, or
is written to `out`. Each call runs on the device of `set_platform`, and waits for its kernels.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, TypeAlias, TypeVar

from . import _native, _ops_arrays, _tasks
from ._errors import Error, KernelError, UsageError, blame_caller

__all__ = [
    "add",
    "add_relu_mul",
    "argmax",
    "attention",
    "copy",
    "cross_entropy",
    "embedding",
    "gelu",
    "layer_norm",
    "log_softmax",
    "matmul",
    "matvec",
    "max",
    "mean",
    "min",
    "prod",
    "rms_norm",
    "rotary_embedding",
    "silu",
    "softmax",
    "sum",
    "swiglu",
    "top_k",
    "transpose",
]

_A = TypeVar("_A")
_Axes: TypeAlias = int | Sequence[int] | None
_Activation: TypeAlias = Literal["relu", "gelu", "gelu_tanh", "silu"] | None

_ops = _native.ops
_ops.meet_helpers(_ops_arrays.make_result, _ops_arrays.adapt)
# As the enums of tilewright/ops.h count them.
_ACTIVATIONS = {None: 0, "relu": 1, "gelu": 2, "gelu_tanh": 3, "silu": 4}
_LOSSES = {"mean": 0, "sum": 1, "none": 2}
_REDUCTIONS = {"sum": 0, "mean": 1, "prod": 2, "max": 3, "min": 4}
_GELUS = {"none": _ops.gelu, "tanh": _ops.gelu_tanh}


def _run(name: str, function: Callable[..., _A], *args: Any) -> _A:
    """The last argument is `out`, if the operation has one."""
    if _tasks.skips_launches.get():
        if args[-1] is None or function is _ops.top_k:
            raise _refusal(
                f"{name}: PyTorch is asking only for the shapes of an operator's results; pass out,"
                " or give them with the operator's definition.register_fake"
            )
        return args[-1]
    try:
        if not _tasks.listeners:
            return function(*args)
        start = time.perf_counter()
        result = function(*args)
        _tasks.announce(name, time.perf_counter() - start, _ops.take_reports())
        return result
    except KernelError as error:
        # The library's kernels only fail for a bad index, so the place to look is the call.
        error.__traceback__ = None
        Error.__init__(error, error.message, _refusal(error.message).location)
        raise
    except Error as error:
        blame_caller(error)
        raise


def _refusal(message: str) -> UsageError:
    error = UsageError(message)
    blame_caller(error)
    return error


def _choose(name: str, option: str, choices: Mapping[Any, _A], given: object) -> _A:
    if (given is None or isinstance(given, str)) and given in choices:
        return choices[given]
    raise _refusal(f"{name}: expected one of {list(choices)} as {option}, got {given!r}")


def add(x: _A, y: _A | float, *, out: _A | None = None) -> _A:
    """`x + y`, with broadcasting."""
    if isinstance(x, int | float):
        return _run("add", _ops.add, y, x, out)
    return _run("add", _ops.add, x, y, out)


def add_relu_mul(x: _A, bias: _A | float, scale: _A | float, *, out: _A | None = None) -> _A:
    """`relu(x + bias) * scale`, with broadcasting."""
    return _run("add_relu_mul", _ops.add_relu_mul, x, bias, scale, out)


def gelu(x: _A, approximate: Literal["none", "tanh"] = "none", *, out: _A | None = None) -> _A:
    """x times the normal distribution at x, or its approximation by tanh."""
    return _run("gelu", _choose("gelu", "approximate", _GELUS, approximate), x, out)


def silu(x: _A, *, out: _A | None = None) -> _A:
    """`x * sigmoid(x)`."""
    return _run("silu", _ops.silu, x, out)


def swiglu(gate: _A, up: _A, *, out: _A | None = None) -> _A:
    """`silu(gate) * up`, with broadcasting."""
    return _run("swiglu", _ops.swiglu, gate, up, out)


def rotary_embedding(
    x: _A, cos: _A, sin: _A, interleaved: bool = False, *, out: _A | None = None
) -> _A:
    """Turns each pair in a row: elements i and i + half, or 2i and 2i + 1 if `interleaved`.

    `cos` and `sin` broadcast to x's shape with half its last axis.
    """
    return _run("rotary_embedding", _ops.rotary_embedding, x, cos, sin, interleaved, out)


def copy(x: _A, *, out: _A | None = None) -> _A:
    """The same elements, in row-major order or in `out`."""
    return _run("copy", _ops.copy, x, out)


def transpose(x: _A, axes: Sequence[int] = (), *, out: _A | None = None) -> _A:
    """A copy whose axis i is axis `axes[i]` of x. By default the last two are swapped."""
    return _run("transpose", _ops.transpose, x, axes, out)


def embedding(ids: Any, table: _A, *, out: _A | None = None) -> _A:
    """`table[ids]`, for ids of int32 or int64. One outside the table raises KernelError."""
    return _run("embedding", _ops.embedding, ids, table, out)


def softmax(x: _A, axis: int = -1, *, out: _A | None = None) -> _A:
    """`exp(x) / sum(exp(x))` along the axis."""
    return _run("softmax", _ops.softmax, x, axis, out)


def log_softmax(x: _A, axis: int = -1, *, out: _A | None = None) -> _A:
    """`x - log(sum(exp(x)))` along the axis."""
    return _run("log_softmax", _ops.log_softmax, x, axis, out)


def layer_norm(
    x: _A,
    weight: _A | None = None,
    bias: _A | None = None,
    eps: float = 1e-5,
    *,
    out: _A | None = None,
) -> _A:
    """`(x - mean) / sqrt(variance + eps) * weight + bias` along the last axis."""
    return _run("layer_norm", _ops.layer_norm, x, weight, bias, eps, out)


def rms_norm(x: _A, weight: _A | None = None, eps: float = 1e-6, *, out: _A | None = None) -> _A:
    """`x / sqrt(mean(x * x) + eps) * weight` along the last axis."""
    return _run("rms_norm", _ops.rms_norm, x, weight, eps, out)


def _reduce(name: str, x: _A, axis: _Axes, keepdims: bool, out: _A | None) -> _A:
    return _run(name, _ops.reduce, _REDUCTIONS[name], x, axis, keepdims, out)


def sum(x: _A, axis: _Axes = None, keepdims: bool = False, *, out: _A | None = None) -> _A:
    """Along one axis, several, or by default all."""
    return _reduce("sum", x, axis, keepdims, out)


def mean(x: _A, axis: _Axes = None, keepdims: bool = False, *, out: _A | None = None) -> _A:
    """Along one axis, several, or by default all."""
    return _reduce("mean", x, axis, keepdims, out)


def prod(x: _A, axis: _Axes = None, keepdims: bool = False, *, out: _A | None = None) -> _A:
    """Along one axis, several, or by default all."""
    return _reduce("prod", x, axis, keepdims, out)


def max(x: _A, axis: _Axes = None, keepdims: bool = False, *, out: _A | None = None) -> _A:
    """Along one axis, several, or by default all. NaN wins."""
    return _reduce("max", x, axis, keepdims, out)


def min(x: _A, axis: _Axes = None, keepdims: bool = False, *, out: _A | None = None) -> _A:
    """Along one axis, several, or by default all. NaN wins."""
    return _reduce("min", x, axis, keepdims, out)


def argmax(x: _A, axis: int | None = None, keepdims: bool = False, *, out: Any = None) -> _A:
    """The first of the largest elements, as int64. With no axis, its place in row-major order."""
    return _run("argmax", _ops.argmax, x, axis, keepdims, out)


def top_k(x: _A, k: int, axis: int = -1, largest: bool = True) -> tuple[_A, _A]:
    """The k largest or smallest elements, the best first, and their places as int64."""
    return _run("top_k", _ops.top_k, x, k, axis, largest)


def cross_entropy(
    logits: _A,
    targets: Any,
    reduction: Literal["mean", "sum", "none"] = "mean",
    ignore_index: int = -100,
    *,
    out: _A | None = None,
) -> _A:
    """`-log_softmax(logits)[target]`, with the classes along the last axis."""
    loss = _choose("cross_entropy", "reduction", _LOSSES, reduction)
    return _run("cross_entropy", _ops.cross_entropy, logits, targets, loss, ignore_index, out)


def matmul(
    a: _A,
    b: _A,
    bias: _A | None = None,
    activation: _Activation = None,
    *,
    transpose_a: bool = False,
    transpose_b: bool = False,
    out: _A | None = None,
) -> _A:
    """`activation(a @ b + bias)`, with NumPy's rules for vectors and batches. int8 gives int32."""
    code = _choose("matmul", "activation", _ACTIVATIONS, activation)
    return _run("matmul", _ops.matmul, a, b, bias, code, transpose_a, transpose_b, out)


def matvec(matrix: _A, vector: _A, *, out: _A | None = None) -> _A:
    """`matrix @ vector`."""
    return _run("matvec", _ops.matvec, matrix, vector, out)


def attention(
    q: _A,
    k: _A,
    v: _A,
    causal: bool = False,
    *,
    mask: Any = None,
    scale: float | None = None,
    first_position: int | None = None,
    out: _A | None = None,
) -> _A:
    """`softmax(q @ k.T * scale) @ v` on `[..., heads, length, width]`, with no matrix of scores.

    k and v may have fewer heads, each for a group of q's. If `causal`, query i sees the keys up to
    `first_position + i`; by default the queries are the last positions, as with a KV cache. `mask`
    holds bools that say which keys are seen, or floats to add. A query that sees none gives zeros.
    """
    if isinstance(mask, int | float):
        raise _refusal(f"attention: expected an array as mask, got {mask!r}; did you mean causal?")
    return _run("attention", _ops.attention, q, k, v, causal, first_position, scale, mask, out)


def __dir__() -> list[str]:
    return __all__
