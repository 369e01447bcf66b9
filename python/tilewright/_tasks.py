"""What launches and calls of `tw.ops` share: who is told of them, and when they are left out."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from contextvars import ContextVar

from ._native import Report

skips_launches = ContextVar("skips_launches", default=False)
"""Set while PyTorch runs an operator on tensors that have only shapes."""

listeners: dict[object, Callable[[str, float, Sequence[Report]], None]] = {}
"""Each is told a task's name, its seconds, and its launches on the model."""


def announce(name: str, seconds: float, reports: Sequence[Report]) -> None:
    for listener in list(listeners.values()):
        listener(name, seconds, reports)


def timed(name: str, launch: Callable[[], Report]) -> Report:
    start = time.perf_counter()
    report = launch()
    announce(name, time.perf_counter() - start, [report] if report.cycles else [])
    return report
