"""--tag, the inventory's groups and the ending ".vm", on a simulated Proxmox cluster."""

import pytest

from sim.agent import Agent
from sim.network import interface, linux
from sim.proxmox import Proxmox


@pytest.fixture
def cluster(guestip, host_key):
    vms = [(100, "web", "prod;web-tier"), (101, "db", "Prod"), (102, "db.vm", None)]
    with Proxmox(time_scale=0.01) as pve:
        for vmid, name, tags in vms:
            mac = f"52:54:00:00:00:{vmid:02x}"
            agent = Agent(
                interfaces=linux(interface("eth0", mac, f"10.0.0.{vmid}/24")),
                files={"/etc/ssh/ssh_host_ed25519_key.pub": host_key},
            )
            vm = pve.add_vm(vmid, name, guest=agent, tags=tags, net0=f"virtio={mac},bridge=vmbr0")
            vm.pool = "shop" if name == "web" else None
        guestip.environment |= {
            "GUESTIP_URI": f"proxmox://127.0.0.1:{pve.port}",
            "PROXMOX_VE_API_TOKEN": pve.token,
            "SSL_CERT_FILE": str(pve.ca_file),
        }
        yield lambda *arguments: guestip(*arguments, "--source=agent")


def test_every_tag_must_match(cluster):
    def names(*arguments):
        return sorted(vm["vm"] for vm in cluster(*arguments, "--format=json").json_lines())

    assert names("list", "--tag=prod") == ["db", "web"]
    assert names("wait", "--tag=prod", "--tag=web-tier") == ["web"]
    assert names("list", "--tag=web") == []
    assert "No VM with those tags" in cluster("get", "--tag=web-tier", "db").stderr


def test_other_hypervisors_refuse_tags(guestip):
    result = guestip("list", "--tag=prod")
    assert result.returncode == 1
    assert "unsupported" in result.stderr


def test_the_inventory_has_a_group_for_each_tag_pool_and_node(cluster):
    inventory = cluster("list", "--format=ansible").json()
    del inventory["_meta"]
    assert {name: group["hosts"] for name, group in inventory.items()} == {
        "guestip": ["db", "db.vm", "web"],
        "node_pve1": ["db", "db.vm", "web"],
        "pool_shop": ["web"],
        "tag_Prod": ["db"],
        "tag_prod": ["web"],
        "tag_web_tier": ["web"],
    }


@pytest.mark.parametrize(
    ("target", "names"),
    [
        ("web.vm", "web.vm,10.0.0.100"),
        ("100.vm", "100.vm,10.0.0.100"),
        ("w*.vm", "web.vm,10.0.0.100"),
        ("db.vm", "db.vm,10.0.0.102"),
    ],
)
def test_the_ending_is_dropped_only_to_find_a_vm(cluster, host_key, target, names):
    assert cluster("wait", "--format=known-hosts", target).stdout == f"{names} {host_key}\n"


def test_a_missing_vm_is_named_as_typed(cluster):
    assert "absent.vm: no such VM" in cluster("get", "absent.vm").stderr


def test_ssh_completes_a_name_after_a_user(guestip):
    assert guestip("__complete", "ssh", "root@te").stdout == "root@test\trunning\n"


def test_ssh_and_connect_take_one_vm(cluster):
    result = cluster("connect", "--ipv4=203.0.113.99", "*")
    assert result.returncode == 1
    assert "matches several VMs" in result.stderr
