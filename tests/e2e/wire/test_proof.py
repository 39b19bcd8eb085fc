"""Without an agent, guestip reports an address only once the guest has answered for it.

guestip can ask in three ways, and most tests run with each:

    frames     With CAP_NET_RAW, it sends ARP requests to the guest itself.
    datagrams  Without that, it sends datagrams, and reads the replies and the neighbour table.
    ssh        For a remote libvirt host, it logs in there and asks from a shell.
"""

import os
import socket
from pathlib import Path

import pytest

from lab import WITHOUT_CAP_NET_RAW
from lab.tools import run, until, virsh
from support.offload import set_checksum_offload
from support.outcomes import assert_ready, assert_unready

MAC = "52:54:00:2e:06:31"
STATIC = "192.168.122.231"
BEHIND = "192.168.122.240"  # an address that the guest routes to, but does not hold
FIREWALL = "ip rule add ipproto 1 blackhole"  # the guest then sends no ICMP
WAYS = ["frames", "datagrams", "ssh"]
NO_ADDRESS = ("no-address", "rules-unmet")


class Way:
    """Runs guestip so that it has only one of the three ways to ask."""

    def __init__(self, guestip, prefix=(), uri="qemu:///system"):
        self.guestip, self.prefix, self.uri = guestip, list(prefix), uri

    def start(self, *args):
        return self.guestip.start(*args, "--format", "json", f"{self.uri}#web", prefix=self.prefix)

    def wait(self, *args):
        return self.start("wait", "-v", *args)

    def get(self, *args):
        return self.start("get", "--timeout", "1m", *args).finish()


def make_way(name, lab, guestip):
    if name == "ssh":
        return Way(guestip, lab.ssh_host().prefix, lab.ssh_host().uri)
    return Way(guestip, WITHOUT_CAP_NET_RAW if name == "datagrams" else ())


@pytest.fixture(params=WAYS)
def way(request, module_lab, guestip):
    return make_way(request.param, module_lab, guestip)


@pytest.fixture(scope="module")
def shared_guest(module_lab):
    return module_lab.guest("web", nics=[f"network,{MAC}"], channel=None, agent="off", dhcp="off")


@pytest.fixture(autouse=True)
def reset_guest_and_host(web):
    """Undoes the last test's settings. With IPv6 off, the guest sends nothing unless asked."""
    web.run("ip rule flush; ip rule add lookup main priority 32766")
    web.run("sysctl -w net.ipv6.conf.eth0.disable_ipv6=1 net.ipv4.conf.eth0.forwarding=0")
    web.run("ip link set eth0 up")
    run("ip", "neighbour", "flush", "dev", "virbr0")


@pytest.fixture
def reserved():
    entry = f"<host mac='{MAC}' ip='{STATIC}'/>"
    virsh("net-update", "default", "add", "ip-dhcp-host", entry, "--live")
    yield STATIC
    virsh("net-update", "default", "delete", "ip-dhcp-host", entry, "--live")


def take_lease(guest):
    guest.run("start_dhcp eth0")
    address = guest.ipv4()
    guest.run("stop_dhcp")
    until(lambda: address in guest.virsh("domifaddr"), "libvirt to list the lease")
    return address


def send_from_host(address):
    with socket.socket(type=socket.SOCK_DGRAM) as host:
        host.sendto(b"", (address, 9))


def make_host_trust(address):
    """Leaves the address REACHABLE in the host's neighbour table, so the kernel sends no ARP."""
    run("ip", "neighbour", "flush", "dev", "virbr0")
    send_from_host(address)
    until(lambda: "REACHABLE" in run("ip", "neighbour", "show", address), "the guest's answer")


def assert_no_address_yet(way, waiting):
    """A wait accepts a second best when its time is up, so one is left to run out. The reason is
    taken from `waiting`, since on a busy machine the short wait may not even have connected."""
    waiting.wait_for_stderr("not-ready: (no-address|rules-unmet)")
    result = way.start("wait", "-t", "2").finish()
    assert (result.returncode, result.json()["addresses"]) == (124, [])


def test_lease_counts_only_once_the_guest_has_taken_it(web, way):
    waiting = way.wait()
    granted = web.obtain_lease()
    until(lambda: granted in web.virsh("domifaddr"), "libvirt to list the lease")

    assert_no_address_yet(way, waiting)
    assert waiting.running
    web.run(f"ip address add {granted}/24 dev eth0")
    vm = assert_ready(waiting.finish(), granted)
    assert (vm["confirmed"], vm["warnings"]) == (True, [])


