"""Many launches leave the process as they found it."""

import ctypes
import gc
import os
import sys
from pathlib import Path

import numpy as np
import pytest
from host_kernels import copy_flat, put

import tilewright as tw

IS_SANITIZED = "asan" in os.environ.get("LD_PRELOAD", "")


class HeapInfo(ctypes.Structure):
    _fields_ = (("fields", ctypes.c_size_t * 10),)


def heap_bytes():
    process = ctypes.CDLL(None)
    if IS_SANITIZED:
        count = process.__sanitizer_get_current_allocated_bytes
        count.restype = ctypes.c_size_t
        return count()
    process.mallinfo2.restype = HeapInfo
    fields = process.mallinfo2().fields
    return fields[4] + fields[7]  # hblkhd and uordblks


def holdings(array):
    gc.collect()
    descriptors = len(list(Path("/proc/self/fd").iterdir()))
    return np.array([heap_bytes(), sys.getallocatedblocks(), sys.getrefcount(array), descriptors])


def launch(out):
    put[1](out, 1.0)


def launch_on_copies(out):
    copy_flat[1](out[::2], np.zeros(8, np.float32)[::2], 4)


def call_the_library(out):
    tw.ops.add(out, out)


def fail(out):
    with pytest.raises(tw.KernelError):
        copy_flat[1](out, out, 100)


@pytest.mark.parametrize(
    ("device", "work", "count"),
    [
        ("cpu", launch, 1_000_000),
        ("cpu", launch_on_copies, 5000),
        ("cpu", call_the_library, 20_000),
        ("cpu", fail, 5000),
        ("model", launch, 5000),
    ],
)
def test_launches_leak_nothing(device, work, count):
    tw.set_platform(device)
    count = min(count, 20_000) if IS_SANITIZED else count
    out = np.zeros(8, np.float32)
    for _ in range(500):
        work(out)
    before = holdings(out)
    for _ in range(count):
        work(out)
    heap, objects, references, descriptors = holdings(out) - before
    # The least block for each call would be more.
    assert heap < min(16 * count, 256 << 10)
    assert objects < 500
    assert (references, descriptors) == (0, 0)
