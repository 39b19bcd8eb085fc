"""A benchmark's times as an SVG plot. Contestants differ a thousandfold, so the scale is log."""

import math
from html import escape

from bench.harness.findings import Findings
from bench.harness.units import duration

ROW_HEIGHT = 26
CHARACTER_WIDTH = 7.5
AXIS_WIDTH = 440
MARGIN = 30
SHORTEST = 1e-5
INK, GRID, MARK = "#24292f", "#d8dee4", "#0969da"


def text(x: float, y: float, anchor: str, words: str) -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(words)}</text>'


def line(x1: float, y1: float, x2: float, y2: float, colour: str, width: int) -> str:
    ends = f'x1="{x1:.1f}" y1="{y1:.1f}" x2="{x2:.1f}" y2="{y2:.1f}"'
    return f'<line {ends} stroke="{colour}" stroke-width="{width}"/>'


def spans(findings: Findings) -> dict[str, tuple[float, float]]:
    """The median and 95th percentile of each row that has times."""
    found = {}
    for name, row in findings.rows.items():
        median, p95 = row.value("median"), row.value("p95")
        if median is not None and p95 is not None:
            found[name] = (max(median, SHORTEST), max(p95, SHORTEST))
    return found


def as_svg(findings: Findings) -> str | None:
    """Returns the plot, or None if fewer than two rows have times."""
    rows = spans(findings)
    if len(rows) < 2:
        return None

    lowest = math.floor(math.log10(min(median for median, _ in rows.values())))
    highest = math.floor(math.log10(max(p95 for _, p95 in rows.values()))) + 1
    left = MARGIN + CHARACTER_WIDTH * max(map(len, rows))
    bottom = MARGIN + ROW_HEIGHT * len(rows)

    def place(seconds: float) -> float:
        return left + AXIS_WIDTH * (math.log10(seconds) - lowest) / (highest - lowest)

    parts = [text(left, 18, "start", "dot: median; line: to the 95th percentile; log scale")]
    for power in range(lowest, highest + 1):
        x = place(10.0**power)
        parts.append(line(x, MARGIN, x, bottom, GRID, 1))
        parts.append(text(x, bottom + 16, "middle", duration(10.0**power)))
    for index, (name, (median, p95)) in enumerate(rows.items()):
        y = MARGIN + ROW_HEIGHT * (index + 0.5)
        parts.append(text(left - 12, y + 4, "end", name))
        parts.append(line(place(median), y, place(p95), y, MARK, 3))
        parts.append(f'<circle cx="{place(median):.1f}" cy="{y:.1f}" r="5" fill="{MARK}"/>')

    size = f'width="{left + AXIS_WIDTH + MARGIN:.0f}" height="{bottom + MARGIN}"'
    font = f'font-family="sans-serif" font-size="13" fill="{INK}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} {font}>'
    return "\n".join([opening, f'<rect {size} fill="white"/>', *parts, "</svg>\n"])
