"""What a benchmark module imports.

@benchmark("check", "Judging a saved reply")
def check(bench: Bench) -> None:
    '''This text says how it is measured, and goes into bench/results.md.'''

    def once() -> Sample:
        with bench.start(bench.guestip, "check", file) as child:
            return child.finish()

    bench.compare({"guestip": once}, rounds=50)
    bench.target("guestip", "median", 10 * MS)
"""

from bench.harness.child import Child, Line
from bench.harness.definition import Bench, Contestant, benchmark
from bench.harness.findings import MB, MS, Row, Sample

__all__ = ["MB", "MS", "Bench", "Child", "Contestant", "Line", "Row", "Sample", "benchmark"]
