"""Taking over state that dmacvicar/libvirt ("the peer") or guestip 0.1.0 wrote.

The files in peer-states/ are from dmacvicar/libvirt 0.8.3; test_peer.py can write them again. They
name objects that are long gone, so each test makes those objects and gives the state their ids.
"""

import json

from support.libvirt_project import EXAMPLE, PEER_STATES, TESTS, domain

CHOSEN_AT_RANDOM = {"id", "mac", "addresses", "bridge"}


def pairs(theirs, ours, key=None):
    """The values that differ from one apply to the next, as (the peer's, ours)."""
    if isinstance(theirs, dict):
        for name in theirs.keys() & ours.keys():
            yield from pairs(theirs[name], ours[name], name)
    elif isinstance(theirs, list):
        for their_item, our_item in zip(theirs, ours or [], strict=False):
            yield from pairs(their_item, our_item, key)
    elif key in CHOSEN_AT_RANDOM and theirs and ours and theirs.lower() != ours.lower():
        yield theirs, ours


def peer_state_for(name, resources):
    return with_ids_of(resources, (PEER_STATES / f"{name}.json").read_text())


def with_ids_of(resources, text):
    for resource in json.loads(text)["resources"]:
        ours = resources[f"{resource['type']}.{resource['name']}"]
        for old, new in pairs(resource["instances"][0]["attributes"], ours):
            text = text.replace(f'"{old}"', f'"{new}"')
    return text


def test_every_attribute(project, lab):
    project.deploy(project.config("everything"))
    run = lab.virsh("domid", "all")
    state = peer_state_for("everything", project.resources())
    ours = project.state_file.read_text()

    project.state_file.write_text(state)
    assert project.changes() == {}
    project.apply()
    assert project.changes() == {}
    assert lab.virsh("domid", "all") == run

    # The peer has stored this network's DNS as off, though it runs.
    with_dns = project.config("everything").replace(
        "  dhcp {", "  dns { enabled = true }\n  dhcp {"
    )
    assert project.changes(with_dns) == {"libvirt_network.isolated": "update"}
    project.state_file.write_text(ours)


def test_older_releases(project, lab, tmp_path):
    """The peer's older releases store fewer attributes, and give the cloud-init drive no serial."""
    seed = 'resource "libvirt_cloudinit_disk" "seed" { name = "seed.iso" }'
    console = 'console {\ntype = "pty"\ntarget_port = "0"\n}'
    project.deploy(seed + domain(f"{console}\ncloudinit = libvirt_cloudinit_disk.seed.id"))

    marked = lab.virsh("dumpxml", "vm")
    assert "<serial>cloudinit</serial>" in marked
    (tmp_path / "vm.xml").write_text(marked.replace("<serial>cloudinit</serial>", ""))
    lab.virsh("define", tmp_path / "vm.xml")
    state = json.loads(project.state_file.read_text())
    vm = next(r for r in state["resources"] if r["name"] == "vm")["instances"][0]["attributes"]
    del vm["type"], vm["fw_cfg_name"], vm["console"][0]["source_host"]
    project.state_file.write_text(json.dumps(state))
    assert project.changes() == {}

    project.deploy(seed + domain(console))
    assert project.changes() == {}


def test_our_own_state_of_schema_version_0_is_read(project):
    """Every later release has to read these files as they are."""
    kept = TESTS / "version-0"
    project.write("x" * 4096, "base.raw").configure((kept / "main.tf").read_text())
    project.apply("-var=waits=false")  # so nothing boots
    state = with_ids_of(project.resources(), (kept / "terraform.tfstate").read_text())

    project.assert_reads(state, may_change={"allocation", "available", "capacity"})


PINNED = """
    terraform {
      required_providers {
        libvirt = { source = "dmacvicar/libvirt", version = "0.8.3" }
      }
    }"""

LOCK = """\
provider "%s" {
  version     = "0.8.3"
  constraints = "0.8.3"
  hashes = [
    "h1:AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA=",
  ]
}
"""


def test_terraform_use(project, make_project, guestip, lab):
    """A project that pins the peer, has a lock file and runs a VM, with each program in turn."""
    configuration, image = (EXAMPLE / "main.tf").read_text(), lab.disk_image()
    project.set("image", image)
    project.deploy(configuration)
    run = lab.virsh("domid", "web")
    state = peer_state_for("example", project.resources()).replace("IMAGE", str(image))

    for program, registry in [("tofu", "opentofu.org"), ("terraform", "terraform.io")]:
        source = f"registry.{registry}/dmacvicar/libvirt"
        moved = make_project(program)
        moved.set("image", image)
        moved.write(configuration + PINNED).write(LOCK % source, ".terraform.lock.hcl")
        moved.write(state.replace("terraform.local/guestip/libvirt", source), "terraform.tfstate")
        moved.skip_init()

        result = guestip("terraform", "use", cwd=moved.folder, env=moved.environment)
        assert result.returncode == 0, result
        assert moved.changes() == {}
        moved.apply()
        assert moved.outputs()["address"] == moved.attributes("libvirt_domain.web")["address"]
        assert lab.virsh("domid", "web") == run
