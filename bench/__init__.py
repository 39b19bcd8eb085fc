"""guestip's benchmarks. Each module here holds some; harness/ finds, runs and reports them."""

import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]

# Benchmarks borrow the lab, the simulators and the helpers of the tests.
sys.path += [str(ROOT / "tests"), str(ROOT / "tests" / "e2e")]
