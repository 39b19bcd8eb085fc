"""A Proxmox VM with no agent is found at the address that its cloud-init settings declare.

The cluster is simulated, and a real guest on this host's network plays the VM.
"""

import pytest

from sim.proxmox import Proxmox
from support.outcomes import assert_ready, assert_unready

STATIC = "192.0.2.200"


@pytest.fixture
def start(guestip):
    with Proxmox("9") as cluster:

        def start(mac, address, *args):
            nic, settings = f"virtio={mac},bridge=vmbr0", f"ip={address}/24"
            drive = "local-lvm:vm-100-cloudinit,media=cdrom"
            cluster.add_vm(100, "web", agent=None, net0=nic, ipconfig0=settings, ide2=drive)
            return guestip.start(
                *(*args, "--format=json", "--ca-file", cluster.ca_file),
                f"proxmox://127.0.0.1:{cluster.port}#web",
                env={"PROXMOX_VE_API_TOKEN": cluster.token},
            )

        yield start


def test_declared_address_counts_once_the_guest_answers_for_it(web, start):
    waiting = start(web.macs[0], STATIC, "wait", "-v")
    waiting.wait_for_stderr("no-address")
    web.run(f"ip link set eth0 up; ip address add {STATIC}/24 dev eth0")
    assert assert_ready(waiting.finish(), STATIC, source="neighbour")["confirmed"]


def test_another_machine_at_that_address_does_not_count(web, start):
    web.run(f"ip link set eth0 up; ip address add {STATIC}/24 dev eth0")
    result = start("BC:24:11:2E:06:6F", STATIC, "get", "-t", "1m").finish()
    assert "does not answer for it" in assert_unready(result, "not-ready", "no-address")["message"]


def test_address_on_a_far_network_is_no_source(web, start):
    assert_unready(start(web.macs[0], "10.1.0.100", "wait").finish(), "failed", "no-source")
