"""Leases on a libvirt network that has a reserved address and a lease time of its own.

The guest's NIC names the network's bridge rather than the network, so guestip has to find it.
"""

import pytest

from lab.tools import until

MAC = "52:54:00:2e:06:6f"
RESERVED = "192.168.77.200"
NETWORK = f"""
<network xmlns:dnsmasq='http://libvirt.org/schemas/network/dnsmasq/1.0'>
  <name>short</name>
  <forward mode='open'/>
  <bridge name='virbr7' stp='off'/>
  <ip address='192.168.77.1' prefix='24'>
    <dhcp>
      <range start='192.168.77.2' end='192.168.77.99'><lease expiry='20'/></range>
      <host mac='{MAC}' ip='{RESERVED}'/>
    </dhcp>
  </ip>
  <dnsmasq:options><dnsmasq:option value='no-resolv'/></dnsmasq:options>
</network>"""
NIC = f"""
<interface type='bridge'>
  <source bridge='virbr7'/><mac address='{MAC}'/>
  <model type='virtio'/><driver name='qemu'/><rom enabled='no'/>
</interface>"""


@pytest.fixture(scope="module")
def web(module_lab):
    module_lab.virsh("net-create", "/dev/stdin", input=NETWORK)
    guest = module_lab.guest("web", nics=[], devices=NIC, agent="off")
    assert guest.ipv4() == RESERVED
    # dnsmasq answers the guest first, and tells libvirt of the lease afterwards.
    until(lambda: RESERVED in module_lab.virsh("net-dhcp-leases", "short"), "the lease's record")
    yield guest
    module_lab.remove(guest)
    module_lab.virsh("net-destroy", "short")


def by_lease(guestip, *options):
    return guestip.run("get", "-t", "1m", "--format", "json", "--source", "lease", *options).json()


def test_lease_is_dated_by_the_networks_lease_time(module_lab, web, guestip):
    result = by_lease(guestip, "-c", module_lab.remote_uri, "web")
    assert (result["address"], result["warnings"]) == (RESERVED, [])


def test_reservation_is_the_declared_address(web, guestip):
    web.run("ip address flush dev eth0; ip address add 192.168.77.201/24 dev eth0")
    web.run(f"ip address add {RESERVED}/24 dev eth0; start_agent")
    assert guestip.run("wait", "--source", "agent", "web").stdout == f"{RESERVED}\n"


def test_pause_does_not_hide_a_restore(module_lab, web, guestip):
    for command in ("managedsave", "start", "suspend", "resume"):
        web.virsh(command)

    assert by_lease(guestip, "-c", module_lab.remote_uri, "web")["address"] == RESERVED
    assert guestip.run("wait", "--source", "lease", "web").stdout == f"{RESERVED}\n"
