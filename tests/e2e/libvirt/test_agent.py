"""Addresses from a real guest's agent, on networks where libvirt has no lease."""

import pytest

from lab.tools import run
from support.outcomes import assert_ready, assert_unready

STATIC = "192.0.2.200"
# A "second best" misses the default rule, but is probably what the user wants. A wait reports it
# after 30 s, or when its time is up. This time-out lets it see a guest that is already answering.
A_FEW_LOOKS = "5s"


@pytest.fixture(scope="module")
def booted(module_lab):
    return module_lab.guest("web", nics=["bridge", "bridge"], agent="off", dhcp="off")


@pytest.fixture
def web(booted):
    """The guest, with no agent, both NICs down, and no entry in the host's neighbour table."""
    booted.reset()
    booted.wait_for_agent("disconnected")
    run("ip", "neighbour", "flush", "dev", "br0")
    return booted


def start_agent(guest, *commands):
    guest.run("; ".join([*commands, "start_agent"]))
    guest.wait_for_agent()


def set_static(address=STATIC, interface="eth0"):
    return f"ip link set {interface} up; ip address add {address}/24 dev {interface}"


@pytest.mark.both_builds
def test_bridge(web, guestip, get):
    waiting = guestip.start("wait", "web")
    start_agent(web, "start_dhcp eth0")
    result = waiting.finish()
    assert (result.returncode, result.stdout) == (0, f"{web.ipv4()}\n")

    vm = assert_ready(get("web"), web.ipv4(), source="agent")
    assert vm["warnings"] == []
    assert vm["matches"] == [
        {"nic": 0, "interface": "eth0", "mac": web.macs[0], "address": web.ipv4(), "prefix": 24}
    ]


@pytest.mark.long
def test_macvtap_in_bridge_and_vepa_modes(lab, wait):
    if not lab.has_macvtap:
        pytest.skip("macvtap needs root")
    guest = lab.guest("direct", nics=["macvtap", "vepa"])
    bridge, vepa = wait("--nic", "0", "direct"), wait("--nic", "1", "direct")
    assert_ready(bridge.finish(), guest.ipv4("eth0"), source="agent")
    assert_ready(vepa.finish(), guest.ipv4("eth1"), source="agent")


def test_agent_that_starts_late(web, wait):
    waiting = wait("web")
    waiting.wait_for_stderr("agent-silent")
    start_agent(web, set_static())
    assert_ready(waiting.finish(), STATIC, source="agent")


def test_dhcp_long_after_link_local(web, wait):
    start_agent(web, "ip link set eth0 up")
    web.ipv6(prefix="fe80")
    waiting = wait("web")
    waiting.wait_for_stderr("rules-unmet")
    web.run("start_dhcp eth0")
    assert assert_ready(waiting.finish(), web.ipv4())["warnings"] == []


def test_docker0_is_passed_over(web, wait):
    start_agent(web, "ip link add docker0 type bridge", set_static("172.17.0.1", "docker0"))
    waiting = wait("web")
    waiting.wait_for_stderr("no-address")
    web.run(set_static())
    assert_ready(waiting.finish(), STATIC)
    assert_ready(wait("--nic", "docker0", "web").finish(), "172.17.0.1")


def test_alias(web, wait):
    start_agent(web, set_static())
    waiting = wait("--nic", "eth0:1", "web")
    waiting.wait_for_stderr("no-address|rules-unmet|no-such-nic")
    web.run("ip address add 192.0.2.201/24 dev eth0 label eth0:1")
    assert_ready(waiting.finish(), "192.0.2.201", source="agent")


def test_all_nics_are_reported_by_index(web, wait):
    start_agent(web, set_static("192.0.2.201", "eth1"))
    waiting = wait("--nic", "all", "web")
    waiting.wait_for_stderr("no-address|rules-unmet")
    web.run(set_static("192.0.2.202", "eth0"))
    assert_ready(waiting.finish(), "192.0.2.202", "192.0.2.201")
    assert_ready(wait("--nic", web.macs[1].upper(), "web").finish(), "192.0.2.201")


def test_dual_stack_is_reported_in_the_order_asked(web, wait):
    waiting = wait("-4", "-6", "web")
    start_agent(web, "start_dhcp eth0")
    assert_ready(waiting.finish(), web.ipv4(), web.ipv6())
    assert_ready(wait("-6", "-4", "web").finish(), web.ipv6(), web.ipv4())


def test_ipv6_only_is_second_best(web, wait):
    start_agent(web, "ip link set eth0 up")
    address = web.ipv6()
    default, strict = wait("-t", A_FEW_LOOKS, "web"), wait("-t", A_FEW_LOOKS, "-4", "web")
    [warning] = assert_ready(default.finish(), address)["warnings"]
    assert "-6" in warning
    assert address in assert_unready(strict.finish(), "timeout", "rules-unmet")["message"]


def test_guest_bridge_with_its_own_mac_is_second_best(web, wait):
    make_bridge = "ip link add br0 address 02:00:00:00:aa:01 type bridge"
    start_agent(web, make_bridge, "ip link set eth0 master br0 up", set_static(interface="br0"))
    default, strict = wait("-t", A_FEW_LOOKS, "web"), wait("-t", A_FEW_LOOKS, "-4", "web")
    [warning] = assert_ready(default.finish(), STATIC)["warnings"]
    assert "--nic br0" in warning
    message = assert_unready(strict.finish(), "timeout", "rules-unmet", "no-address")["message"]
    assert STATIC in message
    assert "--nic br0" in message


def test_nic_whose_link_is_set_down_is_left_out(web, wait, request):
    start_agent(web, set_static(), set_static("192.0.2.201", "eth1"))
    web.virsh("domif-setlink", web.macs[0], "down")
    request.addfinalizer(lambda: web.virsh("domif-setlink", web.macs[0], "up"))
    assert_ready(wait("--nic", "all", "web").finish(), "192.0.2.201")


def test_nic_index_that_the_vm_lacks(web, wait):
    assert_unready(wait("--nic", "2", "web").finish(), "failed", "no-such-nic")


def test_settle_reports_the_address_that_stays(web, wait):
    start_agent(web, set_static("192.0.2.201"))
    waiting = wait("--settle", "8s", "web")
    waiting.wait_for_stderr("unsettled")
    web.run(f"ip -4 address flush dev eth0; {set_static()}")
    assert_ready(waiting.finish(), STATIC)


def test_disabled_agent_command(web, wait):
    web.run(f"{set_static()}; start_agent guest-network-get-interfaces")
    vm = assert_unready(wait("--source", "agent", "web").finish(), "failed", "no-source")
    assert "guest-network-get-interfaces" in vm["message"]


def test_frozen_agent_is_waited_for(web, wait):
    web.run(f"{set_static()}; freeze_agent")
    web.wait_for_agent()
    waiting = wait("--source", "agent", "web")
    waiting.wait_for_stderr("agent-silent")
    web.run("stop_agent")
    # QEMU merges a port's events within a second. Were libvirt to miss this one, it would wait for
    # ever on a call that the dying agent had read.
    web.wait_for_agent("disconnected")
    start_agent(web)
    assert_ready(waiting.finish(), STATIC)


def test_neighbour_table_finds_a_guest_that_talks_to_the_host(web, wait):
    waiting = wait("web")
    waiting.wait_for_stderr("agent-silent")
    web.run(f"{set_static()}; ping -c 1 192.0.2.1")
    assert_ready(waiting.finish(), STATIC, source="neighbour")
