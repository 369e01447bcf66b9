"""Where the package keeps the C++ half of Tilewright."""


def sdk_path() -> str:
    """The folder that holds `bin/tilewright`, `lib/libtilewright.so` and `include`."""
    return f"{__file__.rpartition('/')[0]}/sdk"
