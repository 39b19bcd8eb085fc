"""Addresses from libvirt's DHCP leases, for guests whose agent is of no help."""

import pytest

from lab.tools import until
from support.outcomes import assert_ready, assert_unready


@pytest.fixture(scope="module")
def leased(module_lab):
    """A guest with no agent, which took its lease before guestip was started."""
    guest = module_lab.guest("leased", agent="off")
    address = guest.ipv4()
    # dnsmasq answers the guest first, and tells libvirt of the lease afterwards.
    until(lambda: address in guest.virsh("domifaddr"), "libvirt to list the lease")
    return guest


@pytest.mark.parametrize("channel", ["unix", "pty", None])
def test_lease_during_the_wait(lab, wait, get, channel):
    guest = lab.guest("new", channel=channel, agent=0 if channel == "pty" else "off")
    assert_ready(wait("new").finish(), guest.ipv4())
    assert_ready(wait("--source", "lease", "new").finish(), guest.ipv4(), source="lease")
    assert assert_ready(get("new"), guest.ipv4(), source="lease")["warnings"] == []
    if channel != "unix":
        vm = assert_unready(wait("--source", "agent", "new").finish(), "failed", "no-source")
        assert "channel" in vm["message"]


@pytest.mark.both_builds
def test_lease_from_before_the_wait(leased, get):
    assert assert_ready(get("leased"), leased.ipv4(), source="lease")["warnings"] == []


def test_vm_by_id_and_uuid(leased, get):
    for target in (leased.virsh("domid"), leased.uuid, "qemu:///system#leased"):
        assert assert_ready(get(target), leased.ipv4())["vm"] == "leased"


def test_remote_connection(lab, leased, get):
    assert_ready(get("-c", lab.remote_uri, "leased"), leased.ipv4(), source="lease")


def test_read_only_connection_uses_the_lease(lab, leased, get):
    assert_ready(get("-c", lab.read_only_uri, "leased"), leased.ipv4(), source="lease")


def test_saved_and_restored_vm_keeps_its_lease(leased, get):
    leased.virsh("managedsave")
    assert_unready(get("leased"), "failed", "not-running")
    leased.virsh("start")
    assert_ready(get("leased"), leased.ipv4(), source="lease")
