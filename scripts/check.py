#!/usr/bin/python3
"""Runs suites of checks, times each stage, and ends with one line: N passed, N failed."""

import argparse
import os
import re
import shlex
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

PLAIN = "build"
SANITIZED = "build-sanitized"
CORES = len(os.sched_getaffinity(0))
SELECTION = os.environ.get("TESTS", "")  # arguments for pytest
NO_TESTS_SELECTED = 5  # an exit status of pytest


@dataclass(frozen=True)
class Stage:
    """A shell command. It counts as the cases in its JUnit `report`, or else as one check."""

    name: str
    command: str
    report: Path | None = None
    prepares: bool = False  # it checks nothing, and nothing after it can run if it fails


def build(folder: str) -> Stage:
    return Stage(f"compile {folder}", f"make --no-print-directory {folder}", prepares=True)


def unit_tests(folder: str) -> Stage:
    environment = "G_SLICE=always-malloc UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1"
    command = f"meson test -C {folder} --no-rebuild --print-errorlogs --quiet -t 5"
    report = Path(folder, "meson-logs/testlog.junit.xml")
    return Stage(f"unit tests, {folder}", f"{environment} {command}", report)


def end_to_end(name: str, folder: str, markers: str, *, lab: bool) -> Stage:
    # Most tests wait rather than compute, so there are more workers than cores. In the lab, a
    # file stays with one worker, since its tests share guests.
    if lab:
        pytest = f"tests/lab/pytest -n {min(CORES + 2, 8)} --dist loadfile -m 'lab and {markers}'"
    else:
        pytest = f"{sys.executable} -m pytest -n {min(CORES * 2, 12)} -m 'not lab and {markers}'"
    report = Path(folder, re.sub(r"\W+", "-", name) + ".xml")
    options = f"-q --tb=short --durations=5 --junitxml={report} {SELECTION}"
    environment = f"GUESTIP_BUILD={folder} PYTHONPATH=tests:tests/e2e"  # pytest 6 needs the path
    return Stage(f"{name}, {folder}", f"{environment} {pytest} {options}", report)


def test_suite() -> Iterator[Stage]:
    """Everything meets the sanitizers; the plain build repeats only what is cheap."""
    yield build(PLAIN)
    yield build(SANITIZED)
    yield unit_tests(PLAIN)
    yield unit_tests(SANITIZED)
    yield end_to_end("end to end", SANITIZED, "not long and not plain", lab=False)
    yield end_to_end("real guests", SANITIZED, "not long and not plain", lab=True)
    yield end_to_end("end to end", PLAIN, "not long and (plain or both_builds)", lab=False)
    yield end_to_end("real guests", PLAIN, "not long and (plain or both_builds)", lab=True)
    if not SELECTION:
        yield Stage("fuzzing", "tests/fuzz/run")


def long_suite() -> Iterator[Stage]:
    if os.geteuid() == 0:  # for anyone else, the tests that need this guest are skipped
        yield Stage("Debian guest", "tests/lab/build-debian")
    for folder, markers in ((PLAIN, "long and plain"), (SANITIZED, "long and not plain")):
        yield build(folder)
        yield end_to_end("long", folder, markers, lab=False)
        yield end_to_end("long, real guests", folder, markers, lab=True)
    if not SELECTION:
        yield Stage("fuzzing, long", "tests/fuzz/run --seconds 600")


def files(*patterns: str) -> list[str]:
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", *patterns]
    names = subprocess.check_output(listing, text=True).split("\0")
    return [name for name in names if Path(name).is_file()]


def is_shell(name: str) -> bool:
    with open(name, "rb") as file:
        return bool(re.match(rb"#!.*\b(ba)?sh\b|# shellcheck shell=", file.readline(100)))


def lint_suite() -> Iterator[Stage]:
    sources = shlex.join(files("*.c"))
    tidy = f"xargs -P {CORES} -n 4 clang-tidy --quiet -p {PLAIN} --extra-arg=-fno-caret-diagnostics"
    yield build(PLAIN)
    yield Stage("clang-format", f"clang-format --dry-run -Werror {shlex.join(files('*.[ch]'))}")
    yield Stage("clang-tidy", f"echo {sources} | {tidy}")
    yield Stage("includes", "scripts/check_includes.py")
    yield Stage("ruff check", "ruff check --quiet")
    yield Stage("ruff format", "ruff format --quiet --diff")
    yield Stage("mypy", "mypy --no-error-summary . tests/lab/*.py")
    yield Stage("shellcheck", f"shellcheck -x {shlex.join(filter(is_shell, files()))}")


SUITES: dict[str, Callable[[], Iterator[Stage]]] = {
    "test": test_suite,
    "long": long_suite,
    "lint": lint_suite,
}


def count_cases(report: Path) -> Counter[str]:
    counts: Counter[str] = Counter()
    for case in ElementTree.parse(report).iter("testcase"):
        tags = {child.tag for child in case}
        if tags & {"failure", "error"}:
            counts["failed"] += 1
        elif "skipped" in tags:
            counts["failed" if os.environ.get("CI") == "true" else "skipped"] += 1
        else:
            counts["passed"] += 1
    return counts


def run(stage: Stage) -> Counter[str]:
    if stage.report:
        stage.report.unlink(missing_ok=True)
    status = subprocess.run(stage.command, shell=True, stdin=subprocess.DEVNULL).returncode
    if stage.report and stage.report.exists():
        counts = count_cases(stage.report)
        if status == NO_TESTS_SELECTED:
            return counts
    else:
        counts = Counter(passed=int(status == 0 and not stage.prepares and not stage.report))
    if status != 0 and not counts["failed"]:
        counts["failed"] = 1
    return counts


def describe(counts: Counter[str]) -> str:
    skipped = f", {counts['skipped']} SKIPPED" if counts["skipped"] else ""
    return f"{counts['passed']} passed, {counts['failed']} failed{skipped}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="+", choices=SUITES)
    suites = parser.parse_args().suites
    os.chdir(Path(__file__).resolve().parents[1])

    total: Counter[str] = Counter()
    summary = []
    for stage in dict.fromkeys(stage for suite in suites for stage in SUITES[suite]()):
        print(f"\n== {stage.name}", flush=True)
        started = time.monotonic()
        counts = run(stage)
        total += counts
        outcome = "done" if stage.prepares and not counts["failed"] else describe(counts)
        summary.append(f"{time.monotonic() - started:6.0f} s  {stage.name:36}{outcome}")
        print(summary[-1], flush=True)
        if stage.prepares and counts["failed"]:
            break

    print("\n== summary", *summary, describe(total), sep="\n")
    return 1 if total["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
