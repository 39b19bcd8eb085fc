"""The wire source on a bridge that libvirt knows nothing about."""

import socket

from lab import WITHOUT_CAP_NET_RAW
from lab.tools import STATE, run, until

ROUTER_LOG = STATE / "br0.dnsmasq.log"
STATIC = "192.0.2.200"
UP_AND_STATIC = f"ip link set eth0 up; ip address add {STATIC}/24 dev eth0"
ANNOUNCE = f"arping -U -c 1 -w 1 -I eth0 {STATIC}"


def test_dhcp_needs_no_option_and_no_agent(web, guestip):
    waiting = guestip.start("wait", "-v", "--format", "json", "web")
    waiting.wait_for_stderr(": wire: ")
    web.run("start_dhcp eth0")

    result = waiting.finish().json()
    assert (result["address"], result["source"]) == (web.ipv4(), "wire")
    assert result["matches"][0]["prefix"] == 24


def test_release_withdraws_the_address(web, listen):
    listener = listen(web)
    web.run("start_dhcp eth0")
    listener.until_reported(web.ipv4())

    web.run("kill -USR2 $(pidof udhcpc)")
    assert listener.until(lambda result: result["status"] != "ready")["addresses"] == []


def test_decline_withdraws_the_address(web, listen, request):
    web.run("start_dhcp eth0")
    leased = web.ipv4()
    web.reset()

    # The server offers that address again, but now the host answers the guest's probe for it.
    run("ip", "address", "add", f"{leased}/32", "dev", "lo")
    request.addfinalizer(lambda: run("ip", "address", "delete", f"{leased}/32", "dev", "lo"))
    listener = listen(web)
    web.run("ip link set eth0 up; udhcpc -f -a -T 1 -A 60 -s /bin/true -i eth0 >/dev/null 2>&1 &")
    until(lambda: f"DHCPDECLINE(br0) {leased}" in ROUTER_LOG.read_text(), "the decline")

    web.run(f"{UP_AND_STATIC}; {ANNOUNCE}")
    assert f"'{leased}'" not in str(listener.until_reported(STATIC)["interfaces"])


def test_static_guest_is_found_by_its_first_arp_but_not_by_a_probe(web, listen):
    listener = listen(web)
    web.run("ip link set eth0 up; arping -D -c 1 -w 1 -I eth0 192.0.2.201")
    web.run(f"{UP_AND_STATIC}; ping -c 1 192.0.2.1")

    assert listener.until_ready()["address"] == STATIC
    assert not listener.ever_saw("192.0.2.201")


def test_static_guest_is_found_by_its_answer(web, listen):
    web.run(UP_AND_STATIC)
    listener = listen(web)
    run("ip", "neighbour", "flush", "dev", "br0")
    with socket.socket(type=socket.SOCK_DGRAM) as host:
        host.sendto(b"", (STATIC, 9))
    assert listener.until_ready()["address"] == STATIC


def test_address_that_the_guest_proxies_for_does_not_count(web, listen, guestip):
    behind = "192.0.2.210"
    listener = listen(web, "--ipv4", behind)
    web.run(f"{UP_AND_STATIC}; {ANNOUNCE}")
    web.run("load 8021q; ip link add link eth0 name v7 up type vlan id 7")
    web.run(f"ip route add {behind} dev v7; ip neighbour add proxy {behind} dev eth0")
    web.run("echo 1 >/proc/sys/net/ipv4/conf/eth0/forwarding")
    with socket.socket(type=socket.SOCK_DGRAM) as host:
        host.sendto(b"", (behind, 9))

    listener.until(lambda result: behind in str(result["interfaces"]))
    looked = guestip.run("get", "-t", "1m", "--ipv4", behind, "web")
    web.run("echo 0 >/proc/sys/net/ipv4/conf/eth0/forwarding")
    assert "as by a proxy" in looked.stderr
    assert not listener.ever_reported(behind)


def test_silent_guest_is_explained(web, guestip):
    web.run(UP_AND_STATIC)
    watching = guestip.start("watch", "--source", "wire", "web")
    watching.wait_for_stdout("no-address.*stays silent")


def test_one_look_says_what_a_wait_could_do(web, guestip):
    result = guestip.run("get", "--source", "wire", "web")
    assert result.returncode == 3
    assert "'guestip wait' listens" in result.stderr

    result = guestip.run("get", "--source", "wire", "web", prefix=WITHOUT_CAP_NET_RAW)
    assert result.returncode == 1
    assert "CAP_NET_RAW" in result.stderr


