"""A newcomer's first commands, on a Debian that has nothing but git, make and sudo.

These tests show that scripts/packages.txt is complete. They use the last commit, not the working
tree. The variable FRESH_ARGS is added to each `make` there, for example to give it TESTS.
"""

import os
import re
import shutil

import pytest

from support.machines import fresh_machine

pytestmark = [pytest.mark.long, pytest.mark.plain]

ANNOUNCEMENT = "To be installed with apt-get"
ALLOWED_SKIPS = "needs root|only root can"
MAKE = f"cd guestip; make {os.environ.get('FRESH_ARGS', '')}"


@pytest.fixture
def newcomer(tmp_path):
    """Makes a machine of that release, on which that user has a clone."""

    def make(release, user):
        machine = fresh_machine(tmp_path / "root", release)
        machine.run("apt-get -qq update; apt-get -qq install --no-install-recommends git make")
        if user != "root":
            machine.run("apt-get -qq install sudo")
            machine.add_user(user)
            machine.run(f"echo '{user} ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/{user}")
        machine.clone(user)
        return machine

    yield make
    shutil.rmtree(tmp_path / "root", ignore_errors=True)  # gigabytes, which pytest would keep


@pytest.mark.parametrize("user", ["root", "user"])
def test_demo_and_test(newcomer, user):
    with newcomer("bookworm", user) as machine:
        demo = machine.run(f"{MAKE} demo", user)
        assert demo.startswith(ANNOUNCEMENT)
        assert "The guest itself answered" in demo

        tests = machine.run(f"{MAKE} test", user)
        assert tests.startswith(ANNOUNCEMENT)
        assert re.fullmatch(r"[1-9]\d* passed, 0 failed(, \d+ SKIPPED)?", tests.splitlines()[-1])
        for skip in re.findall(r"^SKIPPED .*", tests, re.MULTILINE):
            assert user != "root" and re.search(ALLOWED_SKIPS, skip)
        assert machine.run("cd guestip; git status --short; find . ! -user $USER", user) == ""


def test_packages_on_debian_13_with_no_warning(newcomer):
    with newcomer("trixie", "user") as machine:
        built = machine.run(f"{MAKE} deb MESON_FLAGS='-Dwerror=true -Dtests=true'", "user")
        assert built.startswith(ANNOUNCEMENT)
        machine.run("cd guestip; sudo apt-get -qq install ./build-deb/*.deb", "user")
        assert machine.run("guestip get -c test:///default test", "user")
