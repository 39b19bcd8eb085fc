"""How libvirt_domain waits for the addresses of real guests, and refreshes them.

Four configurations in configs/ are of kinds for which users of dmacvicar/libvirt reported a wait
that failed or never ended.
"""

import contextlib
import ipaddress
import json
import subprocess

import pytest

from lab.tools import LabError, until
from support.libvirt_project import EXAMPLE, IMAGES, domain
from support.ssh_keys import make_key

VM = "libvirt_domain.vm"


def inside(address, network):
    return ipaddress.ip_address(address) in ipaddress.ip_network(network)


def address_in_guest(lab, name):
    return lab.agent_run(name, "ip -4 -o address show eth0").split()[3].partition("/")[0]


def agent_answers(lab, name):
    try:
        lab.virsh("qemu-agent-command", "--timeout", "1", name, '{"execute": "guest-ping"}')
    except LabError:
        return False
    return True


def hang_agent(lab, name):
    """Stops the guest's agent. lab.agent_run() would need that agent to report the exit status."""
    arguments = {"path": "/bin/sh", "arg": ["-c", ". /etc/functions; hang_agent"]}
    request = json.dumps({"execute": "guest-exec", "arguments": arguments})
    with contextlib.suppress(LabError):  # The agent may be stopped before it has replied.
        lab.virsh("qemu-agent-command", name, request)
    until(lambda: not agent_answers(lab, name), "the agent to fall silent")


@pytest.fixture
def vms_pool(lab):
    lab.virsh("pool-create-as", "vms", "dir", "--target", "/var/lib/libvirt/vms", "--build")
    yield
    lab.virsh("pool-destroy", "vms")


def test_bridge_with_no_agent_at_all(vms_pool, project, lab):
    project.set("image", lab.disk_image(agent="off"))
    project.deploy(project.config("bridge-never-ends"))

    nic = project.outputs()["ip"]
    with open("/run/lab/br0.leases") as leases:
        assert f"{nic['mac'].lower()} {nic['addresses'][0]} " in leases.read()
    assert project.changes() == {}


@pytest.mark.long
def test_vepa_and_the_cloud_init_disk(project, lab):
    if not lab.has_macvtap:
        pytest.skip("macvtap needs root")
    project.set("image", lab.disk_image())
    project.deploy(project.config("vepa"))
    assert project.outputs()["ip"] == address_in_guest(lab, "runner")
    assert lab.agent_run("runner", "hostname") == "from-the-disk"

    # The new disk has the path of the old one, and the guest is not restarted.
    project.set("user_data", "second")
    project.apply()
    reread = "umount /cdrom; until mount -t iso9660 -o ro /dev/sr0 /cdrom; do sleep 0.1; done"
    lab.agent_run("runner", reread)
    assert lab.agent_run("runner", "cat /cdrom/user-data; hostname") == "secondfrom-the-disk"
    assert project.changes() == {}


def test_agent_answers_before_there_is_an_address(project, lab, host):
    project.set("image", lab.disk_image(dhcp="off"))
    applying = project.start_deploy(project.config("ends-without-address"))
    until(lambda: "rocky-0" in lab.virsh("list", "--name"), "the domain")
    lab.agent_run("rocky-0", "until ip -6 address show eth0 | grep -q fe80; do sleep 0.1; done")
    assert applying.running

    lab.agent_run("rocky-0", "start_dhcp eth0")
    result = applying.finish()
    assert result.returncode == 0, result
    assert project.outputs()["rocky_hosts"] == [address_in_guest(lab, "rocky-0")]
    emulated = host.domain("rocky-0").get("type") == "qemu"
    assert ("runs emulated" in result.stdout) == emulated
    assert project.changes() == {}


@pytest.mark.long
def test_agent_is_not_connected(project, lab, host):
    project.set("image", lab.disk_image(agent="off"))
    project.deploy(project.config("agent-not-connected"))

    address = project.outputs()["ip"]
    assert f" {address}/24" in lab.virsh("net-dhcp-leases", "default")
    assert [entry[1:] for entry in host.reservations("default")] == [("example", address)]
    assert project.changes() == {}


@pytest.mark.long
def test_refresh_with_a_silent_agent(project, lab):
    """The lease of an address that the guest has left must not replace the one that it has."""
    project.set("image", lab.disk_image())
    project.deploy(project.config("agent-not-connected"))
    (name,) = lab.virsh("list", "--name").split()
    lab.agent_run(name, "stop_dhcp; ip -4 address flush eth0; ip address add 10.9.0.3/16 dev eth0")
    project.apply()
    assert project.outputs()["ip"] == "10.9.0.3"

    hang_agent(lab, name)
    assert project.changes() == {}


@pytest.mark.long
def test_refresh_of_a_nic_that_waits_for_nothing(project, lab):
    def refreshed():
        project.run("refresh")
        return project.attributes(VM)["network_interface"][0]["addresses"]

    volume = f"""
        resource "libvirt_volume" "root" {{
          name   = "root"
          source = "{lab.disk_image()}"
        }}"""
    body = """
        disk { volume_id = libvirt_volume.root.id }
        network_interface { network_name = "default" }"""
    project.deploy(volume + domain(body, running=True, memory=256))
    lab.agent_run("vm", "until ip -4 address show eth0 | grep -q inet; do sleep 0.1; done")
    lab.agent_run("vm", "stop_dhcp; ip -4 address flush eth0; ip address add 10.9.0.3/16 dev eth0")
    assert refreshed() == ["10.9.0.3"]

    hang_agent(lab, "vm")
    assert refreshed() == ["10.9.0.3"]


