"""A lease outlives the boot that asked for it, and must not be taken for an address."""

import pytest

from support.outcomes import assert_ready, assert_unready


def assert_passed_over(waiting, address, why="does not answer for it"):
    vm = assert_unready(waiting.finish(), "timeout", "agent-silent", "no-address")
    assert address in vm["message"]
    assert why in vm["message"]


@pytest.mark.long
def test_lease_from_an_earlier_boot(lab, wait):
    guest = lab.guest("rebooted", agent="off", dhcp="off")
    guest.run("start_dhcp eth0")
    stale = guest.ipv4()
    assert_ready(wait("rebooted").finish(), stale)

    guest.reboot()
    guest.wait_until_up()
    local, remote = (wait("-c", uri, "-t", "5s", "rebooted") for uri in (lab.uri, lab.remote_uri))
    assert_passed_over(local, stale)
    assert_passed_over(remote, stale, "earlier boot")

    waiting = wait("rebooted")
    waiting.wait_for_stderr("agent-silent|no-address")
    guest.run("start_dhcp eth0")
    assert_ready(waiting.finish(), guest.ipv4())


def test_lease_of_an_earlier_vm_with_that_mac(lab, wait):
    nics = ["network,52:54:00:5a:1e:01"]
    earlier = lab.guest("earlier", nics=nics, agent="off")
    stale = earlier.ipv4()
    assert_ready(wait("--source", "lease", "earlier").finish(), stale)
    lab.remove(earlier)

    # This wait sees the whole boot of the new VM, while the short one below starts after it.
    from_the_start = wait("--await-start", "later")
    from_the_start.wait_for_stderr("no-such-vm")
    later = lab.guest("later", nics=nics, agent="off", dhcp="off")
    later.wait_until_up()
    assert_passed_over(wait("-t", "5s", "later"), stale)
    assert from_the_start.running

    later.run("start_dhcp eth0")
    assert_ready(from_the_start.finish(), later.ipv4())
