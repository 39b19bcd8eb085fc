"""How a benchmark is declared, and what it is given to work with."""

import inspect
import os
import random
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from bench.harness.child import Child
from bench.harness.findings import Fact, Findings, Measure, Row, Sample, Target
from support.paths import BUILD

Contestant = Callable[[], Sample]
"""Runs one round. It raises if the answer is wrong: a fast wrong answer must not count."""

T = TypeVar("T")


@dataclass(frozen=True)
class Settings:
    peers: tuple[Path, ...]
    quick: bool


class Bench:
    def __init__(self, settings: Settings, folder: Path) -> None:
        self.build: Path = BUILD
        self.guestip = self.build / "guestip"
        self.quick = settings.quick
        self.folder = folder
        """An empty folder for the benchmark's files, which is removed afterwards."""
        self.random = random.Random(1)
        self.environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(folder),
            "LC_ALL": "C.UTF-8",
            "CHECKPOINT_DISABLE": "1",
            # Never a hypervisor of the person who runs the benchmarks.
            "LIBVIRT_DEFAULT_URI": (
                "qemu:///system" if "LAB_INSIDE" in os.environ else "test:///default"
            ),
        }
        self.findings = Findings()
        self._peers = settings.peers

    def size(self, full: T, *, quick: T) -> T:
        return quick if self.quick else full

    def peer(self, word: str) -> Path | None:
        """The --peer with that word in its file name, such as "libvirt", "bpg" or "telmate"."""
        path = next((path for path in self._peers if word in path.name.lower()), None)
        if path and path.name not in self.findings.peers:
            self.findings.peers.append(path.name)
        return path

    def start(
        self, *argv: str | Path, env: Mapping[str, str] | None = None, cwd: Path | None = None
    ) -> Child:
        """Starts a program, with `env` added to a clean environment."""
        return Child(argv, {**self.environment, **(env or {})}, cwd)

    def compare(self, contestants: Mapping[str, Contestant], rounds: int) -> None:
        """Measures each contestant, as a row. They take turns, and another goes first in each
        round, so that a change in load affects all alike. --quick makes it one round."""
        names = list(contestants)
        for name in names:
            self.findings.rows.setdefault(name, Row())
        for number in range(self.size(rounds, quick=1)):
            first = number % len(names)
            for name in names[first:] + names[:first]:
                self.record(name, contestants[name]())

    def record(self, row: str, sample: Sample) -> None:
        """Adds one round to a row, for work that does not fit compare()."""
        self.findings.rows.setdefault(row, Row()).samples.append(sample)

    def row(self, name: str) -> Row:
        return self.findings.rows[name]

    def target(self, row: str, measure: Measure, limit: float, *, of: str | None = None) -> None:
        """Sets a target of at most `limit`, or `limit` times the row `of`, if that row exists."""
        if self.row(row).value(measure) is None:
            raise ValueError(f"'{row}' has no {measure} to hold against a target")
        self.findings.targets.append(Target(row, measure, limit, of))

    def fact(self, text: str, *, met: bool | None = None) -> None:
        """Adds a sentence under the table; with `met`, it is about a target."""
        self.findings.facts.append(Fact(text, met))


Body = Callable[[Bench], None]


@dataclass(frozen=True)
class Benchmark:
    name: str
    title: str
    method: str
    needs_lab: bool
    body: Body


def benchmark(name: str, title: str, *, lab: bool = False) -> Callable[[Body], Benchmark]:
    """Declares a benchmark. With `lab`, it runs inside tests/lab/run."""
    return lambda body: Benchmark(name, title, inspect.getdoc(body) or "", lab, body)
