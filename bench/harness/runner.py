"""Finds the benchmarks, and runs each in a process of its own.

That way, one benchmark's threads and garbage cannot slow the next, and some can run inside the lab.
"""

import importlib
import pickle
import pkgutil
import subprocess
import sys
import tempfile
from pathlib import Path

import bench
from bench.harness.definition import Bench, Benchmark, Settings
from bench.harness.findings import Findings


def benchmarks_in(module_name: str) -> list[Benchmark]:
    values = vars(importlib.import_module(module_name)).values()
    return [value for value in values if isinstance(value, Benchmark)]


def discover() -> list[Benchmark]:
    names = [module.name for module in pkgutil.iter_modules(bench.__path__) if not module.ispkg]
    return [
        found for name in names if name != "__main__" for found in benchmarks_in(f"bench.{name}")
    ]


def run_apart(benchmark: Benchmark, settings: Settings) -> Findings | None:
    """Runs a benchmark in a new process. Returns None if that failed, having printed why."""
    with tempfile.TemporaryDirectory(prefix="bench") as folder:
        exchange = Path(folder, "exchange")
        exchange.write_bytes(pickle.dumps((benchmark.body.__module__, benchmark.name, settings)))
        lab = [str(bench.ROOT / "tests/lab/run")] if benchmark.needs_lab else []
        command = [*lab, sys.executable, "-m", "bench.harness.runner", str(exchange)]
        if subprocess.run(command, cwd=bench.ROOT, check=False).returncode != 0:
            return None
        findings: Findings = pickle.loads(exchange.read_bytes())
        return findings


def run_here(exchange: Path) -> None:
    module_name, name, settings = pickle.loads(exchange.read_bytes())
    (benchmark,) = [each for each in benchmarks_in(module_name) if each.name == name]
    folder = exchange.with_name("work")
    folder.mkdir()
    context = Bench(settings, folder)
    benchmark.body(context)
    exchange.write_bytes(pickle.dumps(context.findings))


if __name__ == "__main__":
    run_here(Path(sys.argv[1]))
