"""The volumes that configure a guest at its first boot, called seeds here: libvirt_cloudinit_disk,
libvirt_ignition and libvirt_combustion."""

import os
import pwd
import subprocess
from pathlib import Path

import pytest

from support.libvirt_project import IMAGES, domain, hcl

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

    project.import_again(SEEDS[1])
    (IMAGES / "c;1.iso").write_text("changed on the host")
    assert project.changes() == {}

    lab.virsh("vol-delete", IMAGES / "i")
    (IMAGES / "b").unlink()
    assert project.changes() == {SEEDS[1]: "create", SEEDS[2]: "create"}


def test_ignition_must_be_json(project):
    errors = project.errors(seeds("", "password: hunter2", ""))
    errors.expect("libvirt_ignition.i", "content", "JSON object")
    assert "hunter2" not in errors["libvirt_ignition.i"].text


@pytest.fixture(params=[0, 1], ids=["static-ownership", "dynamic-ownership"])
def qemu_user(request, lab):
    """Makes libvirtd run QEMU as nobody, and gives that user's id."""
    if os.environ["LAB_ROOT"] != "yes":
        pytest.skip("a second user needs root")
    user = pwd.getpwnam("nobody")
    path = Path("/etc/libvirt/qemu.conf")
    original = path.read_text()
    changed = {
        "user": f'"+{user.pw_uid}"',
        "group": f'"+{user.pw_gid}"',
        "dynamic_ownership": request.param,
    }
    kept = [line for line in original.splitlines() if line.split(" ")[0] not in changed]
    lab.stop_libvirtd()
    path.write_text("\n".join([*kept, *(f"{key} = {value}" for key, value in changed.items()), ""]))
    lab.start_libvirtd()
    yield user.pw_uid
    lab.stop_libvirtd()
    path.write_text(original)
    lab.start_libvirtd()


def test_only_qemu_can_read_a_seed(qemu_user, project):
    """QEMU does not start unless it can open both of the files that it is given."""
    body = """
        type            = "qemu"
        cloudinit       = libvirt_cloudinit_disk.c.id
        coreos_ignition = libvirt_ignition.i.id"""
    project.deploy(seeds(USER_DATA, "{}", "true") + domain(body, running=True))

    pid = Path("/run/libvirt/qemu/vm.pid").read_text().strip()
    assert Path(f"/proc/{pid}/task").stat().st_uid == qemu_user
    for name in ("c;1.iso", "i", "b"):
        file = (IMAGES / name).stat()
        assert (file.st_mode & 0o777, file.st_uid) == (0o600, qemu_user), name
