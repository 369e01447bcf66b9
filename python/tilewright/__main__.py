"""Starts the `tilewright` command, which the package holds."""

import os
import signal
import sys

from ._sdk import sdk_path


def main() -> None:
    # Python ignores this signal, and the command would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    command = f"{sdk_path()}/bin/tilewright"
    os.execv(command, [command, *sys.argv[1:]])


if __name__ == "__main__":
    main()
