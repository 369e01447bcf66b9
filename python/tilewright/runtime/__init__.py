"""Questions about the current device, under the names that AscTile gives them."""

from __future__ import annotations

from .. import _native
from .._errors import user_facing
from . import config

__all__ = [
    "Stream",
    "config",
    "current_platform",
    "current_stream",
    "get_soc_version",
    "is_model",
    "synchronize",
]


class Stream:
    """For `kernel[blocks, stream]`. A launch ends before it returns, so any order holds."""


_STREAM = Stream()


def current_stream() -> Stream:
    """The only one."""
    return _STREAM


def synchronize(stream: Stream | None = None) -> None:
    """Returns at once, as every launch has ended."""


@user_facing
def current_platform() -> str:
    """The chip's name."""
    return _native.platform()[1]


@user_facing
def get_soc_version() -> config.Platform:
    """The chip."""
    return config.Platform(current_platform())


@user_facing
def is_model() -> bool:
    """Whether launches go to the model."""
    return _native.platform()[0] == "model"


def __dir__() -> list[str]:
    return __all__