def test_slaac_address_counts_only_after_duplicate_detection(web, listen):
    listener = listen(web, "-6")
    web.run("ip link set eth0 up")

    tentative = listener.until(lambda result: "2001:db8:1:" in (result["message"] or ""))
    assert "tentative" in tentative["message"]
    assert listener.until_ready()["address"] == web.ipv6()


def test_duplicate_ipv6_address_never_counts(web, listen):
    routers, own = "2001:db8:1::1", "2001:db8:1::200"
    listener = listen(web, "--ipv6", f"{routers},{own}")
    web.run(f"ip link set eth0 up; ip address add {routers}/64 dev eth0")
    web.run("until ip address show eth0 | grep -q dadfailed; do sleep 0.1; done")
    web.run(f"ip address add {own}/64 dev eth0")

    assert listener.until_ready()["address"] == own
    assert listener.ever_saw(routers)
    assert not listener.ever_reported(routers)


def test_guest_on_a_vlan_is_asked_there(web, listen):
    """guestip's ARP requests come from 169.254.0.254, so the guest's table shows that one came."""
    listener = listen(web)
    web.run("load 8021q; ip link set eth0 up; ip link add link eth0 name v7 up type vlan id 7")
    web.run("ip address add 10.7.0.2/24 dev v7; arping -U -c 1 -w 1 -I v7 10.7.0.2")
    assert listener.until_ready()["address"] == "10.7.0.2"
    until(lambda: "169.254.0.254" in web.run("ip neighbour show dev v7"), "a question on the VLAN")


def test_lease_is_proven_on_a_network_where_the_host_has_no_address(web, listen, request):
    """With rp_filter, the guest ignores ARP requests from outside its own network."""
    listener = listen(web)
    web.run("ip link set eth0 up; sysctl -w net.ipv4.conf.eth0.rp_filter=1")
    request.addfinalizer(lambda: web.run("sysctl -w net.ipv4.conf.eth0.rp_filter=0"))
    granted = web.obtain_lease()

    run("ip", "route", "add", "unreachable", granted)
    request.addfinalizer(lambda: run("ip", "route", "delete", granted))
    web.run(f"ip address add {granted}/24 dev eth0")
    result = listener.until_ready()
    assert (result["address"], result["confirmed"]) == (granted, True)
    assert "192.0.2.0 " in web.run("ip neighbour show dev eth0")


def test_device_that_goes_down_and_up(web, listen):
    listener = listen(web)
    device = web.xml().find("devices/interface/target").attrib["dev"]
    run("ip", "link", "set", device, "down")
    run("ip", "link", "set", device, "up")

    web.run("start_dhcp eth0")
    assert listener.until_ready()["address"] == web.ipv4()


def test_without_the_capability(web, guestip):
    alone = guestip.run("wait", "--source", "wire", "web", prefix=WITHOUT_CAP_NET_RAW)
    assert alone.returncode == 1
    assert "no-source" in alone.stderr
    assert "CAP_NET_RAW" in alone.stderr

    web.run(f"{UP_AND_STATIC}; ping -c 1 192.0.2.1")
    others = guestip.run("wait", "--ipv4", STATIC, "web", prefix=WITHOUT_CAP_NET_RAW)
    assert others.stdout == f"{STATIC}\n"


def test_remote_host_has_no_wire(module_lab, web, guestip):
    result = guestip.run("wait", "-c", module_lab.remote_uri, "--source", "wire", "web")
    assert result.returncode == 1
    assert "only on the host that it runs on" in result.stderr


def test_another_vms_frames_give_no_address(lab, web, listen):
    web.run("ip link set eth0 up")
    listener = listen(web)
    other = lab.guest("other", nics=["bridge"], channel=None, agent="off")
    leased = other.ipv4()
    other.run(f"arping -U -c 1 -w 1 -I eth0 {leased}")

    # The other guest now plays a clone that was given the same MAC by mistake.
    other.run(f"stop_dhcp; ip link set eth0 address {web.macs[0]}")
    other.run(f"arping -U -c 1 -w 1 -I eth0 {leased}")

    web.run(f"{UP_AND_STATIC}; {ANNOUNCE}")
    assert listener.until_ready()["address"] == STATIC
    assert not listener.ever_saw(leased)
