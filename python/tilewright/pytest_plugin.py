"""The `tilewright_model` fixture, which pytest finds by itself. docs/testing.md describes it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import pytest

from . import _native, _tasks
from ._errors import UsageError
from ._native import Report
from .runtime.config import Platform, set_platform

__all__ = ["Model", "tilewright_model"]

_LISTED_KERNELS = 5


class Model(NamedTuple):
    """What the `tilewright_model` fixture gives a test."""

    soc: str
    """The name of the chip."""

    def budget(self, *, cycles: int) -> _Budget:
        """Fails the test if the launches in a `with` block take more estimated cycles together."""
        if isinstance(cycles, bool) or not isinstance(cycles, int | float) or not cycles > 0:
            raise UsageError(f"budget: expected a positive number of cycles, got {cycles!r}")
        return _Budget(cycles, self.soc)


class _Budget:
    def __init__(self, limit: int, soc: str) -> None:
        self._limit, self._soc = limit, soc

    def __enter__(self) -> None:
        self._launches: dict[str, list[int]] = {}
        self._costliest = Report()
        _tasks.listeners[self] = self._count

    def __exit__(self, error: object, *_: object) -> None:
        __tracebackhide__ = True
        del _tasks.listeners[self]
        if error is None and (complaint := self._complaint()):
            pytest.fail(complaint)

    def _count(self, name: str, seconds: float, reports: Sequence[Report]) -> None:
        for report in reports:
            self._launches.setdefault(name, []).append(report.cycles)
            self._costliest = max(self._costliest, report, key=lambda each: each.cycles)

    def _complaint(self) -> str | None:
        spent = sum(map(sum, self._launches.values()))
        if spent == 0:
            return "the budget checks nothing, as no kernel ran on the model in its block"
        if spent <= self._limit:
            return None
        lines = [
            f"an estimated {spent:,} cycles on {self._soc}, which is {spent - self._limit:,} over"
            f" the budget of {self._limit:,}"
        ]
        kernels = sorted(self._launches.items(), key=lambda item: -sum(item[1]))
        for name, cycles in kernels[:_LISTED_KERNELS]:
            launches = "1 launch" if len(cycles) == 1 else f"{len(cycles)} launches"
            lines.append(f"  {name}: {sum(cycles):,} in {launches}")
        if len(kernels) > _LISTED_KERNELS:
            lines.append(f"  and {len(kernels) - _LISTED_KERNELS} more")
        return "\n".join([*lines, "the longest launch:", self._costliest.summary().rstrip()])


@contextmanager
def _on_the_model(soc: Platform | str | None, strict: bool = False) -> Iterator[Model]:
    before = _native.save_platform()
    try:
        set_platform("Model", soc, strict=strict)
        yield Model(_native.platform()[1])
    finally:
        _native.restore_platform(before)


@pytest.fixture
def tilewright_model(request: pytest.FixtureRequest) -> Iterator[Model]:
    """Runs the test's kernels on the model of an Ascend chip, where a fault raises KernelError."""
    strict = request.config.getoption("tilewright_strict")
    with _on_the_model(getattr(request, "param", None), strict) as model:
        yield model


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("tilewright", "tests that use the tilewright_model fixture")
    group.addoption(
        "--tilewright-soc",
        action="append",
        default=[],
        metavar="CHIP",
        help="run them on this chip; may repeat (default: TILEWRIGHT_SOC or Ascend910B1)",
    )
    group.addoption(
        "--tilewright-strict", action="store_true", help="make the model's warnings fail them"
    )


def pytest_configure(config: pytest.Config) -> None:
    names = []
    for soc in config.getoption("tilewright_soc"):
        try:
            with _on_the_model(soc) as model:
                names.append(model.soc)
        except UsageError as error:
            raise pytest.UsageError(f"--tilewright-soc: {error.message}") from None
    config.option.tilewright_soc = list(dict.fromkeys(names))


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    chips = metafunc.config.getoption("tilewright_soc")
    if not chips or "tilewright_model" not in metafunc.fixturenames:
        return
    for mark in metafunc.definition.iter_markers("parametrize"):
        names = mark.args[0] if mark.args else mark.kwargs["argnames"]
        if "tilewright_model" in (
            names.replace(",", " ").split() if isinstance(names, str) else names
        ):
            return  # The test names its own chips.
    metafunc.parametrize("tilewright_model", chips, indirect=True)
