"""Compares our libvirt provider with "the peer", the real dmacvicar/libvirt 0.8.3.

GUESTIP_PEER_LIBVIRT is the path of the peer's program. With GUESTIP_WRITE_PEER_STATES=1, the states
that it writes replace those in peer-states/.
"""

import difflib
import json
import os
import re
import shutil

import pytest

from support.libvirt_project import EXAMPLE, PEER_STATES, domain

pytestmark = pytest.mark.long

OUR_ADDITIONS = {
    "libvirt_domain": [
        "address",
        "addresses",
        "change_pending",
        "confirmed",
        "host_keys",
        "interfaces",
        "ipv4_address",
        "ipv6_address",
        "ready",
        "timeouts.shutdown",
    ]
    + [f"waited_for_{family}" for family in ("ip", "ipv4", "ipv6")],
    "libvirt_domain.network_interface": ["addresses_configured", "reserved_addresses"]
    + [f"wait_for_{family}" for family in ("ip", "ipv4", "ipv6")],
    "libvirt_domain.ready": [
        "cloud_init",
        "ignored_ips",
        "port",
        "read_host_keys",
        "routable",
        "settle",
        "ssh",
    ],
    "libvirt_network": ["active"],
    "libvirt_pool": ["active"],
    "libvirt_volume": ["configured_size", "imported"],
}


@pytest.fixture
def peer(make_project):
    path = os.environ.get("GUESTIP_PEER_LIBVIRT")
    if not (path and shutil.which("mkisofs") and shutil.which("xsltproc")):
        pytest.skip("needs GUESTIP_PEER_LIBVIRT, mkisofs and xsltproc")
    project = make_project()
    project.environment["GUESTIP_TERRAFORM_PROVIDER"] = path
    project.environment["TERRAFORM_LIBVIRT_TEST_DOMAIN_TYPE"] = "qemu"
    return project


def flatten(block, path):
    for name, attribute in block.get("attributes", {}).items():
        flags = [flag for flag in ("required", "optional", "deprecated") if attribute.get(flag)]
        # All that is in a result of a data source is computed here.
        if attribute.get("computed") and ".capability" not in path:
            flags.append("computed")
        yield f"{path}.{name}", (attribute["type"], flags)
    for name, nested in block.get("block_types", {}).items():
        yield f"{path}.{name}", (nested["nesting_mode"], nested.get("max_items"))
        yield from flatten(nested["block"], f"{path}.{name}")


def schema_of(project):
    schemas = json.loads(project.write(domain("")).run("providers", "schema", "-json").stdout)
    [schema] = schemas["provider_schemas"].values()
    parts = {"provider": schema["provider"]}
    parts |= schema["resource_schemas"] | schema["data_source_schemas"]
    flat = {f"{name}#version": part["version"] for name, part in parts.items()}
    for name, part in parts.items():
        flat.update(flatten(part["block"], name))
    return flat


def test_schemas(peer, project):
    ours = schema_of(project)
    for path, names in OUR_ADDITIONS.items():
        for name in names:
            del ours[f"{path}.{name}"]
    theirs = schema_of(peer)

    # Our `disk` is a list of objects, which takes both the peer's blocks and its older `disk = []`.
    disk = "libvirt_domain.disk"
    members = {
        path.removeprefix(f"{disk}."): theirs.pop(path)[0]
        for path in list(theirs)
        if path.startswith(f"{disk}.")
    }
    theirs[disk] = (["list", ["object", members, sorted(members)]], ["optional"])
    assert ours == theirs


def in_order(text):
    """Sorts the controllers. libvirt reorders them once a domain has run, as all the peer's do."""
    controller = re.compile(r"<controller [^>]*/>|<controller .*?</controller>", re.DOTALL)
    ordered = iter(sorted(controller.findall(text)))
    return controller.sub(lambda _: next(ordered), text)


