"""A simulated Proxmox cluster beside a Terraform project, and short configurations for it."""

import json

import pytest

from sim.network import interface
from sim.proxmox import Boot, Proxmox
from sim.proxmox.ssh import why_unavailable
from support.paths import ROOT
from support.upstream import BPG_VERSION, add_to_mirror, upstream_provider

BPG = "proxmox_virtual_environment_vm"
TELMATE = "proxmox_vm_qemu"
PUBLIC_KEY = (
    "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8g me@example"
)
IMAGE = b"QFI\xfb".ljust(24, b"\0") + (3 << 30).to_bytes(8, "big")
"""Just enough of a qcow2 header to give the disk a size of 3 GiB."""
IMAGE_URL = "https://images.example/cloud.img"
EXAMPLES = ROOT / "examples/proxmox"

DOCKER = interface("docker0", "02:42:ac:11:00:01", "172.17.0.1/16")
LATE = Boot(ipv4_after=None, ipv6_after=None, extra_interfaces=(DOCKER,))
"""A guest whose agent answers, but which has only Docker's address until vm.bring_up()."""
SILENT = Boot(agent_after=None)
"""A guest whose agent does not run until vm.start_agent()."""


def seen_twice_more(vm):
    """Waits for two more requests to the agent, so the provider has judged the present reply."""
    vm.agent.wait_asked(vm.agent.asked["guest-network-get-interfaces"] + 2)


def bpg(name, body="", source=9000, node="pve1"):
    """Returns a VM resource of bpg/proxmox. It is a clone, unless `source` is None."""
    clone = f"clone {{ vm_id = {source} }}" if source else ""
    return f"""
        resource "{BPG}" "{name}" {{
          name      = "{name}"
          node_name = "{node}"
          {clone}
          {body}
        }}
    """


def telmate(name, body="", drives=None, nic="", source="base", node="pve1"):
    """Returns a VM resource of Telmate/proxmox: by default a clone with one NIC and one disk."""
    clone = f'clone = "{source}"' if source else ""
    return f"""
        resource "{TELMATE}" "{name}" {{
          name        = "{name}"
          target_node = "{node}"
          {clone}
          {body}
          {telmate_disk() if drives is None else drives}
          network {{
            id     = 0
            model  = "virtio"
            bridge = "vmbr0"
            {nic}
          }}
        }}
    """


def block(kind, **arguments):
    """Returns an HCL block whose arguments are written as JSON."""
    lines = "".join(f"{name} = {json.dumps(value)}\n" for name, value in arguments.items())
    return f"{kind} {{\n{lines}}}\n"


def telmate_disk(slot="scsi0", size="4G", storage="local-lvm", **more):
    return block("disk", slot=slot, size=size, storage=storage, **more)


CLOUD_INIT_DRIVE = block("disk", slot="ide2", type="cloudinit", storage="local-lvm")


def properties(text):
    """Parses a Proxmox option such as "local:disk,size=4G". A bare value gets the empty key."""
    return dict(part.split("=", 1) if "=" in part else ("", part) for part in text.split(","))


class Site:
    """A cluster of two nodes and two templates, and a project that is logged in to it."""

    def __init__(self, project, version="9"):
        self.project = project
        self.pve = pve = Proxmox(version, nodes=2, time_scale=0.01)
        pve.add_template(9000, "base")
        pve.add_template(9001, "shared", storage="shared")
        pve.add_pool("prod")
        pve.web[IMAGE_URL] = IMAGE
        project.environment |= {"TF_VAR_public_key": PUBLIC_KEY, "TF_VAR_image_url": IMAGE_URL}
        self.log_in(
            PROXMOX_VE_ENDPOINT=pve.url,
            PROXMOX_VE_API_TOKEN=pve.token,
            PROXMOX_VE_INSECURE="true",
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.project.processes:
            process.kill()
        self.pve.close()

    def offer_bpg(self):
        """Lets `init` install the real bpg/proxmox."""
        add_to_mirror(self.project.mirror, "bpg/proxmox", BPG_VERSION, upstream_provider("bpg"))
        self.project.environment["TMPDIR"] = str(self.project.mirror)  # where bpg locks new ids

    def require_bpg(self):
        """Adds bpg/proxmox to required_providers, so that guestip stands in front of it."""
        self.offer_bpg()
        entry = {"terraform": {"required_providers": {"bpg": {"source": "bpg/proxmox"}}}}
        self.project.write(json.dumps(entry), "bpg_override.tf.json")

    def log_in(self, **variables):
        """Replaces the variables that say where the cluster is and who we are."""
        kept = self.project.environment.items()
        self.project.environment = {
            name: value for name, value in kept if not name.startswith(("PROXMOX_VE_", "PM_"))
        } | variables

    def log_in_as_root(self, family):
        pve = self.pve
        if family == "bpg":
            self.log_in(
                PROXMOX_VE_ENDPOINT=pve.url,
                PROXMOX_VE_USERNAME=pve.username,
                PROXMOX_VE_PASSWORD=pve.password,
                PROXMOX_VE_INSECURE="true",
            )
        else:
            self.log_in(
                PM_API_URL=f"{pve.url}/api2/json",
                PM_USER=pve.username,
                PM_PASS=pve.password,
                PM_TLS_INSECURE="true",
            )

    def serve_ssh(self, **login):
        """Starts pve1's sshd, and points the provider at it: by default as root, by password."""
        if reason := why_unavailable():
            pytest.skip(reason)
        server = self.pve.serve_ssh("pve1")
        self.use_ssh(server, **login or {"username": "root", "password": self.pve.password})
        return server

    def use_ssh(self, server, **login):
        node = {"name": "pve1", "address": server.address, "port": server.port}
        provider = {"provider": {"proxmox": {"ssh": login | {"node": node}}}}
        self.project.write(json.dumps(provider), "ssh_override.tf.json")

    def restore(self, vms, state):
        """Makes the cluster what it was when that state was written."""
        for vmid, saved in vms.items():
            config = dict.fromkeys(("agent", "memory", "net0")) | saved["config"]
            vm = self.pve.add_vm(int(vmid), node=saved["node"], running=saved["running"], **config)
            vm.pool, vm.ha = saved["pool"], saved["ha"]
        for resource in state["resources"]:
            if ":" in (volume := resource["instances"][0]["attributes"]["id"]):
                self.pve.file(volume).write_bytes(IMAGE)

    def vms(self):
        """Returns the ids of all guests except the two templates."""
        return sorted(set(self.pve.guests) - {9000, 9001})
