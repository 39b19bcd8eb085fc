"""Runs benchmarks, and shows each figure beside its target.

The exit status is 1 if a benchmark broke. A missed target is a finding, and is not an error.
"""

import argparse
import sys
from pathlib import Path

from bench.harness import report, runner
from bench.harness.definition import Benchmark, Settings


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 -m bench", description=__doc__)
    parser.add_argument(
        "names", nargs="*", metavar="NAME", help="a benchmark, or the start of several's names"
    )
    parser.add_argument(
        "--peer",
        action="append",
        default=[],
        type=Path,
        metavar="PATH",
        help="another project's program to compare with, recognised by its file name",
    )
    parser.add_argument("--list", action="store_true", help="name the benchmarks, and run none")
    purpose = parser.add_mutually_exclusive_group()
    purpose.add_argument("--quick", action="store_true", help="few, small rounds: does it run?")
    purpose.add_argument("--write", action="store_true", help="update bench/results.md")
    return parser.parse_args()


def choose(names: list[str]) -> list[Benchmark]:
    known = runner.discover()
    for name in names:
        if not any(benchmark.name.startswith(name) for benchmark in known):
            sys.exit(f"bench: no benchmark's name starts with '{name}'; try --list")
    exact = {benchmark.name for benchmark in known} & set(names)
    prefixes = tuple(set(names) - exact) if names else ("",)
    return [each for each in known if each.name in exact or each.name.startswith(prefixes)]


def main() -> int:
    arguments = parse_arguments()
    benchmarks = choose(arguments.names)
    if arguments.list:
        for benchmark in benchmarks:
            print(f"{benchmark.name:28}{benchmark.title}")
        return 0

    for path in arguments.peer:
        if not path.is_file():
            sys.exit(f"bench: --peer {path}: no such file")
    settings = Settings(tuple(path.absolute() for path in arguments.peer), arguments.quick)

    broken = []
    for benchmark in benchmarks:
        print(f"\n{benchmark.name}: {benchmark.title}", flush=True)
        findings = runner.run_apart(benchmark, settings)
        if findings is None:
            broken.append(benchmark.name)
            continue
        print(report.as_text(findings), flush=True)
        if arguments.write and findings.rows:
            report.write(benchmark, findings)

    if broken:
        print(f"\nbench: these broke: {' '.join(broken)}", file=sys.stderr)
    return 1 if broken else 0


sys.exit(main())
