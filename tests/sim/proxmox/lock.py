"""A lock that can be shared, and that gives up after a time."""

from contextlib import asynccontextmanager

from ..background import Changes, loop
from .errors import ApiError


class Lock:
    def __init__(self, complaint):
        self._complaint = complaint
        self._holders = 0
        self._shared = False
        self._changes = Changes()

    @classmethod
    def on_file(cls, path):
        return cls(f"can't lock file '{path}' - got timeout")

    @asynccontextmanager
    async def held(self, timeout, shared=False):
        def is_free():
            return not self._holders or (shared and self._shared)

        deadline = loop.time() + timeout
        while not is_free():
            if not await self._changes.until(is_free, max(deadline - loop.time(), 0)):
                raise ApiError(self._complaint)
        self._holders += 1
        self._shared = shared
        try:
            yield
        finally:
            self._holders -= 1
            self._changes.notify()
