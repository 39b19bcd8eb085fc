"""A child process whose output a test can wait on while it runs."""

import contextlib
import json
import re
import shlex
import subprocess
import threading
from dataclasses import dataclass

# Seconds after which a test gives up on an event. It only bounds a failure, so it is generous.
PATIENCE = 120


@dataclass(frozen=True)
class Result:
    """How a process ended. A negative returncode is the signal that killed it."""

    returncode: int
    stdout: str
    stderr: str

    def json_lines(self):
        """The objects on standard output, one a line."""
        return [json.loads(line) for line in self.stdout.split("\n") if line]

    def json(self):
        """The one object on standard output."""
        objects = self.json_lines()
        assert len(objects) == 1, f"expected one JSON line: {self}"
        return objects[0]


class Output:
    """One pipe of a child, drained by a thread so that the child never blocks on it."""

    def __init__(self, pipe):
        self._lines = []
        self._next = 0
        self._ended = False
        self._changed = threading.Condition()
        threading.Thread(target=self._drain, args=(pipe,), daemon=True).start()

    @property
    def text(self):
        """All the lines so far. Bytes that are not UTF-8 become lone surrogates."""
        with self._changed:
            return "".join(self._lines)

    def next_match(self, pattern, timeout):
        """The first matching line after the previous match, or None if none comes."""
        found = None

        def scan():
            nonlocal found
            while not found and self._next < len(self._lines):
                found = re.search(pattern, self._lines[self._next])
                self._next += 1
            return found or self._ended

        with self._changed:
            self._changed.wait_for(scan, timeout)
        return found

    def wait_for_end(self, timeout):
        with self._changed:
            return self._changed.wait_for(lambda: self._ended, timeout)

    def _drain(self, pipe):
        with pipe:
            for line in pipe:
                with self._changed:
                    self._lines.append(line.decode(errors="surrogateescape"))
                    self._changed.notify_all()
        with self._changed:
            self._ended = True
            self._changed.notify_all()


def feed(pipe, data):
    with contextlib.suppress(BrokenPipeError), pipe:
        pipe.write(data.encode() if isinstance(data, str) else data)


class Process:
    """Starts argv. `input` is text or bytes for its stdin; other options are Popen's."""

    def __init__(self, argv, *, input=None, **options):
        self.argv = [word if isinstance(word, bytes) else str(word) for word in argv]
        streams = {
            "stdin": subprocess.DEVNULL if input is None else subprocess.PIPE,
            "stdout": subprocess.PIPE,
            "stderr": subprocess.PIPE,
        }
        self.popen = subprocess.Popen(self.argv, **(streams | options))
        self.pid = self.popen.pid
        self._stdout = self.popen.stdout and Output(self.popen.stdout)
        self._stderr = self.popen.stderr and Output(self.popen.stderr)
        if input is not None:
            threading.Thread(target=feed, args=(self.popen.stdin, input), daemon=True).start()

    def __str__(self):
        command = shlex.join(w if isinstance(w, str) else repr(w) for w in self.argv)
        output = f"--- stdout\n{self.stdout[-4000:]}--- stderr\n{self.stderr[-8000:]}"
        text = f"$ {command[:1000]}\n{output}--- status {self.popen.poll()}"
        return text.encode(errors="backslashreplace").decode()

    @property
    def stdout(self):
        return self._stdout.text if self._stdout else ""

    @property
    def stderr(self):
        return self._stderr.text if self._stderr else ""

    @property
    def running(self):
        return self.popen.poll() is None

    def wait_for_stdout(self, pattern, timeout=PATIENCE):
        """Waits for a line that matches, later than the previous one. Returns the re.Match."""
        return self._wait_for(self._stdout, pattern, timeout)

    def wait_for_stderr(self, pattern, timeout=PATIENCE):
        """Waits for a line of standard error, in the same way as wait_for_stdout()."""
        return self._wait_for(self._stderr, pattern, timeout)

    def send_signal(self, number):
        self.popen.send_signal(number)

    def finish(self, timeout=PATIENCE):
        """Waits for the process to end by itself."""
        outputs = [output for output in (self._stdout, self._stderr) if output]
        if all(output.wait_for_end(timeout) for output in outputs):
            with contextlib.suppress(subprocess.TimeoutExpired):
                return Result(self.popen.wait(timeout), self.stdout, self.stderr)
        self.kill()
        raise AssertionError(f"not finished after {timeout} s:\n{self}")

    def kill(self):
        self.popen.kill()
        self.popen.wait()

    def _wait_for(self, output, pattern, timeout):
        match = output.next_match(pattern, timeout)
        assert match, f"no line matches {pattern!r}:\n{self}"
        return match
