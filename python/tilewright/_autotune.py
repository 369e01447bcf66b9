"""`@autotune`: tries each configuration of a kernel, and keeps the quickest."""

from __future__ import annotations

import functools
import math
import time
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeAlias

from . import _native
from ._arrays import Layout
from ._jit import OPTIONS, JitFunction
from ._launch import skips_launches
from ._native import Report
from .errors import KernelError, UsageError, user_facing

Config: TypeAlias = Mapping[str, Any]


class Trial(NamedTuple):
    config: Config
    cost: float
    """Estimated cycles on the model, else the median seconds. Infinite if it does not fit."""


class Autotuner:
    """A kernel that picks its configuration once for each device, constants, types and shapes."""

    __iter__ = None

    def __init__(
        self,
        fn: JitFunction,
        *configs: Config,
        runs: int = 4,
        warmups: int = 1,
        before_launch: Callable[[Config], object] | None = None,
    ) -> None:
        if not isinstance(fn, JitFunction):
            raise UsageError(f"autotune: expected a jit function, got {fn!r}; put it above @jit")
        if not configs or not all(isinstance(config, Mapping) for config in configs):
            raise UsageError("autotune: expected one or more dicts of constants and options")
        if runs < 1 or warmups < 0:
            raise UsageError(
                f"autotune: expected runs >= 1 and warmups >= 0, got {runs}, {warmups}"
            )
        for name in {name for config in configs for name in config} - OPTIONS - set(fn.constexprs):
            raise UsageError(
                f"autotune: expected a ConstExpr parameter of {fn.__name__} or an option of jit,"
                f" got {name}"
            )
        self.__name__, self.__doc__ = fn.__name__, fn.__doc__
        self.fn, self.configs, self.runs, self.warmups = fn, configs, runs, warmups
        self.before_launch = before_launch
        self.results: list[Trial] = []
        """The trials that decided the last launch, the best first."""
        self._tuned: dict[object, list[Trial]] = {}

    @property
    def best_result(self) -> Trial | None:
        return self.results[0] if self.results else None

    def __getitem__(self, grid: Any) -> Callable[..., Report]:
        """As a jit function's. `grid` may also be a function of the configuration."""
        if skips_launches.get():
            return self.fn[None]
        return functools.partial(self._launch, grid if callable(grid) else lambda config: grid)

    @user_facing
    def emit(self, stage: Any, /, *args: object, **kwargs: object) -> Any:
        """As a jit function's, for the configuration of the last launch, or else the first."""
        config = self.results[0].config if self.results else self.configs[0]
        return self.fn.emit(stage, *args, **{**kwargs, **config})

    @user_facing
    def _launch(self, grid: Callable[[Config], Any], /, *args: object, **kwargs: object) -> Report:
        def launch(config: Config) -> Report:
            if self.before_launch is not None:
                self.before_launch(config)
            return self.fn[grid(config)](*args, **{**kwargs, **config})

        call = _native.Call(self.fn, args, {**kwargs, **self.configs[0]})
        shapes = tuple(Layout(*layout).shape for _, layout, _, _ in call.arrays())
        key = _native.platform(), call.key(), shapes, repr(grid(self.configs[0]))
        results = self._tuned.get(key)
        if results is None:
            results = self._tuned[key] = self._tune(launch, args, kwargs)
        self.results = results
        return launch(results[0].config)

    def _tune(
        self,
        launch: Callable[[Config], Report],
        args: tuple[object, ...],
        kwargs: dict[str, object],
    ) -> list[Trial]:
        trials, overflows = [], []
        for config in self.configs:
            call = _native.Call(self.fn, args, {**kwargs, **config})
            try:
                trials.append(Trial(config, self._cost(call, functools.partial(launch, config))))
            except KernelError as error:
                if {finding.kind for finding in error.findings} != {"capacity"}:
                    raise
                trials.append(Trial(config, math.inf))
                overflows.append(error)
        if len(overflows) == len(trials):
            raise overflows[0]
        return sorted(trials, key=lambda trial: trial.cost)

    def _cost(self, call: _native.Call, launch: Callable[[], Report]) -> float:
        """Each run starts from the caller's values, and leaves them as they were."""
        arrays = call.arrays(call.kernel())
        views = [Layout(*layout).view() for _, layout, _, is_written in arrays if is_written]
        originals = [view.copy() for view in views]
        seconds = []
        for _ in range(self.warmups + self.runs):
            try:
                start = time.perf_counter()
                report = launch()
                seconds.append(time.perf_counter() - start)
            finally:
                for view, original in zip(views, originals, strict=True):
                    # One that is unchanged may be read-only.
                    if (view != original).any():
                        view[...] = original
            # The estimate is the same every time.
            if report.cycles:
                return report.cycles
        return sorted(seconds[self.warmups :])[(self.runs - 1) // 2]


def autotune(
    *configs: Config,
    runs: int = 4,
    warmups: int = 1,
    before_launch: Callable[[Config], object] | None = None,
) -> Callable[[JitFunction], Autotuner]:
    """Goes above `@jit`. Each configuration is a dict of ConstExpr values and options.

    One that does not fit the chip's buffers is skipped. `before_launch(config)` precedes each run.
    """

    @user_facing
    def decorate(fn: JitFunction) -> Autotuner:
        return Autotuner(fn, *configs, runs=runs, warmups=warmups, before_launch=before_launch)

    return decorate
