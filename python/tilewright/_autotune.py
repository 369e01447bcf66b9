"""`@autotune`: names a kernel's configurations. The library searches them and keeps the results."""

from __future__ import annotations

import functools
import itertools
import os
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple, NoReturn, TypeAlias

from . import _native, _torch_npu
from ._errors import CompileError, UsageError, user_facing
from ._jit import OPTIONS, JitFunction
from ._launch import blocks_of
from ._native import Report
from ._tasks import skips_launches

Config: TypeAlias = Mapping[str, Any]


class Trial(NamedTuple):
    """What autotuning has measured for one configuration."""

    config: Config
    cost: float
    """Estimated cycles on the model, else the median seconds. Infinite if it was skipped."""
    reason: str = ""
    """Why it was skipped."""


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
        file: str | os.PathLike[str] | None = None,
    ) -> None:
        if not isinstance(fn, JitFunction):
            raise UsageError(f"autotune: expected a jit function, got {fn!r}; put it above @jit")
        if not configs or not all(isinstance(config, Mapping) for config in configs):
            raise UsageError("autotune: expected one or more dicts of constants and options")
        if not (isinstance(runs, int) and isinstance(warmups, int) and runs >= 1 > -warmups):
            raise UsageError(
                f"autotune: expected runs >= 1 and warmups >= 0, got {runs}, {warmups}"
            )
        if before_launch is not None and not callable(before_launch):
            raise UsageError(
                f"autotune: expected a function as before_launch, got {before_launch!r}"
            )
        known = OPTIONS | fn._constexprs.keys()
        for name in {name for config in configs for name in config} - known - {"blocks"}:
            raise UsageError(
                f"autotune: expected a ConstExpr parameter of {fn.__name__}, an option of jit or"
                f" blocks, got {name}"
            )
        self.__name__, self.__doc__ = fn.__name__, fn.__doc__
        self.fn, self.configs = fn, configs
        self.results: list[Trial] = []
        """The trials that decided the last launch, the best first."""
        self._runs, self._warmups, self._before_launch = runs, warmups, before_launch
        self._known = known
        self._file = _path(file)
        self._tuned: dict[object, list[Trial]] = {}

    @property
    def best_result(self) -> Trial | None:
        return self.results[0] if self.results else None

    @user_facing
    def __call__(self, *args: object, **kwargs: object) -> NoReturn:
        name = self.__name__
        raise UsageError(
            f"{name}: launch a tuned kernel as {name}[blocks](...); in a kernel, call {name}.fn"
        )

    def __getitem__(self, grid: Any) -> Callable[..., Report]:
        """As a jit function's. `grid` may also be a function of the configuration.

        None means the configuration's "blocks", or else one for each core.
        """
        if skips_launches.get():
            return self.fn[None]
        return functools.partial(self._launch, grid)

    @user_facing
    def emit(self, stage: Any, /, *args: object, **kwargs: object) -> Any:
        """As a jit function's, for the configuration of the last launch, or else the first."""
        config = self.results[0].config if self.results else self.configs[0]
        return self.fn.emit(stage, *args, **self._keywords(config, kwargs))

    def _keywords(self, config: Config, given: dict[str, object]) -> dict[str, object]:
        """The configuration wins. AscTile programs pass values that it replaces."""
        return given | {name: value for name, value in config.items() if name in self._known}

    def _blocks(self, grid: Any, config: Config) -> int | None:
        blocks = blocks_of(grid(config) if callable(grid) else grid, self.__name__)
        if callable(grid) or "blocks" not in config:
            return blocks
        if blocks is None:
            return blocks_of(config["blocks"], self.__name__)
        if "blocks" in self._known:
            return blocks
        raise UsageError(
            f"{self.__name__}: the configurations choose the number of blocks, so launch it as"
            f" {self.__name__}[None](...)"
        )

    @user_facing
    def _launch(self, grid: Any, /, *args: object, **kwargs: object) -> Report:
        _torch_npu.wait_for_stream(grid)
        call = _native.Call(self.fn, args, self._keywords(self.configs[0], kwargs))
        blocks = self._blocks(grid, self.configs[0])
        key = _native.platform(), _native.max_instructions(), call.key(), call.layouts(), blocks
        results = self._tuned.get(key)
        if results is None:
            results = self._tuned[key] = self._tune(call, grid, args, kwargs)
        self.results = results
        best = results[0].config
        if self._before_launch is not None:
            self._before_launch(best)
        return self.fn[self._blocks(grid, best)](*args, **self._keywords(best, kwargs))

    def _tune(
        self, call: _native.Call, grid: Any, args: tuple[object, ...], kwargs: dict[str, object]
    ) -> list[Trial]:
        def record(config: Config) -> _native.Kernel | CompileError:
            try:
                return _native.Call(self.fn, args, self._keywords(config, kwargs)).kernel()
            except CompileError as error:
                return error

        kernels = [record(config) for config in self.configs]
        errors = [error for error in kernels if isinstance(error, CompileError)]
        if len(errors) == len(kernels):
            raise errors[0]
        candidates = [
            (_label(config), self._blocks(grid, config), kernel)
            for config, kernel in zip(self.configs, kernels, strict=True)
        ]
        hook = self._before_launch
        before_run = None if hook is None else lambda index: hook(self.configs[index])
        scores = call.tune(candidates, self._runs, self._warmups, self._file, before_run)
        return [Trial(self.configs[index], cost, reason) for index, cost, reason in scores]


