"""A measured child process: when each line of its output came, and what it cost."""

import contextlib
import os
import queue
import shlex
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from bench.harness.findings import Sample

# Seconds after which a child is taken to hang.
PATIENCE = 600


@dataclass(frozen=True)
class Line:
    time: float
    """When the line arrived, by time.monotonic(), which the simulators also use."""
    text: str


class Child:
    """A program that is being measured. Use it in a `with`, which ends whatever it started.

    It runs under GNU time. The kernel's figure for peak memory survives exec(), so a child of
    this process would be charged with Python's.
    """

    def __init__(
        self, argv: Sequence[str | Path], env: Mapping[str, str], cwd: Path | None = None
    ) -> None:
        self._argv = [str(word) for word in argv]
        self._folder = tempfile.TemporaryDirectory()
        self._usage = Path(self._folder.name, "usage")
        self._stderr = Path(self._folder.name, "stderr")
        self._lines: queue.SimpleQueue[Line | None] = queue.SimpleQueue()
        self._ended = threading.Event()

        with self._stderr.open("wb") as stderr:
            self.started = time.monotonic()
            self._process = subprocess.Popen(
                ["/usr/bin/time", "--format=%M", f"--output={self._usage}", *self._argv],
                env=env,
                cwd=cwd,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=stderr,
                start_new_session=True,
            )
        threading.Thread(target=self._follow, daemon=True).start()

    def __enter__(self) -> "Child":
        return self

    def __exit__(self, *_: object) -> None:
        if not self._ended.is_set():
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGKILL)
        self._folder.cleanup()

    @property
    def stderr(self) -> str:
        return self._stderr.read_text(errors="replace")

    @property
    def pid(self) -> int:
        """The pid of the running program itself, rather than that of GNU time."""
        for stat in Path("/proc").glob("[0-9]*/stat"):
            with contextlib.suppress(OSError):
                if int(stat.read_text().rpartition(")")[2].split()[1]) == self._process.pid:
                    return int(stat.parent.name)
        raise self._failure("is not running")

    def status(self, name: str) -> int:
        """A number in /proc/PID/status, such as Threads or VmRSS; sizes are in bytes."""
        lines = Path(f"/proc/{self.pid}/status").read_text().splitlines()
        _, number, *unit = next(line for line in lines if line.startswith(f"{name}:")).split()
        return int(number) * (1024 if unit else 1)

    def line(self, timeout: float = PATIENCE) -> Line:
        """Waits for the next line of standard output."""
        try:
            line = self._lines.get(timeout=timeout)
        except queue.Empty:
            raise self._failure(f"printed nothing for {timeout} s") from None
        if line is None:
            raise self._failure("ended before it printed the expected line")
        return line

    def interrupt(self) -> None:
        """Sends SIGINT to the whole process group, as Ctrl-C does."""
        os.killpg(self._process.pid, signal.SIGINT)

    def finish(self, status: int = 0, timeout: float = PATIENCE) -> Sample:
        """Waits for it to exit with that status, and gives its run time, CPU and peak memory.

        CPU includes its children's; memory is that of the largest process. `ended` is then set.
        """
        if not self._ended.wait(timeout):
            raise self._failure(f"still runs after {timeout} s")
        if self._process.returncode != status:
            raise self._failure(f"exited with {self._process.returncode}, not {status}")
        memory = int(self._usage.read_text().split()[-1]) * 1024
        return Sample([self.ended - self.started], cpu=self._cpu, memory=memory)

    def _follow(self) -> None:
        assert self._process.stdout
        with self._process.stdout as pipe:
            for data in pipe:
                self._lines.put(Line(time.monotonic(), data.decode(errors="replace").rstrip("\n")))
        _, status, usage = os.wait4(self._process.pid, 0)
        self.ended = time.monotonic()
        self._cpu = usage.ru_utime + usage.ru_stime
        self._process.returncode = os.waitstatus_to_exitcode(status)
        self._ended.set()
        self._lines.put(None)

    def _failure(self, what: str) -> RuntimeError:
        return RuntimeError(f"{shlex.join(self._argv)[:300]} {what}\n{self.stderr[-3000:]}")