def definitions(lab):
    """All that libvirt holds, without what differs from one apply to the next."""
    commands = [f"dumpxml --inactive {name}" for name in lab.virsh("list --all --name").split()]
    commands += [f"net-dumpxml --inactive {name}" for name in lab.virsh("net-list --name").split()]
    for pool in lab.virsh("pool-list --name").split():
        lab.virsh("pool-refresh", pool)
        commands.append(f"pool-dumpxml --inactive {pool}")
        for line in lab.virsh(f"vol-list {pool}").splitlines():
            commands.append(f"vol-dumpxml --pool {pool} {line.split()[0]}")
    volatile = (
        r"<(uuid|[amcb]time|allocation|physical|available)\b.*|<mac address='52:54:00:(?!ab).*"
    )
    texts = {command: re.sub(volatile, "", in_order(lab.virsh(command))) for command in commands}
    # Another program makes our ISO, and a pool's capacity is that of the disk.
    return {
        command: re.sub("<capacity.*", "", text) if re.search("iso|^pool", command) else text
        for command, text in texts.items()
    }


MORE_DOMAINS = (
    domain("", "defaults")
    + domain(
        """
        kernel  = "%(kernel)s"
        initrd  = "%(kernel)s"
        cmdline = [{ b = "1", _ = "quiet" }, { a = "2", b = "3" }]
        cpu { mode = "host-model" }
        disk { file = "%(folder)s/a.iso" }
        disk { file = "%(folder)s/b.img" }
        graphics {
          type        = "vnc"
          listen_type = "address"
          websocket   = 5777
        }
        video {}
        filesystem {
          source     = "%(folder)s"
          target     = "share"
          readonly   = false
          accessmode = "squash"
        }
        network_interface { macvtap = "uplink0" }
        network_interface { vepa = "uplink0" }
        network_interface { private = "uplink0" }""",
        "kernel",
    )
    + domain(
        """
        firmware = "/usr/share/OVMF/OVMF_CODE_4M.fd"
        nvram {
          file     = "/run/lab/vars"
          template = "/usr/share/OVMF/OVMF_VARS_4M.fd"
        }
        tpm { backend_version = "2.0" }""",
        "uefi",
    )
)


def test_definitions(peer, project, lab, tmp_path):
    for name in ("a.iso", "b.img"):
        (tmp_path / name).write_bytes(bytes(4096))
    values = {"kernel": os.environ["LAB_GUEST"] + "/vmlinuz", "folder": tmp_path}
    configuration = peer.config("everything") + MORE_DOMAINS % values
    # The peer can read a disk only if it is in a pool.
    lab.virsh("pool-create-as", "files", "dir", "--target", tmp_path)

    found = []
    for side in (peer, project):
        side.deploy(configuration)
        found.append(definitions(lab))
        side.destroy()
    lab.virsh("pool-destroy", "files")

    theirs, ours = (
        [f"{command}: {line}" for command in sorted(texts) for line in texts[command].splitlines()]
        for texts in found
    )
    differences = list(difflib.unified_diff(theirs, ours, "peer", "guestip", lineterm="", n=1))
    assert not differences, "\n".join(differences)


def test_data_sources(peer, project):
    found = []
    for side in (peer, project):
        side.deploy(side.config("data-sources"))
        found.append(side.resources())
        del found[-1]["data.libvirt_node_info.n"]["id"]
    # The peer leaves the type of this one kind of device empty.
    found[0]["data.libvirt_node_device_info.n"]["capability"][0]["type"] = "system"
    assert found[0] == found[1]


def save_state(project, name):
    if os.environ.get("GUESTIP_WRITE_PEER_STATES"):
        state = project.state_file.read_text()
        state = re.sub(r'"/[^"]*/guest.qcow2"', '"IMAGE"', state)
        (PEER_STATES / f"{name}.json").write_text(json.dumps(json.loads(state), indent=1) + "\n")


@pytest.mark.parametrize("name", ["example", "everything"])
def test_state_goes_both_ways(peer, project, lab, name):
    if name == "example":
        configuration = (EXAMPLE / "main.tf").read_text()
        image = lab.disk_image()
        for side in (peer, project):
            side.set("image", image)
    else:
        configuration = peer.config(name)
    peer.deploy(configuration)
    save_state(peer, name)
    endless = peer.changes()
    running = lab.virsh("list")

    peer.state_file.rename(project.state_file)
    assert project.changes(configuration) == {}
    project.apply()
    assert lab.virsh("list") == running
    project.destroy()

    project.apply()
    project.state_file.rename(peer.state_file)
    assert peer.changes() == endless
    peer.state_file.rename(project.state_file)
