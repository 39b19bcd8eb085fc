"""The fixtures and rules that hold for every end-to-end test."""

import os

import pytest

from support.command import Guestip
from support.paths import BUILD
from support.sanitizers import Sanitizers


@pytest.fixture
def sanitizers(tmp_path_factory):
    """Fails the test if a process that was given its environment() made a report."""
    collector = Sanitizers(tmp_path_factory.mktemp("sanitizers"))
    yield collector
    if reports := collector.reports():
        pytest.fail("\n".join(reports), pytrace=False)


@pytest.fixture
def environment(sanitizers, tmp_path_factory):
    """The environment for anything of ours: an empty home, no credentials, no proxy."""
    return {
        "PATH": os.environ["PATH"],
        "HOME": str(tmp_path_factory.mktemp("home")),
        "LC_ALL": "C.UTF-8",
        # The default must never be a hypervisor of the person who runs the tests.
        "LIBVIRT_DEFAULT_URI": "test:///default",
        **sanitizers.environment(),
    }


@pytest.fixture
def guestip(environment):
    """The command under test: $GUESTIP_BUILD/guestip, by default build/guestip."""
    command = Guestip(BUILD / "guestip", environment)
    yield command
    for process in command.processes[-5:]:
        print(process)  # pytest shows it if the test failed
    command.close()


def forbid_skip_in_ci(report):
    if report.skipped and os.environ.get("CI") == "true":
        reason = report.longrepr[2] if isinstance(report.longrepr, tuple) else report.longrepr
        report.outcome = "failed"
        report.longrepr = f"nothing may be skipped in CI. {reason}"


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    forbid_skip_in_ci((yield).get_result())


@pytest.hookimpl(hookwrapper=True)
def pytest_make_collect_report():
    forbid_skip_in_ci((yield).get_result())
