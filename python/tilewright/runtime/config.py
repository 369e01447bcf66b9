"""Which device runs the kernels, and which chip they are meant for."""

from __future__ import annotations

import enum

from .. import _native
from .._errors import UsageError, user_facing

__all__ = [
    "Backend",
    "CompilationArch",
    "KernelType",
    "Platform",
    "platform_to_arch",
    "set_platform",
]


class Backend(enum.Enum):
    """The devices."""

    CPU = "CPU"
    Model = "Model"
    NPU = "NPU"


class Platform(enum.Enum):
    """The chips."""

    Ascend310P3 = "Ascend310P3"
    Ascend910B1 = "Ascend910B1"
    Ascend910B2 = "Ascend910B2"
    Ascend910B2C = "Ascend910B2C"
    Ascend910B3 = "Ascend910B3"
    Ascend910B4 = "Ascend910B4"
    Ascend910B4_1 = "Ascend910B4-1"
    Ascend910_9362 = "Ascend910_9362"
    Ascend910_9363 = "Ascend910_9363"
    Ascend910_9372 = "Ascend910_9372"
    Ascend910_9381 = "Ascend910_9381"
    Ascend910_9382 = "Ascend910_9382"
    Ascend910_9391 = "Ascend910_9391"
    Ascend910_9392 = "Ascend910_9392"
    Ascend910_9599 = "Ascend910_9599"
    Ascend950PR_950z = "Ascend950PR_950z"
    Ascend950PR_9579 = "Ascend950PR_9579"
    Ascend950PR_957b = "Ascend950PR_957b"
    Ascend950PR_957c = "Ascend950PR_957c"
    Ascend950PR_957d = "Ascend950PR_957d"
    Ascend950PR_9589 = "Ascend950PR_9589"
    Ascend950PR_958b = "Ascend950PR_958b"
    Ascend950PR_9599 = "Ascend950PR_9599"


class CompilationArch(enum.Enum):
    """The cores of the 310P, of the 910B and 910_93, and of the 950."""

    M200 = "m200"
    C220 = "c220"
    C310 = "c310"


class KernelType(enum.Enum):
    """For the `kernel_type` option. The compiler finds a kernel's cores by itself."""

    AIV_ONLY = 0
    AIC_ONLY = 1
    MIX_AIV_HARD_SYNC = 2
    MIX_AIC_HARD_SYNC = 3
    MIX_AIV_1_0 = 4
    MIX_AIC_1_0 = 5
    MIX_AIC_1_1 = 6
    MIX_AIC_1_2 = 7


@user_facing
def set_platform(
    backend: Backend | str,
    soc_version: Platform | str | None = None,
    device_id: int | None = None,
    check: bool = True,
    *,
    soc: Platform | str | None = None,
    strict: bool = False,
    trace: bool = False,
    timing_only: bool = False,
    insert_sync: bool = False,
    max_instructions: int | None = None,
) -> None:
    """Chooses the device and the chip for all threads, in place of TILEWRIGHT_DEVICE.

    `soc` is short for `soc_version`; with neither, the chip is TILEWRIGHT_SOC, else the card's,
    else Ascend910B1. Without `check`, a missing device is reported by the first launch. `device_id`
    picks the card for arrays of the host, and means nothing to the cpu and the model. The other
    keywords are the model's options.
    """
    device = backend.value if isinstance(backend, Backend) else backend
    if not isinstance(device, str) or device.lower() not in ("cpu", "model", "npu"):
        raise UsageError(f"set_platform: expected CPU, Model or NPU, got {backend!r}")
    if device.lower() == "npu" and device_id is not None:
        if not isinstance(device_id, int) or not 0 <= device_id < 2**16:
            raise UsageError(f"set_platform: expected the number of a card, got {device_id!r}")
        device = f"npu:{device_id:d}"
    if soc_version and soc:
        raise UsageError("set_platform: soc is short for soc_version, so pass only one")
    if max_instructions is not None and not (
        isinstance(max_instructions, int) and 0 < max_instructions < 2**63
    ):
        raise UsageError(
            f"set_platform: expected a limit of at least 1 instruction, got {max_instructions!r}"
        )
    chip = soc_version or soc or ""
    name = chip.value if isinstance(chip, Platform) else str(chip)
    flags = map(bool, (check, strict, trace, timing_only, insert_sync))
    _native.choose_platform(device, name, *flags, max_instructions)


def platform_to_arch(platform: Platform | str) -> CompilationArch:
    """The kind of core that the chip has."""
    name = Platform(platform).value
    if name.startswith("Ascend310"):
        return CompilationArch.M200
    is_950 = name.startswith(("Ascend950", "Ascend910_95"))
    return CompilationArch.C310 if is_950 else CompilationArch.C220


def __dir__() -> list[str]:
    return __all__
