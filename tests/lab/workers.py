"""A pytest plugin that gives each xdist worker a lab, so a test may list every VM or stop libvirtd.

It cannot be in a conftest.py: with no path among pytest's arguments, those load too late.
"""

import shlex
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any


def pytest_xdist_setupnodes(specs: Iterable[Any]) -> None:
    for spec in specs:
        spec.python = shlex.join([str(Path(__file__).with_name("run")), "--bare", sys.executable])
