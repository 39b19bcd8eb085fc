"""Figures as text, to about three digits."""

from bench.harness.findings import MB, MS, Measure


def number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def duration(seconds: float) -> str:
    return f"{number(seconds)} s" if abs(seconds) >= 1 else f"{number(seconds / MS)} ms"


def figure(measure: Measure, value: float | None) -> str:
    if value is None:
        return "-"
    if measure == "memory":
        return f"{number(value / MB)} MB"
    return number(value) if measure == "requests" else duration(value)
