"""A Debian guest keeps its address, SSH host keys and data while applies change its hardware."""

import pytest

from lab.tools import run
from support.libvirt_project import hcl

VM = "libvirt_domain.vm"
UEFI = """
    machine  = "q35"
    firmware = "/usr/share/OVMF/OVMF_CODE_4M.fd"
    nvram { template = "/usr/share/OVMF/OVMF_VARS_4M.fd" }"""
MORE = """
    disk { volume_id = libvirt_volume.data.id }
    network_interface { bridge = "br0" }"""


def configuration(image, public_key, memory, body):
    user_data = f"#cloud-config\nssh_authorized_keys: [{hcl(public_key)}]\n"
    return f"""
        resource "libvirt_volume" "data" {{
          name = "data"
          size = 16777216
        }}
        resource "libvirt_cloudinit_disk" "seed" {{
          name      = "seed.iso"
          meta_data = "instance-id: vm"
          user_data = {hcl(user_data)}
        }}
        resource "libvirt_domain" "vm" {{
          name      = "vm"
          memory    = {memory}
          cloudinit = libvirt_cloudinit_disk.seed.id
          disk {{ file = "{image}" }}
          network_interface {{
            network_name   = "default"
            wait_for_lease = true
          }}
          ready {{
            ssh        = true
            cloud_init = true
          }}
          timeouts {{
            create   = "15m"
            shutdown = "5m"
          }}
          {body}
        }}"""


@pytest.mark.long
@pytest.mark.parametrize("firmware", ["", UEFI], ids=["bios", "uefi"])
def test_the_guest_stays_the_same_machine(project, lab, debian_image, tmp_path, firmware):
    key, image = tmp_path / "key", tmp_path / "root.qcow2"
    run("qemu-img", "create", "-f", "qcow2", "-F", "qcow2", "-b", debian_image, image)
    run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key)
    public_key = key.with_suffix(".pub").read_text().strip()

    def deploy(memory, body=""):
        applying = project.start_deploy(configuration(image, public_key, memory, firmware + body))
        assert applying.finish(timeout=1200).returncode == 0, applying
        assert project.changes() == {}
        return project.attributes(VM)["address"]

    def log_in(command, checking="yes"):
        options = [f"UserKnownHostsFile={tmp_path}/known", f"StrictHostKeyChecking={checking}"]
        ssh = ["ssh", "-F", "none", "-i", key, "-oBatchMode=yes", *(f"-o{o}" for o in options)]
        return run(*ssh, f"root@{address}", command)

    address = deploy(512)
    boot = log_in("cat /proc/sys/kernel/random/boot_id", checking="accept-new")
    assert log_in("ls /sys/firmware").count("efi") == bool(firmware)

    assert deploy(512, MORE) == address
    log_in("until [ -b /dev/vdb -a -e /sys/class/net/eth1 ]; do sleep 0.2; done")
    # A q35 machine has a free port for only one of the two devices.
    assert (log_in("cat /proc/sys/kernel/random/boot_id") != boot) == bool(firmware)
    log_in("echo data >/dev/vdb; echo not-synced >/root/note")

    assert deploy(768, MORE) == address
    assert int(log_in("grep MemTotal /proc/meminfo").split()[1]) > 600_000
    assert log_in("head -c 5 /dev/vdb; cat /root/note; ls /sys/class/net").split() == [
        "data",
        "not-synced",
        "eth0",
        "eth1",
        "lo",
    ]
