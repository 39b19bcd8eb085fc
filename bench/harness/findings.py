"""What is measured, and what it is held against. Times are in seconds, and memory in bytes."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

MS = 0.001
MB = 1_000_000

Measure = Literal["median", "mean", "p95", "requests", "cpu", "memory"]


@dataclass(frozen=True)
class Sample:
    """One round of one contestant. Leave out what was not measured."""

    times: Sequence[float] = ()
    """The round's time, or several, such as a lag for each VM. All rounds' times are pooled."""
    requests: int | None = None
    cpu: float | None = None
    memory: int | None = None


@dataclass
class Row:
    """All the rounds of one contestant."""

    samples: list[Sample] = field(default_factory=list)

    def value(self, measure: Measure) -> float | None:
        """Requests and CPU are the median of the rounds; memory is their highest."""
        if measure in ("requests", "cpu", "memory"):
            values = [getattr(sample, measure) for sample in self.samples]
            known: list[float] = [value for value in values if value is not None]
            if not known:
                return None
            return max(known) if measure == "memory" else statistics.median(known)

        times = sorted(time for sample in self.samples for time in sample.times)
        if not times:
            return None
        if measure == "p95":
            return times[math.ceil(0.95 * len(times)) - 1]
        return statistics.mean(times) if measure == "mean" else statistics.median(times)


@dataclass(frozen=True)
class Target:
    """A row's measure is at most `limit`, or at most `limit` times that of the row `of`."""

    row: str
    measure: Measure
    limit: float
    of: str | None


@dataclass(frozen=True)
class Fact:
    """A finding that is no column of the table, such as a count of threads."""

    text: str
    met: bool | None


@dataclass
class Findings:
    rows: dict[str, Row] = field(default_factory=dict)
    targets: list[Target] = field(default_factory=list)
    facts: list[Fact] = field(default_factory=list)
    peers: list[str] = field(default_factory=list)
    """The file names of the --peer programs that took part."""
