"""The fixtures and rules that hold for every end-to-end test."""

import os
import signal

import pytest

from lab import Lab, inside_lab
from lab.tools import LabError
from support.command import Guestip
from support.paths import BUILD
from support.sanitizers import Sanitizers

LAB_FIXTURES = {"lab", "module_lab"}
SLOWEST = ("tests/e2e/terraform/libvirt/", "tests/e2e/wire/test_proof.py")


def pytest_configure():
    # A shell starts a background job with SIGINT ignored, and our children would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)


def open_lab():
    if not inside_lab():
        pytest.skip("needs the lab: run it with tests/lab/pytest")
    return Lab()


@pytest.fixture
def lab():
    """A private libvirt host. The guests that it makes end with the test."""
    with open_lab() as host:
        yield host


@pytest.fixture(scope="module")
def module_lab():
    """The same host, for guests that the tests of one file share."""
    with open_lab() as host:
        yield host


@pytest.fixture(scope="session")
def debian_image():
    """The path of the Debian guest's disk. A test that boots that guest asks for this."""
    try:
        return Lab.debian_image()
    except LabError as error:
        pytest.skip(str(error))


@pytest.fixture
def sanitizers(tmp_path_factory):
    """Fails the test if a process that was given its environment() made a report."""
    collector = Sanitizers(tmp_path_factory.mktemp("sanitizers"))
    yield collector
    if reports := collector.reports():
        pytest.fail("\n".join(reports), pytrace=False)


@pytest.fixture
def environment(request, sanitizers, tmp_path_factory):
    """The environment for anything of ours: an empty home, no credentials, no proxy."""
    uses_lab = inside_lab() and LAB_FIXTURES & set(request.fixturenames)
    return {
        "PATH": os.environ["PATH"],
        "HOME": str(tmp_path_factory.mktemp("home")),
        "LC_ALL": "C.UTF-8",
        # The default must never be a hypervisor of the person who runs the tests.
        "LIBVIRT_DEFAULT_URI": Lab.uri if uses_lab else "test:///default",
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


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if LAB_FIXTURES & set(item.fixturenames):
            item.add_marker("lab")
    # These files take longest, and one that started last would keep a single worker busy.
    items.sort(key=lambda item: not item.nodeid.startswith(SLOWEST))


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
