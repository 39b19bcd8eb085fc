"""Runs guestip without CAP_NET_RAW, as most users do, so that it cannot read a guest's frames.

The tests that need that capability are in tests/e2e/wire.
"""

import pytest

from lab import WITHOUT_CAP_NET_RAW, inside_lab


@pytest.fixture
def guestip(guestip):
    if inside_lab():
        guestip.prefix = list(WITHOUT_CAP_NET_RAW)
    return guestip


@pytest.fixture
def wait(guestip):
    """Starts `guestip wait --format json ARGS...`."""
    return lambda *args: guestip.start("wait", "--format", "json", *args)


@pytest.fixture
def get(guestip):
    """Runs `guestip get --format json ARGS...`, with time to spare for a busy machine."""
    return lambda *args: guestip.run("get", "--format", "json", "--timeout", "1m", *args)
