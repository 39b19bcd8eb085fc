"""Tasks: slow work that runs in the background, holds no worker, and keeps a log."""

import asyncio
import contextlib
import itertools
import time
import traceback

from .errors import ApiError

_pids = itertools.count(0x1000)


class NoTask:
    """Takes a task's place where the same work is done within the request."""

    def __init__(self):
        self.log = []

    async def work(self, seconds=0):
        await asyncio.sleep(seconds)


class Task:
    """Starts `body`, an async function of the task, on behalf of a call.

    `around` is a context manager that cleans up, even if the task ends before its body begins.
    """

    def __init__(self, call, kind, subject, body, around=None):
        self.kind = kind
        self.subject = str(subject)
        self.node = call.node
        self.user = call.account.name
        self.pid = next(_pids)
        self.start_time = int(time.time())
        self.end_time = None
        self.exit_status = None
        self.log = []
        numbers = f"{self.pid:08X}:{self.pid:08X}:{self.start_time:08X}"
        self.upid = f"UPID:{self.node.name}:{numbers}:{kind}:{subject}:{self.user}:"
        self._cluster = call.cluster
        self._warnings = 0
        self._has_worked = False
        self._cluster.tasks[self.upid] = self
        self._job = self._cluster.spawn(self._run(body, around or contextlib.nullcontext()))

    @property
    def failed(self):
        return self.exit_status != "OK" and not self.exit_status.startswith("WARNINGS")

    def warn(self, message):
        self.log.append(f"WARN: {message}")
        self._warnings += 1

    def interrupt(self):
        self._job.cancel()

    async def work(self, seconds=0):
        """Lets time pass. The first call is the point at which a test's faults apply."""
        if not self._has_worked:
            self._has_worked = True
            await self._cluster.faults.strike_task(self, at_start=False)
        await asyncio.sleep(seconds)

    async def result_within(self, seconds, complaint=""):
        """Waits for the task. Returns None if it succeeds in time, or its UPID if it still runs."""
        await asyncio.wait([self._job], timeout=seconds)
        if self.exit_status and self.failed:
            raise ApiError(f"{complaint}{self.exit_status}")
        return None if self.exit_status else self.upid

    async def _run(self, body, around):
        try:
            with around:
                await asyncio.sleep(self._cluster.delays.task)
                await self._cluster.faults.strike_task(self, at_start=True)
                await body(self)
            self.exit_status = f"WARNINGS: {self._warnings}" if self._warnings else "OK"
        except ApiError as error:
            self.exit_status = " ".join(str(error).split())
        except asyncio.CancelledError:
            self.exit_status = "interrupted by signal"
        except Exception:
            self._cluster.defects.append(traceback.format_exc())
            self.exit_status = "defect in the simulator"
        self.log.append(f"TASK {'ERROR: ' if self.failed else ''}{self.exit_status}")
        self.end_time = int(time.time())
        self._cluster.changes.notify()
