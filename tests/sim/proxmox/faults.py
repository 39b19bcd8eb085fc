"""Failures that a test injects into requests and tasks, through cluster.faults.

A `pattern` is a regular expression, searched for in "METHOD /path"; a `kind` is a task's type, such
as "qmclone". A fault applies `times` times, or with None until it is cancelled. With `after`, the
server has done the work and only its answer is lost.
"""

import asyncio
import itertools

from ..background import PATIENCE, on_loop
from .errors import ApiError, TransportError


class Fault:
    def __init__(self, changes, times, action):
        self.hits = 0
        self.active = True
        self._changes = changes
        self._times = times
        self._action = action

    def wait_hit(self, times=1, timeout=PATIENCE):
        self._changes.wait(lambda: self.hits >= times, f"hit {times} of a fault", timeout)

    @on_loop
    def cancel(self):
        """Ends the fault, and lets the requests and tasks that it holds go on."""
        self.active = False
        self._changes.notify()

    @property
    def armed(self):
        return self.active and (self._times is None or self.hits < self._times)

    async def strike(self, subject):
        self.hits += 1
        self._changes.notify()
        if self._action:
            return self._action(subject)
        await self._changes.until(lambda: not self.active)
        return None


class Faults:
    def __init__(self, changes):
        self._changes = changes
        self._on_requests = []
        self._on_tasks = []

    def fail(self, pattern, status, reason, times=1, after=False, errors=None):
        """Answers with an error. From 595 up it has no body, like a failure to forward."""
        error = (TransportError if status >= 595 else ApiError)(reason, status, errors)
        return self._add_for_requests(pattern, times, after, lambda _: error)

    def reply(self, pattern, data, times=1):
        """Answers 200 with this data."""
        return self._add_for_requests(pattern, times, False, lambda _: {"data": data})

    def drop(self, pattern, times=1, after=False):
        """Closes the connection without a reply."""
        return self.send(pattern, b"", times=times, after=after)

    def send(self, pattern, data, forever=b"", times=1, after=False):
        """Sends bytes in place of a response, then `forever` over and over, or else closes."""

        async def write(writer):
            for piece in itertools.chain([data], itertools.cycle([forever] if forever else [])):
                if writer.is_closing():
                    return
                writer.write(piece)
                await writer.drain()
                await asyncio.sleep(0)

        return self._add_for_requests(pattern, times, after, lambda _: write)

    def hold(self, pattern, times=1, after=False):
        """Keeps requests waiting, without a worker, until the fault is cancelled."""
        return self._add_for_requests(pattern, times, after, None)

    def run(self, pattern, function, times=1, after=False):
        """Calls function(request) on the simulator's thread, to change the cluster just then."""

        def action(request):
            function(request)

        return self._add_for_requests(pattern, times, after, action)

    def fail_task(self, kind, message, times=1):
        """Fails a task in the middle of its work, so that it cleans up as the real one does."""

        def action(_):
            raise ApiError(message)

        return self._add_for_tasks(kind, times, False, action)

    def warn_task(self, kind, message, times=1):
        """Makes a task end with "WARNINGS: 1"."""
        return self._add_for_tasks(kind, times, False, lambda task: task.warn(message))

    def hold_task(self, kind, times=1, at_start=False):
        """Stalls a task in mid-work until the fault is cancelled; at_start, before any work."""
        return self._add_for_tasks(kind, times, at_start, None)

    @on_loop
    def _add_for_requests(self, pattern, times, after, action):
        fault = Fault(self._changes, times, action)
        self._on_requests.append((pattern, after, fault))
        return fault

    @on_loop
    def _add_for_tasks(self, kind, times, at_start, action):
        fault = Fault(self._changes, times, action)
        self._on_tasks.append((kind, at_start, fault))
        return fault

    async def around(self, request, serve):
        """Gives the outcome of a request: that of serve(), unless a fault replaces it."""
        if replacement := await self._strike_request(request, after=False):
            return replacement
        outcome = await serve()
        return await self._strike_request(request, after=True) or outcome

    async def _strike_request(self, request, after):
        for pattern, is_after, fault in self._on_requests:
            applies = is_after == after and fault.armed and request.matches(pattern)
            if applies and (replacement := await fault.strike(request)):
                return replacement
        return None

    async def strike_task(self, task, at_start):
        for kind, is_at_start, fault in self._on_tasks:
            if (kind, is_at_start) == (task.kind, at_start) and fault.armed:
                await fault.strike(task)
