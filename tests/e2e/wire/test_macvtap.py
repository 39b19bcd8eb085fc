"""The wire source on macvtap, whose device has the guest's own MAC."""

import pytest

from lab.tools import run, until

MAC = "52:54:00:2e:06:6f"
LINK_LOCAL = "fe80::5054:ff:fe2e:66f"
STATIC = "198.51.100.200"
NICS = pytest.mark.parametrize("nic", [0, 1], ids=["bridge", "vepa"])


@pytest.fixture(scope="module")
def shared_guest(module_lab):
    if not module_lab.has_macvtap:
        pytest.skip("only root can make macvtap devices")
    nics = [f"macvtap,{MAC}", "vepa"]
    return module_lab.guest("web", nics=nics, channel=None, agent="off", dhcp="off")


@NICS
def test_dhcp(web, listen, nic):
    listener = listen(web, "--nic", nic)
    web.run(f"start_dhcp eth{nic}")
    result = listener.until_ready()
    assert result["address"] == web.ipv4(f"eth{nic}")
    assert result["confirmed"] == (nic == 0), "only in bridge mode can the host ask its guest"


@NICS
def test_static(web, listen, nic):
    listener = listen(web)
    web.run(f"ip link set eth{nic} up; ip address add {STATIC}/24 dev eth{nic}")
    web.run("ping -c 1 198.51.100.1")

    (match,) = listener.until_ready()["matches"]
    assert (match["nic"], match["address"]) == (nic, STATIC)


@NICS
def test_slaac(web, listen, nic):
    listener = listen(web, "--nic", nic, "-6")
    web.run(f"ip link set eth{nic} up")
    assert listener.until_ready()["address"] == web.ipv6(f"eth{nic}")


def test_hosts_own_frames_do_not_count(web, listen):
    listener = listen(web, "--nic", "0", "--ip", "")
    device = web.xml().find("devices/interface/target").attrib["dev"]

    # The host now sends from the guest's MAC, as it does when the device is new: it checks the
    # link-local address for duplicates, and then asks for routers.
    run("ip", "link", "set", device, "down")
    run("ip", "link", "set", device, "up")
    settled = ["ip", "-6", "address", "show", "dev", device, "-tentative"]
    until(lambda: LINK_LOCAL in run(*settled), "the host's check for duplicates")

    web.run("echo 1 >/proc/sys/net/ipv6/conf/eth0/disable_ipv6; start_dhcp eth0")
    listener.until_reported(web.ipv4())
    assert not listener.ever_saw(LINK_LOCAL)

    # The guest's own check of that same address does count.
    listener = listen(web, "--nic", "0", "--ipv6", "link")
    web.run("echo 0 >/proc/sys/net/ipv6/conf/eth0/disable_ipv6")
    assert listener.until_ready()["address"] == LINK_LOCAL
