"""Volumes that are in use: what a guest writes into them, and growing them."""

import json
import subprocess

from support.libvirt_project import IMAGES, domain
from support.terraform import flowed

MIB = 1 << 20
RAW = "libvirt_volume.raw"


def volume(name, size, extra=""):
    return f"""
        resource "libvirt_volume" "{name}" {{
          name   = "{name}"
          format = "{name}"
          size   = {size}
          {extra}
        }}"""


def write_qcow2_header(lab, tmp_path):
    """Writes a qcow2 header into the raw volume, as its guest could, and returns the contents.

    The header gives another size, and names a file of the host as its backing file.
    """
    image, base = tmp_path / "inner.qcow2", tmp_path / "host-file"
    base.write_bytes(bytes(512))
    options = ["-qf", "qcow2", "-b", base, "-F", "raw"]
    subprocess.run(["qemu-img", "create", *options, image, "1G"], check=True)
    with (IMAGES / "raw").open("r+b") as disk:
        disk.write(image.read_bytes())
    lab.virsh("pool-refresh", "default")
    assert "type='qcow2'" in lab.virsh("vol-dumpxml", IMAGES / "raw")
    return (IMAGES / "raw").read_bytes()


def edit_volumes_in_state(project, **values):
    state = project.state()
    for resource in state["resources"]:
        if resource["type"] == "libvirt_volume":
            attributes = resource["instances"][0]["attributes"]
            del attributes["configured_size"], attributes["imported"]
            attributes.update(values)
    project.state_file.write_text(json.dumps(state))


def info(name):
    command = ["qemu-img", "info", "--force-share", "--output=json", IMAGES / name]
    return json.loads(subprocess.check_output(command))


def test_a_raw_volume_stays_raw_whatever_its_guest_writes(project, host, lab, tmp_path):
    project.deploy(volume("raw", MIB))
    contents = write_qcow2_header(lab, tmp_path)
    assert project.changes() == {}

    overlay = volume("qcow2", 0, f"base_volume_id = {RAW}.id")
    vm = domain(f"disk {{ volume_id = {RAW}.id }}")
    project.deploy(volume("raw", 2 * MIB) + overlay + vm)
    assert host.domain("vm").find("devices/disk/driver").get("type") == "raw"
    assert (IMAGES / "raw").read_bytes() == contents + bytes(MIB)
    assert info("qcow2")["backing-filename-format"] == "raw"
    assert info("qcow2")["virtual-size"] == 2 * MIB

    project.import_again(RAW)
    assert project.changes() == {}
    project.destroy()
    assert host.records() == []


def test_a_header_written_before_the_provider_saw_the_volume(project, host, lab, tmp_path):
    secret = tmp_path / "host-file"
    secret.write_bytes(bytes(MIB))
    headers = {
        "honest": ["-b", IMAGES / "base", "-F", "qcow2"],
        "backed": ["-b", secret, "-F", "raw"],
        "chained": ["-b", IMAGES / "backed", "-F", "qcow2"],
        "external": ["-o", f"data_file={secret}"],
        "shared": [],
        "looped": ["-u", "-b", "looped", "-F", "qcow2"],
        "mistaken": ["-u", "-b", IMAGES / "plain", "-F", "qcow2"],
        "extents": ["-f", "vmdk"],
    }
    (IMAGES / "plain").write_bytes(bytes(MIB))
    for name, options in {"base": [], **headers}.items():
        command = ["qemu-img", "create", "-qf", "qcow2", *options, IMAGES / name, "1M"]
        subprocess.run(command, check=True)
    with (IMAGES / "extents").open("r+b") as vmdk:
        vmdk.seek(12)  # the capacity
        vmdk.write(bytes(8))
    owner = domain(f'disk {{ file = "{IMAGES}/shared" }}', "owner")
    project.deploy(owner)

    domains = [domain(f'disk {{ volume_id = "{IMAGES / name}" }}', name) for name in headers]
    errors = project.errors(owner + "".join(domains))
    assert f"backing file {secret} is in no pool" in errors["libvirt_domain.backed"].text
    assert f"backing file {secret} is in no pool" in errors["libvirt_domain.chained"].text
    assert "its data in another file" in errors["libvirt_domain.external"].text
    assert "as a raw disk" in errors["libvirt_domain.shared"].text
    assert "in its own backing chain" in errors["libvirt_domain.looped"].text
    assert "a raw volume for its backing image" in errors["libvirt_domain.mistaken"].text
    assert "its data in another file" in errors["libvirt_domain.extents"].text
    assert sorted(lab.virsh("list", "--all", "--name").split()) == ["honest", "owner"]
    assert host.domain("honest").find("devices/disk/driver").get("type") == "qcow2"

    project.destroy()
    for name in ("base", "plain", *headers):
        lab.virsh("vol-delete", IMAGES / name)