def test_lease_that_the_guest_has_left_gives_way_to_its_static_address(web, way):
    leased = take_lease(web)
    make_host_trust(leased)
    web.run(f"ip address flush dev eth0; ip address add {STATIC}/24 dev eth0")
    web.run("ping -c 1 192.168.122.1")

    assert assert_ready(way.get(), STATIC)["confirmed"]
    assert_ready(way.wait().finish(), STATIC)


def test_one_look_drops_a_dead_lease_and_says_why(web, way):
    leased = take_lease(web)
    web.run("ip address flush dev eth0")
    run("ip", "neighbour", "flush", "dev", "virbr0")

    message = assert_unready(way.get(), "not-ready", *NO_ADDRESS)["message"]
    assert f"{leased}  the guest does not answer for it" in message


def test_one_look_finds_a_silent_guest_at_its_declared_address(web, way, reserved):
    web.run(f"ip address add {reserved}/24 dev eth0")
    assert assert_ready(way.get(), reserved)["confirmed"]


def test_answer_to_arp_is_proof_behind_a_firewall(web, way):
    leased = take_lease(web)
    web.run(FIREWALL)
    run("ip", "neighbour", "flush", "dev", "virbr0")
    assert assert_ready(way.wait().finish(), leased)["confirmed"]


@pytest.mark.parametrize("way", ["datagrams", "ssh"], indirect=True)
def test_entry_that_the_kernel_trusts_counts_unconfirmed_behind_a_firewall(web, way):
    leased = take_lease(web)
    web.run(FIREWALL)
    make_host_trust(leased)
    assert not assert_ready(way.wait().finish(), leased)["confirmed"]


@pytest.mark.parametrize("way", ["datagrams"], indirect=True)
def test_entry_that_the_kernel_trusts_does_not_count_for_firmware(web, way, request):
    """After a reset, firmware receives frames, ignores the old address and declines offloads."""
    leased = take_lease(web)
    set_checksum_offload(web, False)
    request.addfinalizer(lambda: set_checksum_offload(web, True))
    make_host_trust(leased)
    web.run("ip address flush dev eth0")

    assert_unready(way.get(), "not-ready", *NO_ADDRESS)


def test_root_on_a_remote_host_tells_a_firewall_from_an_address_that_is_gone(
    module_lab, web, guestip, tmp_path
):
    # The lab's sshd has no privileges, so this stands in for a login as root.
    ssh = tmp_path / "ssh"
    ssh.write_text('#!/bin/sh\nfor command; do :; done\nexec sh -c "$command"\n')
    ssh.chmod(0o755)
    way = Way(guestip, uri=f"qemu+ssh://root@127.0.0.1/system?command={ssh}")
    leased = take_lease(web)
    web.run(FIREWALL)

    make_host_trust(leased)
    assert assert_ready(way.get(), leased)["confirmed"]

    make_host_trust(leased)
    web.run("ip address flush dev eth0")
    assert_unready(way.get(), "not-ready", *NO_ADDRESS)


def test_another_machine_at_the_leased_address_proves_nothing(web, way):
    leased = take_lease(web)
    web.run("ip address flush dev eth0; load macvlan")
    web.run("ip link add link eth0 name other up type macvlan mode bridge")
    web.run(f"sysctl -w net.ipv4.conf.all.arp_ignore=1; ip address add {leased}/24 dev other")
    make_host_trust(leased)

    assert_unready(way.get(), "not-ready", *NO_ADDRESS)


@pytest.mark.parametrize("is_declared", [False, True], ids=["overheard", "declared"])
def test_address_that_the_guest_only_proxies_is_never_reported(web, way, request, is_declared):
    proxied = request.getfixturevalue("reserved") if is_declared else BEHIND
    web.run("ip address add 192.168.122.230/24 dev eth0")
    web.run(f"load dummy; ip link add inner up type dummy; ip route add {proxied} dev inner")
    web.run("sysctl -w net.ipv4.conf.eth0.forwarding=1")
    web.run(f"ip neighbour add proxy {proxied} dev eth0")
    make_host_trust(proxied)

    watching = way.guestip.start("watch", "--ipv4", proxied, f"{way.uri}#web", prefix=way.prefix)
    watching.wait_for_stdout("as by a proxy")
    assert '"status":"ready"' not in watching.stdout.replace(" ", "")


