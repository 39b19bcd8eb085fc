"""--port, --ssh, --settle, --routable and --cloud-init, on real guests under libvirt."""

import pytest

STATIC = "192.0.2.210"
BECOME_STATIC = f"stop_dhcp; ip -4 address flush dev eth0; ip address add {STATIC}/24 dev eth0"


@pytest.fixture(scope="module")
def booted(module_lab):
    second_nic = "macvtap" if module_lab.has_macvtap else "network"
    return module_lab.guest("ready", nics=["bridge", second_nic], agent="off", dhcp="off")


@pytest.fixture
def guest(booted):
    """With an agent, and an address by DHCP on the bridge."""
    booted.reset()
    booted.wait_for_agent("disconnected")
    booted.run("stop nc; start_agent; start_dhcp eth0")
    booted.wait_for_agent()
    booted.ipv4()
    return booted


def test_dhcp_then_static_then_port_22(guestip, guest):
    leased = guest.ipv4()
    by_port, by_ssh, by_settling = (
        guestip.start("wait", "-v", *options, "ready")
        for options in (["--port", "22"], ["--ssh"], ["--settle", "8s"])
    )
    by_port.wait_for_stderr("port-closed")
    by_ssh.wait_for_stderr("port-closed")
    by_settling.wait_for_stderr(leased)

    guest.run(BECOME_STATIC)
    by_port.wait_for_stderr(STATIC)
    guest.run("start_ssh")
    for waiting in (by_port, by_ssh, by_settling):
        assert waiting.finish().stdout == f"{STATIC}\n"


def test_closed_port_and_a_server_that_is_not_ssh(guestip, guest):
    result = guestip.run("get", "--port", "2222", "ready")
    assert result.returncode == 3
    assert f"Port 2222 of {guest.ipv4()}: Connection refused" in result.stderr

    guest.run("after 0 nc -ll -p 2222 -e echo HTTP/1.1")
    assert guestip.run("wait", "--port", "2222", "ready").returncode == 0
    result = guestip.run("get", "--ssh", "--port", "2222", "ready")
    assert result.returncode == 3
    assert 'no SSH server; it says "HTTP/1.1' in result.stderr


def test_macvtap_has_no_route_from_the_host(guestip, guest, module_lab):
    if not module_lab.has_macvtap:
        pytest.skip("macvtap needs root")
    guest.run("start_dhcp eth1; start_ssh")
    guest.ipv4("eth1")
    result = guestip.run("get", "--nic", "1", "--port", "22", "ready")
    assert "(port-closed)" in result.stderr
    assert "no route to a guest on its own macvtap" in result.stderr


def test_routable(guestip, guest):
    # The guest's DHCP client adds the default route after the address.
    guest.run("until ip route | grep -q default; do sleep 0.1; done")
    guest.run("ip route flush 0/0; ip link set eth1 up; ip address add 198.51.100.210/24 dev eth1")
    assert "no default gateway" in guestip.run("get", "--routable", "ready").stderr

    waiting = guestip.start("wait", "--routable", "ready")
    guest.run("ip route add default via 198.51.100.1")
    assert waiting.finish().stdout == "198.51.100.210\n"


def test_cloud_inits_files_are_read_through_libvirt(guestip, guest):
    assert "not installed" in guestip.run("wait", "--cloud-init", "ready").stderr

    guest.run("mkdir /run/cloud-init; touch /run/cloud-init/enabled")
    waiting = guestip.start("wait", "--cloud-init", "ready")
    waiting.wait_for_stderr("cloud-init-running")
    guest.run("""echo '{"v1": {"errors": []}}' >/run/cloud-init/result.json""")
    assert waiting.finish().stdout == f"{guest.ipv4()}\n"
