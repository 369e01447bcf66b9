"""Holds what a device did against the reference."""

import functools

import numpy as np

from .elements import FLOATS
from .reference import Reference
from .text import kernel_text, launch_text


def ordinal(bits):
    """Numbers floats consecutively, with both zeros at 0."""
    sign = 1 << (8 * bits.itemsize - 1)
    magnitude = (bits & (sign - 1)).astype(np.int64)
    return np.where(bits & sign, -magnitude, magnitude)


def wrong_elements(buffer, expected, actual):
    is_right = expected == actual
    element = buffer.element
    if element in FLOATS:
        is_nan = np.isnan(element.decode(actual))
        is_right |= is_nan & (expected == element.any_nan)
        if buffer.tolerance is not None:
            is_close = np.abs(ordinal(expected) - ordinal(actual)) <= buffer.tolerance
            is_right |= is_close & ~is_nan & ~np.isnan(element.decode(expected))
    return np.flatnonzero(~is_right)


def differences(program, outcome, reference):
    if outcome.memory is None:
        yield f"it did not finish: {outcome.printed}"
        return
    if outcome.printed != reference.printed:
        yield f"expected it to print {reference.printed!r}, got {outcome.printed!r}"
    for buffer, expected in reference.memory.items():
        actual, decode = outcome.memory[buffer], buffer.element.decode
        wrong = wrong_elements(buffer, expected, actual)
        if len(wrong):
            tensors = ", ".join(t.name for t in program.tensors if t.buffer is buffer)
            yield f"{len(wrong)} of {len(actual)} elements of the buffer of {tensors} are wrong"
        for i in wrong[:4]:
            yield (
                f"  [{i}]: expected {decode(expected[i])} ({expected[i]:#x}), "
                f"got {decode(actual[i])} ({actual[i]:#x})"
            )


def assert_agreement(device, programs):
    """Leaves out the programs that have a tensor of a type that the device lacks."""
    programs = [p for p in programs if all(t.element not in device.lacks for t in p.tensors)]
    assert programs
    assert_right(zip(programs, device.run(programs), strict=True))


def assert_right(runs):
    """Names every program whose outcome differs, and prints the shortest."""
    failures = []
    reference_of = functools.cache(Reference)
    for program, outcome in runs:
        if found := list(differences(program, outcome, reference_of(program))):
            title = f"{program.title} {outcome.device}".rstrip()
            failures.append((f"{launch_text(program)}\n{kernel_text(program)}", title, found))
    if failures:
        failures.sort(key=lambda failure: len(failure[0]))
        summaries = [f"{title}: " + "\n".join(found[:10]) for _, title, found in failures]
        text, shortest, _ = failures[0]
        raise AssertionError("\n".join([*summaries, f"// {shortest}", text]))
