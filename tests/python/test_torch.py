"""Kernels as PyTorch operators."""

import pytest
import torch
from host_kernels import scale

import tilewright as tw
from tilewright.torch import custom_op


def scaled(x, factor):
    out = x.new_empty(x.shape)
    scale[tw.ceildiv(x.numel(), 64)](x, out, x.numel(), factor)
    return out


@custom_op("test::multiples")
def multiples(
    x: torch.Tensor, labels: torch.Tensor, *, factor: float
) -> tuple[torch.Tensor, torch.Tensor]:
    return scaled(x, factor), scaled(x, 5)


@multiples.backward
def _(
    first: torch.Tensor,
    second: torch.Tensor,
    x: torch.Tensor,
    labels: torch.Tensor,
    *,
    factor: float,
) -> torch.Tensor:
    return scaled(first, factor) + scaled(second, 5)


@custom_op("test::exp2x")
def exp2x(x: torch.Tensor) -> torch.Tensor:
    return scaled(x, 2).exp()


@exp2x.backward
def _(grad: torch.Tensor, x: torch.Tensor, result: torch.Tensor) -> torch.Tensor:
    return scaled(grad * result, 2)


@custom_op("test::double_", mutates_args=["x"])
def double_(x: torch.Tensor) -> None:
    scale[1](x, x, x.numel())


def ours(x):
    first, second = multiples(x, torch.arange(3), factor=3.0)
    return (first * exp2x(x)).sum() + second.sum()


def check_against_torch(function, x):
    exact = x.detach().double().requires_grad_()
    expected = (3 * exact * (2 * exact).exp()).sum() + 5 * exact.sum()
    result = function(x)
    torch.testing.assert_close(result, expected.float())
    gradients = torch.autograd.grad(result, x) + torch.autograd.grad(expected, exact)
    torch.testing.assert_close(gradients[0], gradients[1].float())


def test_gradients(device):
    for x in (torch.rand(7, 30), torch.rand(30, 7).T, torch.rand(0, 5)):
        check_against_torch(ours, x.requires_grad_())


@pytest.mark.foreign
def test_one_whole_graph_serves_every_shape():
    compiled = torch.compile(ours, fullgraph=True, dynamic=True, backend="aot_eager")
    check_against_torch(compiled, torch.rand(7, 30, requires_grad=True))
    with torch._dynamo.config.patch(error_on_recompile=True):
        check_against_torch(compiled, torch.rand(50, 9, requires_grad=True))


@pytest.mark.foreign
def test_pytorch_accepts_the_registrations():
    x = torch.rand(5, 20)
    torch.library.opcheck(torch.ops.test.exp2x, [x.clone().requires_grad_()])
    torch.library.opcheck(torch.ops.test.double_, [x])


@pytest.mark.foreign
def test_an_operator_may_call_the_library():
    @custom_op("test::silu")
    def silu(x: torch.Tensor, gives_out: bool) -> torch.Tensor:
        return tw.ops.silu(x, out=x.new_empty(x.shape) if gives_out else None)

    x = torch.rand(5, 20)
    result = torch.compile(lambda x: silu(x, True), fullgraph=True, backend="aot_eager")(x)
    torch.testing.assert_close(result, torch.nn.functional.silu(x.double()).float())
    with pytest.raises(tw.UsageError, match=r"silu: .* pass out"):
        silu(x.to("meta"), False)


def test_a_wrong_count_of_gradients():
    @custom_op("test::pair")
    def pair(x: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
        return x + y

    @pair.backward
    def one(grad: torch.Tensor, x: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
        return grad.clone()

    x = torch.ones(1, requires_grad=True)
    with pytest.raises(tw.UsageError, match="expected one to return 2 gradients"):
        pair(x, x).backward()
