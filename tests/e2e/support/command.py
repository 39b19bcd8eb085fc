"""Runs the guestip command for one test, and cleans up after it."""

from support.process import PATIENCE, Process
from support.sanitizers import REPORT


class Guestip:
    def __init__(self, path, environment):
        self.path = path
        self.environment = environment
        self.prefix = []  # a command, such as setpriv, that is put before every run of guestip
        self.processes = []

    def start(self, *args, env=None, prefix=(), **options):
        """Starts `PREFIX... guestip ARGS...`, with `env` added to the clean environment."""
        argv = [*self.prefix, *prefix, self.path, *args]
        process = Process(argv, env=self.environment | (env or {}), **options)
        self.processes.append(process)
        return process

    def run(self, *args, timeout=PATIENCE, **options):
        """Runs guestip to its end, whatever its exit status, and returns the Result."""
        return self.start(*args, **options).finish(timeout)

    __call__ = run

    def close(self):
        """Ends what still runs. Fails on a sanitizer's report or a GLib assertion."""
        for process in self.processes:
            process.kill()
        for process in self.processes:
            assert not REPORT.search(process.stderr), f"a sanitizer's report:\n{process}"
            assert "-CRITICAL **" not in process.stderr, f"a GLib assertion failed:\n{process}"
