"""libvirt's built-in test driver: the whole path through libvirt, with no lab."""

import pytest

from support.outcomes import assert_ready, assert_unready

pytestmark = pytest.mark.both_builds

# The driver makes this address up from its network's DHCP range.
ADDRESS = "192.168.122.3"


def test_wait(guestip):
    result = guestip.run("wait", "-c", "test:///default", "test")
    assert (result.returncode, result.stdout) == (0, f"{ADDRESS}\n")


def test_uri_defaults_to_libvirts_own(get):
    assert_ready(get("test"), ADDRESS)


def test_uri_in_the_target_outranks_the_option(get):
    assert_ready(get("-c", "test:///missing.xml", "test:///default#test"), ADDRESS)


def test_list(guestip):
    result = guestip.run("list", "-t", "1m", "-c", "test:///default")
    assert result.returncode == 0
    assert result.stdout.splitlines()[-1].split()[:3] == ["test", "running", ADDRESS]


def test_pattern_that_matches_nothing(wait):
    assert_unready(wait("nothing-*").finish(), "failed", "no-such-vm")


def test_socket_that_is_not_there(wait, tmp_path):
    waiting = wait("-c", f"qemu+unix:///system?socket={tmp_path}/none", "web")
    vm = assert_unready(waiting.finish(), "failed", "unreachable")
    assert f"{tmp_path}/none" in vm["message"]
