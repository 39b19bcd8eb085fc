"""These tests run guestip as most users do: unable to read frames. tests/e2e/wire has the rest."""

import pytest

from lab import inside_lab


@pytest.fixture
def guestip(guestip):
    if inside_lab():
        guestip.prefix = ["setpriv", "--bounding-set=-net_raw", "--inh-caps=-net_raw"]
    return guestip


@pytest.fixture
def wait(guestip):
    """Starts `guestip wait --format json ARGS...`."""
    return lambda *args: guestip.start("wait", "--format", "json", *args)


@pytest.fixture
def get(guestip):
    """Runs `guestip get --format json ARGS...`, with time to spare for a busy machine."""
    return lambda *args: guestip.run("get", "--format", "json", "--timeout", "1m", *args)