@pytest.mark.parametrize("way", ["ssh"], indirect=True)
def test_host_without_ping_proves_a_lease_but_nothing_that_it_overheard(web, way, request):
    if os.environ["LAB_ROOT"] != "yes":
        pytest.skip("needs root, since a user's lab has no other group to give ping to")
    allowed_to_ping = Path("/proc/sys/net/ipv4/ping_group_range")
    allowed_to_ping.write_text("1 0")
    request.addfinalizer(lambda: allowed_to_ping.write_text("0 0"))
    leased = take_lease(web)
    web.run(f"ip address add {STATIC}/24 dev eth0")
    make_host_trust(STATIC)

    assert assert_ready(way.get(), leased)["confirmed"]
    assert_unready(way.get("--ipv4", STATIC), "not-ready", *NO_ADDRESS)


def test_watch_drops_an_address_that_the_guest_gives_up_silently(web, way):
    leased = take_lease(web)
    watching = way.guestip.start("watch", f"{way.uri}#web", prefix=way.prefix)
    watching.wait_for_stdout(f'"address": ?"{leased}"')

    web.run("ip address flush dev eth0")
    watching.wait_for_stdout("does not answer for it")


@pytest.mark.parametrize("source", ["wire,lease,neighbour", "lease"])
def test_firmware_lease_is_passed_over_until_the_system_asks_for_it(web, guestip, source):
    waiting = guestip.start("wait", "-v", "--format", "json", "--source", source, "web")
    waiting.wait_for_stderr("no-address")
    web.run("start_dhcp eth0 -V PXEClient:Arch:00000")
    address = web.ipv4()
    web.run("ping -c 2 192.168.122.1")
    assert waiting.running

    web.run("stop_dhcp; start_dhcp eth0")
    assert_ready(waiting.finish(), address)


def test_unknown_age_makes_a_second_best_where_nothing_can_ask(module_lab, web, get_remotely):
    leased = take_lease(web)
    vm = assert_ready(get_remotely(), leased)
    assert (vm["confirmed"], vm["warnings"]) == (False, [])

    # guestip dates the boot by the balloon's one report of statistics. Regular reports hide that.
    web.virsh("dommemstat", "--period", "5", "--live")
    vm = assert_ready(get_remotely(), leased)
    web.virsh("dommemstat", "--period", "0", "--live")
    assert not vm["confirmed"]
    assert "from this boot" in vm["warnings"][0]


@pytest.fixture
def get_remotely(module_lab, guestip):
    return Way(guestip, uri=module_lab.remote_uri).get


def test_ssh_uses_the_port_and_key_of_the_uri_and_logs_in_once_more(module_lab, web, guestip):
    leased = take_lease(web)
    host = module_lab.ssh_host()
    logins = host.logins()

    result = Way(guestip, host.prefix, host.uri_with_key_file).get()
    assert assert_ready(result, leased)["confirmed"]
    assert host.logins() - logins == 2


def test_host_that_gives_no_shell_falls_back_to_the_age_of_the_lease(
    module_lab, web, guestip, tmp_path
):
    leased = take_lease(web)
    host = module_lab.ssh_host()
    ssh = tmp_path / "ssh"
    ssh.write_text('#!/bin/sh\ncase "$*" in *bash*) echo Restricted.; exit 1;; esac\nexec ssh "$@"')
    ssh.chmod(0o755)
    way = Way(guestip, host.prefix, f"{host.uri}?command={ssh}")

    assert not assert_ready(way.get(), leased)["confirmed"]
    assert "Restricted." in assert_unready(way.get("-6"), "not-ready", *NO_ADDRESS)["message"]


def test_dropped_login_is_tried_again(module_lab, web, guestip, tmp_path):
    leased = take_lease(web)
    host = module_lab.ssh_host()
    drop_once = f"mkdir {tmp_path}/dropped && echo Connection closed by the host && exit 255"
    ssh = tmp_path / "ssh"
    ssh.write_text(f'#!/bin/sh\ncase "$*" in *bash*) {drop_once};; esac\nexec ssh "$@"')
    ssh.chmod(0o755)

    result = Way(guestip, host.prefix, f"{host.uri}?command={ssh}").wait().finish()
    assert assert_ready(result, leased)["confirmed"]


def test_lease_of_the_last_boot_is_not_reported_after_a_reset(module_lab, web, guestip):
    ways = [make_way(name, module_lab, guestip) for name in WAYS]
    leased = take_lease(web)
    make_host_trust(leased)
    web.console.forget()
    web.virsh("reset")

    waits = [way.wait() for way in ways]
    web.run("ip link set eth0 up")
    datagrams = WAYS.index("datagrams")
    assert_no_address_yet(ways[datagrams], waits[datagrams])
    assert all(waiting.running for waiting in waits)
    web.run("start_dhcp eth0")
    for waiting in waits:
        assert_ready(waiting.finish(), web.ipv4())