def test_overlays_on_images_in_another_pool_are_trusted(project, host, lab, tmp_path):
    """The images are copied into the pool's folder behind libvirt's back, and given by path."""
    lab.virsh("pool-create-as", "far", "dir", "--target", tmp_path)
    configuration = disks = ""
    for kind in ("qcow2", "raw", "vmdk"):
        base = tmp_path / f"{kind}.img"
        subprocess.run(["qemu-img", "create", "-qf", kind, base, "1M"], check=True)
        configuration += f"""
            resource "libvirt_volume" "on_{kind}" {{
              name           = "on-{kind}"
              base_volume_id = "{base}"
            }}"""
        disks += f"disk {{ volume_id = libvirt_volume.on_{kind}.id }}\n"
    project.deploy(configuration + domain(disks))
    drivers = host.domain("vm").findall("devices/disk/driver")
    assert [driver.get("type") for driver in drivers] == ["qcow2"] * 3

    project.destroy()
    lab.virsh("pool-destroy", "far")


def test_the_peer_has_taken_a_guests_header_for_the_format(project, host, lab, tmp_path):
    project.deploy(volume("raw", MIB))
    contents = write_qcow2_header(lab, tmp_path)
    for record in host.records():
        lab.virsh("secret-undefine", record)
    edit_volumes_in_state(project, format="qcow2", size=1 << 30)
    assert project.changes() == {}

    project.deploy(volume("raw", 2 * MIB) + volume("qcow2", 0, f"base_volume_id = {RAW}.id"))
    assert (IMAGES / "raw").read_bytes() == contents + bytes(MIB)
    assert info("qcow2")["backing-filename-format"] == "raw"
    assert project.changes() == {}


def test_volumes_grow_under_a_running_guest_and_never_shrink(project, lab):
    vm = domain(
        f"disk {{ volume_id = libvirt_volume.qcow2.id }}\ndisk {{ volume_id = {RAW}.id }}",
        running=True,
    )

    def sized(size):
        return volume("qcow2", size) + volume("raw", size) + vm

    project.deploy(sized(MIB))
    run = lab.virsh("domid", "vm")
    project.deploy(sized(3 * MIB - 1))
    for disk in ("vda", "vdb"):
        assert f"Capacity: {3 * MIB} " in " ".join(lab.virsh("domblkinfo", "vm", disk).split())
    assert lab.virsh("domid", "vm") == run

    errors = project.errors(sized(2 * MIB))
    assert "cannot shrink" in errors[RAW].text

    lab.virsh("blockresize", "vm", "vda", "8M")
    assert "bigger than configured" in flowed(
        project.configure(sized(3 * MIB - 1)).assert_no_changes()
    )

    disks = f"--diskspec vda,snapshot=no --diskspec vdb,file={IMAGES}/raw.s"
    lab.virsh(f"snapshot-create-as vm s --disk-only --no-metadata {disks}")
    project.configure(sized(9 * MIB))
    assert "Merge the snapshot" in flowed(project.apply(f"-target={RAW}", status=1))
    project.configure(sized(3 * MIB - 1))
    project.destroy()
    (IMAGES / "raw.s").unlink()


def test_a_volume_that_outgrew_the_peers_configuration_is_kept(project, lab):
    project.deploy(volume("qcow2", MIB))
    lab.virsh("vol-resize", IMAGES / "qcow2", "4M")
    edit_volumes_in_state(project, size=4 * MIB)
    assert project.changes() == {}

    project.import_again("libvirt_volume.qcow2")
    as_raw = volume("qcow2", MIB).replace('format = "qcow2"', 'format = "raw"')
    project.errors(as_raw).expect("libvirt_volume.qcow2", "format", "finds it to be qcow2")
    assert project.changes(volume("qcow2", MIB)) == {}


def test_an_upload_grows_to_its_size(project, tmp_path):
    subprocess.run(["qemu-img", "create", "-qf", "qcow2", tmp_path / "image", "1M"], check=True)
    project.deploy(volume("qcow2", 4 * MIB, f'source = "{tmp_path}/image"'))
    assert info("qcow2")["virtual-size"] == 4 * MIB
    assert project.changes() == {}

    project.configure(volume("qcow2", 2 * MIB, f'source = "{tmp_path}/image"'))
    project.apply("-replace=libvirt_volume.qcow2")
    assert info("qcow2")["virtual-size"] == 2 * MIB


def test_a_host_without_the_secret_driver_is_warned_of(project):
    """libvirt's test driver has none. It forgets the volume when the provider ends."""
    provider = 'provider "libvirt" { uri = "test:///default" }'
    result = project.deploy(provider + volume("raw", MIB, 'pool = "default-pool"'))
    assert "cannot be recorded as raw" in flowed(result)
