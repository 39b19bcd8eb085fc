"""Reads the events that a guest logs on its serial console, and runs commands through it."""

import itertools
import os
import re
import threading
import time
from dataclasses import dataclass
from pathlib import Path

from lab.tools import PATIENCE, LabError

CLOSE = "LAB close"


@dataclass(frozen=True)
class Event:
    """A console line that was waited for, and when it arrived, by time.time()."""

    time: float
    match: re.Match[str]


class Console:
    """Our end of QEMU's `pipe` device at `path`. It outlasts reboots and restarts of the VM."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lines: list[tuple[float, str]] = []
        self._start = 0
        self._ids = itertools.count(1)
        self._changed = threading.Condition()
        self._to_guest = self._open_fifo("in")
        self._from_guest = self._open_fifo("out")
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def forget(self) -> None:
        """Makes later waits ignore the lines so far."""
        with self._changed:
            self._start = len(self._lines)

    def history(self) -> list[tuple[float, str]]:
        """Each line of every boot so far, with the time of its arrival."""
        with self._changed:
            return list(self._lines)

    def wait_for(self, pattern: str, timeout: float = PATIENCE) -> Event:
        """Returns the first matching line since forget() was called, waiting for it if need be."""

        def find() -> Event | None:
            for when, line in self._lines[self._start :]:
                if match := re.search(pattern, line):
                    return Event(when, match)
            return None

        with self._changed:
            if event := self._changed.wait_for(find, timeout):
                return event
            tail = "\n".join(line for _, line in self._lines[-30:])
        raise LabError(f"{self.path.name} never logged {pattern!r}; its console ends:\n{tail}")

    def send(self, command: str) -> int:
        """Sends one line of shell, and returns the id that its output will bear."""
        if "\n" in command:
            raise ValueError("a command is one line")
        number = next(self._ids)
        os.write(self._to_guest, f"{number} {command}\n".encode())
        return number

    def run(self, command: str) -> str:
        number = self.send(command)
        status = self.wait_for(rf"LAB done {number} (\d+)").match[1]
        prefix = f"LAB out {number} "
        with self._changed:
            lines = [line.partition(prefix)[2] for _, line in self._lines if prefix in line]
        output = "\n".join(lines)
        if status != "0":
            raise LabError(f"{self.path.name}: `{command}` gave status {status}: {output}")
        return output

    def close(self) -> None:
        os.write(self._from_guest, f"\n{CLOSE}\n".encode())
        self._reader.join()
        os.close(self._to_guest)
        for suffix in ("in", "out"):
            os.unlink(f"{self.path}.{suffix}")

    def _open_fifo(self, suffix: str) -> int:
        os.mkfifo(f"{self.path}.{suffix}")
        # With both ends open, open() does not block, and QEMU's exit gives no end of file.
        return os.open(f"{self.path}.{suffix}", os.O_RDWR)

    def _read(self) -> None:
        with open(self._from_guest, "rb") as pipe, open(f"{self.path}.log", "a", 1) as log:
            for data in pipe:
                now, line = time.time(), data.decode(errors="replace").rstrip("\r\n")
                if line == CLOSE:
                    return
                with self._changed:
                    self._lines.append((now, line))
                    self._changed.notify_all()
                print(f"{now:.6f} {line}", file=log)
