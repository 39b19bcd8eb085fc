"""Findings as a table for the terminal, and as a section of bench/results.md."""

import os
import platform
import re
from pathlib import Path

from bench import ROOT
from bench.harness import plot
from bench.harness.definition import Benchmark
from bench.harness.findings import Findings, Measure, Target
from bench.harness.units import figure, number

PAGE = ROOT / "bench" / "results.md"
PLOTS = PAGE.with_name("plots")

COLUMNS: list[Measure] = ["median", "p95", "requests", "cpu", "memory"]
LABELS = {"p95": "95th percentile", "cpu": "CPU", "memory": "peak memory"}


def verdict(met: bool) -> str:
    return "met" if met else "MISSED"


def judge(target: Target, findings: Findings) -> str:
    label = LABELS.get(target.measure, target.measure)
    value = findings.rows[target.row].value(target.measure)
    assert value is not None
    if target.of is None:
        shown = "" if target.measure in COLUMNS else f" ({figure(target.measure, value)})"
        limit = figure(target.measure, target.limit)
        return f"{label} ≤ {limit}: {verdict(value <= target.limit)}{shown}"

    goal = f"{label} ≤ {number(target.limit)} × {target.of}"
    other = findings.rows[target.of].value(target.measure) if target.of in findings.rows else None
    if not other:
        return f"{goal}: not compared"
    return f"{goal}: {verdict(value <= target.limit * other)} ({number(value / other)} ×)"


def table(findings: Findings) -> list[list[str]]:
    """Returns the table's cells, headings first. Columns that no row has are left out."""
    rows = findings.rows
    columns = [key for key in COLUMNS if any(row.value(key) is not None for row in rows.values())]
    lines = [["", "rounds", *(LABELS.get(key, key) for key in columns), "target"]]
    for name, row in rows.items():
        figures = [figure(key, row.value(key)) for key in columns]
        targets = [judge(target, findings) for target in findings.targets if target.row == name]
        lines.append([name, str(len(row.samples)), *figures, "; ".join(targets)])
    return lines


def facts(findings: Findings) -> list[str]:
    return [
        f"- {fact.text}" + ("" if fact.met is None else f" (target {verdict(fact.met)})")
        for fact in findings.facts
    ]


def as_text(findings: Findings) -> str:
    lines = table(findings) if findings.rows else []
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    padded = ["  ".join(map(str.ljust, cells, widths)).rstrip() for cells in lines]
    return "\n".join(f"  {line}" for line in [*padded, *facts(findings)])


def hardware() -> str:
    cpuinfo = Path("/proc/cpuinfo").read_text()
    model = re.search(r"^model name\s*: (.*)", cpuinfo, re.MULTILINE)
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    system = platform.freedesktop_os_release()["PRETTY_NAME"]
    kernel = platform.release().partition("-")[0]
    return (
        f"{len(os.sched_getaffinity(0))} cores of {model[1] if model else platform.machine()}, "
        f"{memory / 2**30:.0f} GiB, {system}, Linux {kernel}"
    )


def as_markdown(benchmark: Benchmark, findings: Findings, has_plot: bool) -> str:
    headings, *lines = table(findings)
    rule = ["---", *["--:"] * (len(headings) - 2), "---"]
    peers = "".join(f" --peer {name}" for name in findings.peers)
    paragraphs = [
        f"## {benchmark.title}",
        benchmark.method,
        "\n".join(f"| {' | '.join(cells)} |" for cells in [headings, rule, *lines]),
        "\n".join(facts(findings)),
        f"![{benchmark.title}]({PLOTS.name}/{benchmark.name}.svg)" if has_plot else "",
        f"`make bench ARGS='{benchmark.name}{peers}'` on {hardware()}.",
    ]
    return "\n\n".join(filter(None, paragraphs))


def write(benchmark: Benchmark, findings: Findings) -> None:
    """Replaces what is between the benchmark's markers, or adds a section at the end."""
    svg = plot.as_svg(findings)
    image = PLOTS / f"{benchmark.name}.svg"
    image.unlink(missing_ok=True)
    if svg:
        PLOTS.mkdir(exist_ok=True)
        image.write_text(svg, encoding="utf-8")

    begin, end = f"<!-- begin {benchmark.name} -->", f"<!-- end {benchmark.name} -->"
    page = PAGE.read_text(encoding="utf-8")
    if begin not in page:
        page += f"\n{begin}\n{end}\n"
    before, _, rest = page.partition(begin)
    after = rest[rest.index(end) :]
    section = as_markdown(benchmark, findings, has_plot=bool(svg))
    PAGE.write_text(f"{before}{begin}\n{section}\n{after}", encoding="utf-8")
