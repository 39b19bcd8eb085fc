"""The Proxmox simulator changes VMs with the real server's races, locks and rewritten values."""

import os
import subprocess

import pytest

from sim.proxmox import ssh

VM = "/nodes/pve1/qemu/100"
CLONE = "/nodes/pve1/qemu/9000/clone"


def disks(pve, storage="local-lvm", node="pve1"):
    return sorted(volid.partition(":")[2] for volid in pve.nodes[node].store(storage).disks)


def test_create_rewrites_values_and_destroy_leaves_nothing(pve, api):
    options = {"scsi0": "local-lvm:8,ssd=on", "ide2": "local:cloudinit", "net0": "e1000,tag=5"}
    options |= {"tags": "B,a b", "description": "x=1,\né \n", "cipassword": "p", "cores": 2}
    assert api.task("POST", "/nodes/pve1/qemu", vmid=100, **options) == "OK"
    expected = {
        "scsi0": "local-lvm:vm-100-disk-0,size=8G,ssd=1",
        "ide2": "local:100/vm-100-cloudinit.qcow2,media=cdrom",
        "net0": "e1000=BC:24:11:00:00:01,tag=5",
        "boot": "order=scsi0;ide2;net0",
        "tags": "a;b",
        "description": "x=1,\né",
        "cipassword": "**********",
        "cores": 2,
    }
    assert expected.items() <= api("GET", f"{VM}/config").data.items()
    assert api.task("DELETE", VM) == "OK"
    assert (pve.guests, disks(pve), disks(pve, "local")) == ({}, [], [])


def test_bad_parameters_are_named(pve, api):
    pve.add_vm(100)
    errors = api("PUT", f"{VM}/config", cores=0, onboot="true", nothing=1, net0="virtio,x=1").errors
    assert errors.keys() == {"cores", "onboot", "nothing", "net0"}
    assert errors["onboot"] == "type check ('boolean') failed - got 'true'"
    assert api("PUT", f"{VM}/config", args="-S").reason == "only root can set 'args' config"
    assert api("PUT", f"{VM}/config", sshkeys="no").reason == "SSH public key validation error"
    assert api("PUT", f"{VM}/config", cores=2, digest="0").reason.startswith("checksum mismatch")


def test_changes_to_a_running_vm_wait_for_a_restart(pve, api):
    vm = pve.add_vm(100, scsi1="local-lvm:vm-100-disk-0,size=1G")
    changes = {"cores": 4, "name": "new", "ipconfig0": "ip=10.7.0.2/24", "delete": "scsi1"}
    assert api("PUT", f"{VM}/config", **changes).data is None
    assert vm.pending == {"cores": "4"}
    assert vm.config["unused0"] == "local-lvm:vm-100-disk-0"
    assert api("GET", f"{VM}/config").data["cores"] == 4
    assert "cores" not in api("GET", f"{VM}/config", current=1).data
    assert api.task("POST", f"{VM}/status/reboot") == "OK"
    assert (vm.pending, vm.starts) == ({}, 2)
    assert vm.agent.interfaces[1]["ip-addresses"][0]["ip-address"] == "10.7.0.2"


def test_two_clones_can_both_be_accepted_for_one_id(pve, api):
    pve.add_template(9000, "base")
    hold = pve.faults.hold_task("qmclone", at_start=True)
    loser = api("POST", CLONE, newid=100, name="loser").data
    assert api.task("POST", CLONE, newid=100, name="winner") == "OK"
    hold.cancel()
    assert api.finish(loser) == "unable to create VM 100: config file already exists"
    assert pve.guests[100].name == "winner"


@pytest.mark.parametrize("ending", ["storage lock", "interrupted by signal"])
def test_a_failed_clone_cleans_up(pve, api, ending):
    pve.add_template(9000, "base")
    before = disks(pve)
    pve.delays.allocate, pve.limits.storage_lock = 60, 0
    holder = api("POST", CLONE, newid=100).data
    pve.wait_until(lambda: 100 in pve.guests)
    if ending == "storage lock":
        assert api.task("POST", CLONE, newid=101).endswith("pve-storage-local-lvm' - got timeout")
    api("DELETE", f"/nodes/pve1/tasks/{holder}")
    assert api.finish(holder) == "clone failed: interrupted by signal"
    assert (list(pve.guests), disks(pve)) == ([9000], before)


def test_disks_grow_move_and_follow_a_migration(pve, api):
    pve.add_template(9000, "base")
    assert "local storage" in api("POST", CLONE, newid=100, target="pve2").reason
    assert api.task("POST", CLONE, newid=100, full=1) == "OK"
    assert api.task("PUT", f"{VM}/resize", disk="scsi0", size="1G").startswith("shrinking")
    assert api.task("PUT", f"{VM}/resize", disk="scsi0", size="+1G") == "OK"
    assert api.task("POST", f"{VM}/move_disk", disk="scsi0", storage="local", delete=1) == "OK"
    assert api.task("POST", f"{VM}/migrate", target="pve2") == "OK"
    assert pve.guests[100].config["scsi0"] == "local:100/vm-100-disk-0.raw,size=5G"
    assert (disks(pve, "local"), disks(pve, "local", "pve2")) == ([], ["100/vm-100-disk-0.raw"])


def test_a_write_can_take_effect_although_its_reply_is_an_error(pve, api):
    vm = pve.add_vm(100)
    pve.faults.fail("PUT .*/config", 596, "Broken pipe", after=True)
    assert api("PUT", f"{VM}/config", name="new").status == 596
    assert vm.name == "new"


def test_download_and_import_over_ssh(pve, api):
    if reason := ssh.why_unavailable():
        pytest.skip(reason)
    vm = pve.add_vm(100)
    url = "https://images.example/a.img"
    pve.web[url] = b"QFI\xfb".ljust(24, b"\0") + (3 << 30).to_bytes(8, "big")
    download = ("POST", "/nodes/pve1/storage/local/download-url")
    assert api.task(*download, url=url, content="iso", filename="a.img") == "OK"
    assert api.task(*download, url=url, content="iso", filename="a.img").startswith("refusing")

    server = pve.serve_ssh()
    known_hosts = pve.folder / "known_hosts"
    known_hosts.write_text(server.known_hosts_line)
    script = (
        "echo text > /var/lib/vz/snippets/a && ! touch /a && ! touch /usr/a && "
        "sudo -n qm disk import 100 $(pvesm path local:iso/a.img) local-lvm"
    )
    options = ["-F", os.devnull, "-oBatchMode=yes", "-oIdentityAgent=none", "-i", server.key_file]
    options += [f"-oUserKnownHostsFile={known_hosts}", "-p", str(server.port)]
    subprocess.run(["ssh", *options, f"root@{server.address}", script], check=True)
    assert pve.file("local:snippets/a").read_text() == "text\n"
    assert pve.node.volume(vm.config["unused0"]).size == 3 << 30
