"""Times the launches in a `with` block: on the model by its estimate, else by the clock."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from . import _tasks
from ._errors import UsageError, user_facing
from ._native import Report

__all__ = ["Profiler", "ProfilingResult", "ProfilingTask", "task_time_median"]


class ProfilingTask(NamedTuple):
    """One launch, or one call of `tw.ops`. By the clock, a kernel's first includes compiling it."""

    id: int
    name: str
    type: str
    """Where the duration comes from: model, or cpu for the host's clock."""
    duration: float
    """In microseconds."""
    cycles: int = 0
    """The model's estimate."""


class ProfilingResult(NamedTuple):
    tasks: tuple[ProfilingTask, ...]


def _task(number: int, name: str, seconds: float, reports: Sequence[Report]) -> ProfilingTask:
    """Made of these launches on the model, or else timed by the clock."""
    cycles = sum(report.cycles for report in reports)
    if not cycles:
        return ProfilingTask(number, name, "cpu", 1e6 * seconds)

    import json

    duration = sum(json.loads(report.json())["microseconds"] for report in reports)
    return ProfilingTask(number, name, "model", duration, cycles)


class Profiler:
    """Results stay in memory. The arguments are AscTile's, for its files and cards."""

    def __init__(self, result_path: str | None = None) -> None:
        self.last_result = ProfilingResult(())

    @contextmanager
    def profile(self, device_id: int | None = None, cleanup: bool = True) -> Iterator[None]:
        """Makes the launches of all threads in the block the `last_result`."""
        block = object()
        tasks: list[ProfilingTask] = []
        _tasks.listeners[block] = lambda *launch: tasks.append(_task(len(tasks), *launch))
        try:
            yield
        finally:
            del _tasks.listeners[block]
            self.last_result = ProfilingResult(tuple(tasks))


@user_facing
def task_time_median(
    tasks: Iterable[ProfilingTask], name: str | None = None, skip: int = 0
) -> float:
    """Of one kernel, by default the first. Leaves out its first `skip` launches, if more remain."""
    import statistics

    tasks = list(tasks)
    times = [task.duration for task in tasks if task.name == (name or tasks[0].name)]
    if not times:
        raise UsageError(f"task_time_median: there is no launch of {name or 'any kernel'}")
    return statistics.median(times[skip:] or times)


def __dir__() -> list[str]:
    return __all__
