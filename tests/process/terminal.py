"""Runs the command on a pseudo-terminal."""

import fcntl
import os
import pty
import re
import select
import signal
import subprocess
import termios
import time
from pathlib import Path

from folders import COMMAND

# Only a failing test waits this long.
PATIENCE = 300


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.002)


def is_running(process):
    try:
        status = Path(f"/proc/{process}/stat").read_text()
    except (FileNotFoundError, ProcessLookupError):
        return False
    return status.rpartition(")")[2].split()[0] != "Z"


class Terminal:
    def __enter__(self):
        self._screen, self._device = pty.openpty()
        self.received, self.process = "", None
        return self

    def __exit__(self, *_):
        if self.process and self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()
        os.close(self._screen)
        os.close(self._device)

    def start(self, *words, **streams):
        def take_the_terminal():
            fcntl.ioctl(0, termios.TIOCSCTTY, 0)
            # The tests may run in the background, where these are ignored.
            for number in (signal.SIGINT, signal.SIGHUP):
                signal.signal(number, signal.SIG_DFL)

        self.process = subprocess.Popen(
            [COMMAND, *words],
            **dict.fromkeys(["stdin", "stdout", "stderr"], self._device) | streams,
            start_new_session=True,
            preexec_fn=take_the_terminal,
        )

    def _read(self):
        while select.select([self._screen], [], [], 0.02)[0]:
            self.received += os.read(self._screen, 4096).decode()

    def wait_for(self, pattern):
        def has_come():
            has_ended = self.process.poll() is not None
            self._read()
            found = re.search(pattern, self.received)
            assert found or not has_ended, self.received
            return found

        wait_until(has_come)

    def press_ctrl_c(self):
        os.write(self._screen, b"\x03")

    def status(self):
        wait_until(lambda: self._read() or self.process.poll() is not None)
        self._read()
        return self.process.returncode

    def shown(self):
        """What a user sees now, less the echo of Ctrl-C."""
        lines, column, saved = [""], 0, 0
        for part in re.findall(r"(?s)\x1b\[\??\d*\w|\x1b[78]|.", self.received):
            if part == "\x1b7":
                saved = column
            elif part == "\x1b8":
                column = saved
            elif part == "\x1b[K":
                lines[-1] = lines[-1][:column]
            elif part == "\r":
                column = 0
            elif part == "\n":
                lines.append("")
            elif len(part) == 1:
                lines[-1] = lines[-1][:column].ljust(column) + part + lines[-1][column + 1 :]
                column += 1
        return "\n".join(lines).replace("^C", "").strip()
