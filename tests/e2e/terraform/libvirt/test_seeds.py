"""libvirt_cloudinit_disk, libvirt_ignition and libvirt_combustion."""

import subprocess

from support.libvirt_project import IMAGES, hcl

USER_DATA = "#cloud-config\r\n# é <&>\n"
SEEDS = ["libvirt_cloudinit_disk.c", "libvirt_ignition.i", "libvirt_combustion.b"]


def seeds(user_data, ignition, script):
    return f"""
        resource "libvirt_cloudinit_disk" "c" {{
          name      = "c;1.iso"
          user_data = {hcl(user_data)}
        }}
        resource "libvirt_ignition" "i" {{
          name    = "i"
          content = {hcl(ignition)}
        }}
        resource "libvirt_combustion" "b" {{
          name    = "b"
          content = {hcl(script)}
        }}"""


def file_in_disk(name):
    return subprocess.check_output(["bsdtar", "-xOf", IMAGES / "c;1.iso", name]).decode()


def test_life_cycle(project, lab, tmp_path):
    project.deploy(seeds(USER_DATA, '{"a": 1}', "true\n"))
    assert [file_in_disk(name) for name in ("user-data", "meta-data", "network-config")] == [
        USER_DATA,
        "",
        "",
    ]
    assert (IMAGES / "c;1.iso").read_bytes()[0x8028:0x802E] == b"cidata"
    assert (IMAGES / "i").read_text() == '{"a": 1}'
    assert (IMAGES / "b").read_text() == "true\n"

    project.import_again(*SEEDS)
    assert project.changes() == {}

    (tmp_path / "file").write_text('{"b": 2}')
    old_id = project.attributes(SEEDS[0])["id"]
    project.deploy(seeds("other", tmp_path / "file", tmp_path / "file"))
    assert project.attributes(SEEDS[0])["id"] != old_id
    assert file_in_disk("user-data") == "other"
    assert (IMAGES / "i").read_text() == (IMAGES / "b").read_text() == '{"b": 2}'
    assert project.changes() == {}

    (IMAGES / "c;1.iso").write_text("damaged")
    lab.virsh("vol-delete", IMAGES / "i")
    (IMAGES / "b").unlink()
    assert project.changes() == dict(zip(SEEDS, ["replace", "create", "create"], strict=True))


def test_ignition_must_be_json(project):
    errors = project.errors(seeds("", "password: hunter2", ""))
    errors.expect("libvirt_ignition.i", "content", "JSON object")
    assert "hunter2" not in errors["libvirt_ignition.i"].text
