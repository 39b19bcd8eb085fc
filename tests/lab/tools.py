"""Helpers that run the lab's programs, and that poll for changes which send no event."""

import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")

STATE = Path("/run/lab")
URI = "qemu:///system"

# Seconds after which an event is given up on. Emulated guests on a busy machine are slow.
PATIENCE = 180


class LabError(Exception):
    pass


def run(*argv: object, input: str | None = None) -> str:
    """Runs a program that must succeed, and returns its output."""
    words = [str(word) for word in argv]
    result = subprocess.run(
        words, input=input or "", capture_output=True, text=True, timeout=PATIENCE
    )
    if result.returncode != 0:
        raise LabError(f"{' '.join(words)}: {result.stderr.strip()}")
    return result.stdout.strip()


def virsh(*args: object, input: str | None = None) -> str:
    return run("virsh", "--quiet", "--connect", URI, *args, input=input)


def until(probe: Callable[[], T | None], what: str, timeout: float = PATIENCE) -> T:
    """Polls until probe() gives something true, and returns that."""
    deadline = time.monotonic() + timeout
    pause = 0.05
    while not (value := probe()):
        if time.monotonic() > deadline:
            raise LabError(f"gave up waiting for {what}")
        time.sleep(pause)
        pause = min(pause * 1.5, 0.5)  # each virsh takes CPU from the guest that it waits for
    return value