def _path(file: object) -> bytes:
    """Empty for the one in the cache."""
    if file is None:
        return b""
    if not isinstance(file, str | bytes | os.PathLike) or b"\0" in (path := os.fsencode(file)):
        raise UsageError(f"autotune: expected a path as file, got {file!r}")
    return path


def _label(config: Config) -> str:
    """The same in every process."""
    text = ", ".join(f"{name}={getattr(v, '__name__', v)}" for name, v in config.items())
    return re.sub(r" at 0x[0-9a-f]+", "", text)


def _combinations(
    configs: tuple[Config, ...], choices: dict[str, Iterable[Any]]
) -> tuple[Config, ...]:
    if not choices or not all(isinstance(config, Mapping) for config in configs):
        return configs
    lists = [_values(name, given) for name, given in choices.items()]
    return tuple(
        {**config, **dict(zip(choices, values, strict=True))}
        for config, *values in itertools.product(configs or [{}], *lists)
    )


def _values(name: str, given: Any) -> list[Any]:
    # An array's numbers would not pass for a ConstExpr[int].
    items = given.tolist() if hasattr(given, "tolist") else given
    if isinstance(items, str) or not isinstance(items, Iterable) or not (values := list(items)):
        raise UsageError(f"autotune: expected a list of values for {name}, got {given!r}")
    return values


@user_facing
def autotune(
    *configs: Config,
    runs: int = 4,
    warmups: int = 1,
    before_launch: Callable[[Config], object] | None = None,
    file: str | os.PathLike[str] | None = None,
    **choices: Iterable[Any],
) -> Callable[[JitFunction], Autotuner]:
    """Goes above `@jit`. Each configuration is a dict of ConstExpr values, options and "blocks".

    Any other keyword lists the values of one name, and each is tried with each configuration. One
    that does not fit the device is skipped. `before_launch(config)` precedes each run. Results are
    kept in `file`, or else in the cache.
    """
    if any(isinstance(config, JitFunction) for config in configs):
        raise UsageError("autotune: expected the values to try, as in @autotune(tile=[64, 128])")

    @user_facing
    def decorate(fn: JitFunction) -> Autotuner:
        every = _combinations(configs, choices)
        return Autotuner(
            fn, *every, runs=runs, warmups=warmups, before_launch=before_launch, file=file
        )

    return decorate
