"""Tests of the lab itself: its guests, its ssh client and its isolation work as others assume."""

import json
import socket

import pytest

from lab import WITHOUT_CAP_NET_RAW
from lab.tools import LabError, run

NAT_NETWORK = """
<network>
  <name>nat</name>
  <forward mode='nat'/>
  <bridge stp='off'/>
  <ip address='10.17.3.1' prefix='24'><dhcp><range start='10.17.3.9' end='10.17.3.9'/></dhcp></ip>
</network>"""

DISK_DOMAIN = """
<domain type='qemu'>
  <name>from-disk</name>
  <memory unit='MiB'>256</memory>
  <os><type>hvm</type></os>
  <features><acpi/></features>
  <devices>
    <disk type='file'><driver type='qcow2'/><source file='{disk}'/><target dev='vda'/></disk>
    <disk type='file' device='cdrom'><source file='{iso}'/><target dev='hdd' bus='ide'/></disk>
    <interface type='network'><source network='nat'/><model type='virtio'/></interface>
    <channel type='unix'><target type='virtio' name='org.qemu.guest_agent.0'/></channel>
  </devices>
</domain>"""


@pytest.mark.long
def test_any_domain_can_boot_the_disk_image_and_read_a_cloud_init_disk(lab, tmp_path, request):
    (tmp_path / "meta-data").write_text("instance-id: one\n")
    (tmp_path / "user-data").write_text("#cloud-config\nhostname: seeded\n")
    iso = tmp_path / "seed.iso"
    run("bsdtar", "-cf", iso, "--format=iso9660", "-C", tmp_path, "meta-data", "user-data")
    lab.virsh("net-create", "/dev/stdin", input=NAT_NETWORK)
    request.addfinalizer(lambda: lab.virsh("net-destroy", "nat"))
    lab.virsh("create", "/dev/stdin", input=DISK_DOMAIN.format(disk=lab.disk_image(), iso=iso))
    request.addfinalizer(lambda: lab.virsh("destroy", "from-disk"))

    assert lab.agent_run("from-disk", "hostname") == "seeded"
    lab.agent_run("from-disk", "until ip -4 address | grep 10.17.3.9; do sleep 1; done")


@pytest.mark.long
def test_a_plain_guest_answers_on_its_socket(lab):
    guest = lab.plain_guest("plain")
    assert guest.ipv4() == "10.0.2.15"
    with socket.socket(socket.AF_UNIX) as agent:
        agent.settimeout(60)
        agent.connect(str(guest.socket))
        agent.sendall(b'{"execute": "guest-get-host-name"}')
        assert json.loads(agent.makefile().readline()) == {"return": {"host-name": "plain"}}


@pytest.mark.long
def test_a_guest_runs_commands_and_is_reset_and_rebooted(lab):
    guest = lab.guest("shell", nics=["network", "bridge"])
    assert guest.ipv4("eth1").startswith("192.0.2.")
    assert guest.run("echo one; echo two") == "one\ntwo"
    with pytest.raises(LabError, match="status 3"):
        guest.run("exit 3")

    guest.wait_for_agent()
    guest.run("load dummy bonding; ip link add docker0 type bridge")
    guest.reset()
    guest.wait_for_agent("disconnected")
    assert guest.run("ip -o address show scope global; ip -o link show type bridge") == ""

    guest.reboot()
    assert guest.ipv4().startswith("192.168.122.")


def test_the_ssh_client_reaches_libvirt_but_no_guest(lab):
    host = lab.ssh_host()
    logins = host.logins()
    for uri in (host.uri, host.uri_with_key_file):
        assert "default" in run(*host.prefix, "virsh", "--connect", uri, "net-list")
    assert host.logins() == logins + 2

    with pytest.raises(LabError, match="Network is unreachable"):
        run(*host.prefix, "ip", "route", "get", "192.168.122.2")
    with pytest.raises(LabError, match="No such file"):
        run(*host.prefix, "virsh", "--connect", lab.uri, "net-list")


def test_packet_sockets_are_refused_without_cap_net_raw_and_after_a_login(lab):
    host = lab.ssh_host()
    script = "import socket; socket.socket(socket.AF_PACKET, socket.SOCK_RAW)"
    run("python3", input=script)
    for prefix in (WITHOUT_CAP_NET_RAW, (*host.prefix, "ssh", host.destination)):
        with pytest.raises(LabError, match="Operation not permitted"):
            run(*prefix, "python3", input=script)
