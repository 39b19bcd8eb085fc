"""For a guest behind the NAT of a remote libvirt host, the output names that host to jump by."""

import json

import pytest

# This stands in for ssh. It runs libvirt's remote command on this host.
SSH = """#!/bin/sh
while [ "$1" != -- ]; do shift; done
shift 2
exec sh -c "$*"
"""

NETWORK = """
<network>
  <name>hidden</name>
  <forward mode="nat"/>
  <ip address="192.168.77.1" prefix="24">
    <dhcp><range start="192.168.77.2" end="192.168.77.99"/></dhcp>
  </ip>
</network>
"""


@pytest.fixture
def hidden(lab):
    lab.virsh("net-create", "/dev/stdin", input=NETWORK)
    yield "network=hidden"
    lab.virsh("net-destroy", "hidden")


@pytest.mark.long
def test_ssh_and_ansible_jump_through_the_host(lab, hidden, guestip, tmp_path):
    ssh = tmp_path / "ssh"
    ssh.write_text(SSH)
    ssh.chmod(0o755)
    address = lab.guest("web", nics=[hidden]).ipv4()

    def output(form, uri):
        return guestip("wait", "--format", form, "-c", uri, "web").stdout

    remote = f"qemu+ssh://admin@host.invalid:2222/system?command={ssh}"
    direct = f"Host web\n    HostName {address}\n"
    assert output("ssh-config", lab.uri) == direct
    assert output("ssh-config", remote) == f"{direct}    ProxyJump admin@host.invalid:2222\n"
    assert json.loads(output("ansible", remote))["_meta"]["hostvars"]["web"] == {
        "ansible_host": address,
        "ansible_ssh_common_args": "-o ProxyJump=admin@host.invalid:2222",
    }
