"""Kernels as PyTorch operators, which autograd and `torch.compile` understand."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import torch

from ._errors import UsageError, user_facing
from ._tasks import skips_launches

__all__ = ["Operator", "custom_op"]

_F = TypeVar("_F", bound=Callable[..., Any])


def _define(name: str, function: Callable[..., Any], mutates_args: Iterable[str]) -> Any:
    def results_alone(*args: Any, **kwargs: Any) -> Any:
        token = skips_launches.set(True)
        try:
            return function(*args, **kwargs)
        finally:
            skips_launches.reset(token)

    definition = torch.library.custom_op(name, function, mutates_args=mutates_args)
    definition.register_fake(results_alone)
    return definition


def _as_tuple(results: Any) -> tuple[Any, ...]:
    return tuple(results) if isinstance(results, tuple | list) else (results,)


def _is_tensor(value: object) -> bool:
    return isinstance(value, torch.Tensor)


class Operator:
    """A function that launches kernels, registered in `torch.ops`."""

    def __init__(
        self, name: str, function: Callable[..., Any], mutates_args: Iterable[str]
    ) -> None:
        functools.update_wrapper(self, function)
        self.name = name
        self.definition = _define(name, function, mutates_args)
        """What `torch.library.custom_op` returned, for further registrations."""

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.definition(*args, **kwargs)

    def __reduce__(self) -> str:
        """Like a function, it is pickled by its name and never copied."""
        return str(vars(self)["__qualname__"])

    @user_facing
    def backward(self, function: _F) -> _F:
        """Registers the function that launches the backward kernel, as an operator of its own.

        It takes a gradient for each result, then the operator's arguments, and then, if it has
        parameters left, the results. It returns a gradient for each argument that is a tensor of
        floats.
        """
        definition = _define(f"{self.name}_backward", function, ())
        count = sum(
            p.kind != p.KEYWORD_ONLY for p in inspect.signature(function).parameters.values()
        )

        def remember(ctx: Any, inputs: Any, output: Any, keyword_only_inputs: Any = None) -> None:
            results = _as_tuple(output)
            values = (*inputs, *results)[: max(count - len(results), len(inputs))]
            ctx.save_for_backward(*(value if _is_tensor(value) else None for value in values))
            ctx.others = [None if _is_tensor(value) else value for value in values]
            ctx.keywords = keyword_only_inputs or {}
            ctx.has_gradient = [_is_tensor(value) and value.is_floating_point() for value in inputs]

        def differentiate(ctx: Any, *gradients: Any) -> tuple[Any, ...]:
            pairs = zip(ctx.saved_tensors, ctx.others, strict=True)
            values = [other if tensor is None else tensor for tensor, other in pairs]
            results = list(_as_tuple(definition(*gradients, *values, **ctx.keywords)))
            if len(results) != sum(ctx.has_gradient):
                raise UsageError(
                    f"{self.name}: expected {function.__name__} to return {sum(ctx.has_gradient)}"
                    f" gradients, one for each tensor of floats, got {len(results)}"
                )
            return tuple(results.pop(0) if has else None for has in ctx.has_gradient)

        self.definition.register_autograd(differentiate, setup_context=remember)
        return function


def custom_op(
    name: str, *, mutates_args: Iterable[str] = ()
) -> Callable[[Callable[..., Any]], Operator]:
    """Registers a function that allocates its results and launches kernels, as "library::name".

    It needs PyTorch's type annotations. To learn the shapes of the results, `torch.compile` runs
    it with the launches left out.
    """
    return lambda function: Operator(name, function, mutates_args)


def __dir__() -> list[str]:
    return __all__