def test_example(project, lab):
    project.set("image", lab.disk_image())
    project.deploy((EXAMPLE / "main.tf").read_text())
    assert project.outputs()["address"] == address_in_guest(lab, "web")
    assert lab.agent_run("web", "hostname") == "web"
    assert project.changes() == {}


def test_ready(project, lab, host, tmp_path):
    """An address is reserved only once `ready` holds, and a provisioner can follow at once."""
    volume = f"""
        resource "libvirt_volume" "root" {{
          name   = "root"
          source = "{lab.disk_image()}"
        }}"""
    body = """
        disk { volume_id = libvirt_volume.root.id }
        network_interface { network_name = "default" }
        ready {
          read_host_keys = true
          ssh = true
        }
        provisioner "local-exec" {
          interpreter = ["bash", "-c"]
          command     = "head -n 1 </dev/tcp/${self.address}/22 >greeting"
        }"""
    applying = project.start_deploy(volume + domain(body, running=True, memory=256))
    until(lambda: "vm" in lab.virsh("list", "--name"), "the domain")
    lab.agent_run("vm", "until ip -4 address show eth0 | grep -q inet; do sleep 0.1; done")
    assert applying.running
    assert host.reservations("default") == []

    key = make_key(tmp_path / "key")
    lab.agent_run("vm", f"mkdir -p /etc/ssh; echo {key} >/etc/ssh/ssh_host_ed25519_key.pub")
    moved = "ip -4 address flush eth0; ip address add 192.168.122.223/24 dev eth0"
    lab.agent_run("vm", f"stop_dhcp; {moved}; start_ssh")
    assert applying.finish().returncode == 0, applying
    assert (project.folder / "greeting").read_text().startswith("SSH-")
    assert project.attributes(VM)["host_keys"] == [key]
    assert [entry[2] for entry in host.reservations("default")] == ["192.168.122.223"]
    assert project.changes() == {}

    closed = body.replace("ssh = true", "port = 81") + '\ntimeouts { create = "4s" }'
    project.errors(volume + domain(closed, running=True, memory=256)).expect(VM, "port", "81")


def two_nics(image, rules, running=True, timeout="3m"):
    return f"""
        resource "libvirt_volume" "root" {{
          name   = "root"
          source = "{image}"
        }}""" + domain(
        f"""
        disk {{ volume_id = libvirt_volume.root.id }}
        network_interface {{
          network_name   = "default"
          addresses      = ["192.168.122.222"]
          wait_for_lease = true
        }}
        network_interface {{
          bridge = "br0"
          {rules}
        }}
        timeouts {{ create = "{timeout}" }}""",
        running=running,
        memory=256,
    )


def test_rules_refresh_and_updates(project, lab):
    image = lab.disk_image()
    both = 'wait_for_ipv6 = [["!link"]]\nwait_for_ipv4 = [["!link"]]'
    project.deploy(two_nics(image, both))
    vm = project.attributes(VM)
    reserved, bridged = (nic["addresses"] for nic in vm["network_interface"])
    assert reserved == [vm["address"]] == [address_in_guest(lab, "vm")] == ["192.168.122.222"]
    assert inside(bridged[0], "192.0.2.0/24") and inside(bridged[1], "2001:db8:1::/64")
    assert vm["waited_for_ipv6"] == [[], [bridged[1]]]
    assert project.changes() == {}

    # New rules are waited for, and are asked for again after they have timed out.
    other = 'wait_for_ipv4 = [["10.9.0.0/16"]]'
    assert bridged[0] in project.errors(two_nics(image, other, timeout="4s"))[VM].text
    lab.agent_run("vm", "ip address add 10.9.0.1/16 dev eth1")
    project.deploy(two_nics(image, other))
    assert project.attributes(VM)["waited_for_ipv4"] == [["192.168.122.222"], ["10.9.0.1"]]

    lab.agent_run("vm", "stop_dhcp; ip -4 address flush eth1; ip address add 10.9.0.2/16 dev eth1")
    project.apply()
    vm = project.attributes(VM)
    assert vm["network_interface"][1]["addresses"][0] == vm["addresses"][1] == "10.9.0.2"

    project.deploy(two_nics(image, other, running=False))
    assert lab.virsh("domstate", "--reason", "vm") == "shut off (shutdown)"
    assert project.changes() == {}
    assert project.attributes(VM)["addresses"] == vm["addresses"]
    subprocess.run(["qemu-img", "check", "-q", IMAGES / "root"], check=True)

    # The old NIC's lease would otherwise keep the reserved address from the new one.
    project.configure(two_nics(image, "", running=False)).apply(f"-replace={VM}")
    assert project.attributes(VM)["address"] == "192.168.122.222"
    assert lab.virsh("domstate", "vm") == "shut off"
