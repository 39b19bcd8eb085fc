"""The one thread on which everything simulated runs, and the ways into it from a test.

Simulated state changes only on this thread, so it needs no locks. A method marked @on_loop may be
called from any thread.
"""

import asyncio
import concurrent.futures
import functools
import resource
import threading

PATIENCE = 60.0
"""Seconds after which a wait for something simulated fails the test."""

loop = asyncio.new_event_loop()
_thread = threading.Thread(target=loop.run_forever, name="simulators", daemon=True)
_thread.start()


def call(function, *args, **kwargs):
    """Runs a function on the loop, and gives its result."""
    if threading.current_thread() is _thread:
        return function(*args, **kwargs)
    future = concurrent.futures.Future()

    def deliver():
        try:
            future.set_result(function(*args, **kwargs))
        except Exception as error:
            future.set_exception(error)

    loop.call_soon_threadsafe(deliver)
    return future.result()


def run(coroutine):
    """Runs a coroutine on the loop from another thread, and gives its result."""
    return asyncio.run_coroutine_threadsafe(coroutine, loop).result()


def on_loop(function):
    @functools.wraps(function)
    def wrapper(*args, **kwargs):
        return call(function, *args, **kwargs)

    return wrapper


def allow_many_files():
    """Raises this process's limit on descriptors as far as it may. Children inherit it."""
    _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))


class Changes:
    """A condition variable for the loop. Its owner calls notify() after each change of state."""

    def __init__(self):
        self._waiters = {}

    def notify(self):
        for future, condition in list(self._waiters.items()):
            try:
                if not future.done() and condition():
                    future.set_result(True)
            except Exception as error:
                future.set_exception(error)  # it is the waiter's mistake, not the owner's

    async def until(self, condition, timeout=None):
        """Says whether the condition came true in time."""
        if condition():
            return True
        future = loop.create_future()
        self._waiters[future] = condition
        try:
            return await asyncio.wait_for(future, timeout)
        except asyncio.TimeoutError:
            return False
        finally:
            del self._waiters[future]

    def wait(self, condition, what, timeout=PATIENCE):
        """Blocks the calling thread until the condition is true."""
        if not run(self.until(condition, timeout)):
            raise TimeoutError(f"waited {timeout} s for {what}")
