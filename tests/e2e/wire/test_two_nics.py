"""With two NICs on one network, Linux answers for both their addresses through the first."""

import pytest

from lab import WITHOUT_CAP_NET_RAW
from lab.tools import run
from support.outcomes import assert_ready


@pytest.fixture(scope="module")
def guest(module_lab):
    guest = module_lab.guest("web", nics=["network"] * 2, channel=None, agent="off", dhcp="off")
    for nic in ("eth0", "eth1"):
        guest.run(f"start_dhcp {nic}")
        guest.ipv4(nic)
    guest.run("sysctl -w net.ipv4.conf.all.rp_filter=1")
    return guest


@pytest.mark.parametrize("prefix", [(), WITHOUT_CAP_NET_RAW], ids=["frames", "datagrams"])
def test_each_nic_has_its_own_lease(guest, guestip, prefix):
    run("ip", "neighbour", "flush", "dev", "virbr0")
    result = guestip.run("wait", "--format=json", "--nic=all", "web", prefix=prefix)
    assert_ready(result, guest.ipv4("eth0"), guest.ipv4("eth1"))
