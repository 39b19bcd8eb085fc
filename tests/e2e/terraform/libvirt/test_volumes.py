"""The resources libvirt_volume and libvirt_pool."""

import json
import os
import random
import subprocess
from pathlib import Path

import pytest

from support.libvirt_project import IMAGES, hcl
from support.terraform import flowed

CONTENT = random.Random(1).randbytes(700_001)


def qemu_img_info(path):
    return json.loads(subprocess.check_output(["qemu-img", "info", "--output=json", path]))


def pool(path):
    return f"""
        resource "libvirt_pool" "p" {{
          name = "p"
          type = "dir"
          target {{ path = {hcl(path)} }}
        }}"""


def test_pool(project, lab):
    project.deploy(pool("/var/lib/libvirt/first/"))
    assert "Autostart: yes" in " ".join(lab.virsh("pool-info", "p").split())
    assert project.attributes("libvirt_pool.p")["capacity"] > 0
    assert project.changes() == {}

    project.import_again("libvirt_pool.p")
    assert project.changes() == {}

    lab.virsh("pool-destroy", "p")
    project.apply()
    assert "p" in lab.virsh("pool-list", "--name").split()

    project.deploy(pool("/var/lib/libvirt/second"))
    assert not Path("/var/lib/libvirt/first").exists()

    lab.virsh("pool-destroy p; pool-undefine p")
    assert project.changes() == {"libvirt_pool.p": "create"}
    project.apply()
    project.destroy()
    assert not Path("/var/lib/libvirt/second").exists()


def test_a_configured_capacity_of_a_pool_is_ignored_with_a_warning(project, tmp_path):
    """It cannot be refused, because `-generate-config-out` writes it."""
    text = f"""
        resource "libvirt_pool" "p" {{
          name     = "p"
          type     = "dir"
          capacity = 1
          target {{ path = "{tmp_path}/pool" }}
        }}"""
    assert "The setting has no effect" in project.deploy(text).stdout
    assert project.attributes("libvirt_pool.p")["capacity"] > 1
    assert project.changes() == {}


def test_an_imported_logical_pool_is_replaced_only_for_another_source(project, lab):
    """The pools are never started, so they need no LVM. An apply would start them."""
    device = 'device {{ path = "/nowhere/{}" }}'.format
    cases = {
        "bare": ([], "", "update"),
        "unnamed": (["--source-dev", "/nowhere/a"], device("a"), "update"),
        "disowned": (["--source-dev", "/nowhere/b"], "", "update"),
        "moved": (["--source-dev", "/nowhere/c"], device("d"), "replace"),
        "renamed": (["--source-name", "other"], "", "replace"),
    }
    text = ""
    for name, (options, source, _) in cases.items():
        lab.virsh("pool-define-as", name, "logical", *options)
        block = f"source {{\n{source}\n}}" if source else ""
        text += f"""
            import {{
              to = libvirt_pool.{name}
              id = "{lab.virsh("pool-uuid", name).strip()}"
            }}
            resource "libvirt_pool" "{name}" {{
              name = "{name}"
              type = "logical"
              {block}
            }}"""

    changes = project.changes(text)

    for name in cases:
        lab.virsh("pool-undefine", name)
    assert changes == {f"libvirt_pool.{name}": case[2] for name, case in cases.items()}


def test_destroying_a_pool_keeps_what_others_put_in_it(project, tmp_path):
    project.deploy(pool(tmp_path / "pool"))
    (tmp_path / "pool/theirs").write_text("precious")
    assert "still holds volumes" in flowed(project.destroy())
    assert (tmp_path / "pool/theirs").read_text() == "precious"


def test_a_pool_that_is_stopped_or_missing_costs_no_volume(project, lab, tmp_path):
    for name in ("bases", "disks"):
        lab.virsh(f"pool-define-as {name} dir --target {tmp_path / name}")
        lab.virsh("pool-start", name, "--build")
    lab.virsh("vol-create-as bases base 1M --format qcow2")
    backing = f"--backing-vol {tmp_path}/bases/base --backing-vol-format qcow2"
    lab.virsh(f"vol-create-as disks v 1M --format qcow2 {backing}")
    project.configure("""
        resource "libvirt_volume" "v" {
          name             = "v"
          pool             = "disks"
          base_volume_name = "base"
          base_volume_pool = "bases"
        }""")

    lab.virsh("pool-destroy bases; pool-destroy disks")
    project.run("import", "libvirt_volume.v", tmp_path / "disks/v")
    assert project.changes() == {}

    lab.virsh("pool-destroy disks; pool-undefine disks")
    assert "pool is missing" in flowed(project.assert_no_changes())

    lab.virsh("pool-undefine", "bases")
    assert "bases" in project.errors()["libvirt_volume.v"].text
    project.run("state", "rm", "libvirt_volume.v")
    assert (tmp_path / "disks/v").exists()


def volumes(size):
    return f"""
        resource "libvirt_volume" "base" {{
          name   = "base"
          format = "raw"
          size   = 1000000
        }}
        resource "libvirt_volume" "by_id" {{
          name           = "by-id"
          base_volume_id = libvirt_volume.base.id
          size           = {size}
        }}
        resource "libvirt_volume" "by_name" {{
          name             = "by-name"
          base_volume_name = libvirt_volume.base.name
          format           = ""
        }}"""


def test_volumes_and_overlays(project, lab):
    project.deploy(volumes(2_000_001))
    overlay = qemu_img_info(IMAGES / "by-name")
    assert (overlay["format"], overlay["backing-filename"]) == ("qcow2", f"{IMAGES}/base")
    assert project.attributes("libvirt_volume.by_name")["size"] == overlay["virtual-size"]

    # Neither libvirt's rounding of a size nor a stopped pool is drift.
    lab.virsh("pool-destroy", "default")
    assert project.changes() == {}

    project.import_again("libvirt_volume.by_id", "libvirt_volume.by_name")
    assert project.changes() == {}

    (IMAGES / "by-name").unlink()
    assert project.changes(volumes(4 << 20)) == {
        "libvirt_volume.by_id": "update",
        "libvirt_volume.by_name": "create",
    }
    project.apply()
    assert qemu_img_info(IMAGES / "by-id")["virtual-size"] == 4 << 20


def uploads(**sources):
    return "".join(
        f"""
        resource "libvirt_volume" "{name}" {{
          name   = "{name}"
          source = {hcl(source)}
        }}"""
        for name, source in sources.items()
    )


def test_sources(project, web, tmp_path):
    raw, qcow2, empty = tmp_path / "a b%20#.raw", tmp_path / "cloud.img", tmp_path / "empty"
    raw.write_bytes(CONTENT)
    empty.touch()
    subprocess.run(["qemu-img", "create", "-qf", "qcow2", qcow2, "1G"], check=True)
    web.content = CONTENT
    sources = {
        "path": raw,
        "uri": raw.as_uri(),
        "http": web.url("/image"),
        "redirected": web.url("/redirect"),
        "unsized": web.url("/unsized"),
        "retried": web.url("/busy-once"),
    }

    project.deploy(uploads(**sources, qcow2=qcow2, empty=empty))
    for name in sources:
        assert (IMAGES / name).read_bytes() == CONTENT, name
    assert (IMAGES / "empty").read_bytes() == b""
    image = project.attributes("libvirt_volume.qcow2")
    assert (image["format"], image["size"]) == ("qcow2", 1 << 30)
    assert project.changes() == {}


def test_an_imported_volume_takes_its_source_without_a_new_upload(project, tmp_path):
    (tmp_path / "image").write_bytes(CONTENT)
    project.deploy(uploads(v=tmp_path / "image"))
    (IMAGES / "v").write_text("the guest's data")
    project.import_again("libvirt_volume.v")
    project.apply()
    assert (IMAGES / "v").read_text() == "the guest's data"
    assert project.changes(uploads(v=tmp_path / "other")) == {"libvirt_volume.v": "replace"}


def test_failures_name_their_attribute_and_leave_nothing(project, web, host, tmp_path):
    web.content = CONTENT
    errors = project.errors(
        uploads(
            missing=tmp_path / "nowhere",
            folder=tmp_path,
            scheme="ftp://127.0.0.1/image",
            not_found=web.url("/nothing?token=secret").replace("//", "//user:secret@"),
            cut=web.url("/cut"),
        )
        + """
        resource "libvirt_volume" "no_pool" {
          name = "no-pool"
          pool = "nowhere"
        }
        resource "libvirt_volume" "no_base" {
          name             = "no-base"
          base_volume_name = "nothing"
        }
        resource "libvirt_pool" "bad" {
          name = "bad"
          type = "dir"
          path = "/dev/null/pool"
        }"""
    )
    errors.expect("libvirt_volume.missing", "source", "No such file")
    errors.expect("libvirt_volume.folder", "source", "Is a directory")
    errors.expect("libvirt_volume.scheme", "source", "ftp")
    errors.expect("libvirt_volume.not_found", "source", "status 404")
    errors.expect("libvirt_volume.cut", "source", "Cannot download")
    errors.expect("libvirt_volume.no_pool", "pool", "nowhere")
    errors.expect("libvirt_volume.no_base", "base_volume_name", "nothing")
    errors.expect("libvirt_pool.bad", "path", "/dev/null")
    assert "secret" not in errors["libvirt_volume.not_found"].text
    assert project.resources() == {}
    assert host.leftovers() == set()


@pytest.fixture
def small_disk(lab, tmp_path):
    """A directory with room for 256 KiB, mounted in the lab's namespace."""
    folder = tmp_path / "small"
    folder.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=256k", "small", folder], check=True)
    lab.virsh("pool-create-as", "small", "dir", "--target", folder)
    yield folder
    lab.virsh("pool-destroy", "small")
    subprocess.run(["umount", folder], check=True)


def test_full_disk(small_disk, project, web):
    web.content = CONTENT
    errors = project.errors(f"""
        resource "libvirt_volume" "v" {{
          for_each = toset(["image", "unsized"])
          name     = each.key
          pool     = "small"
          source   = "{web.url("/")}${{each.key}}"
        }}""")
    errors.expect('libvirt_volume.v["image"]', "pool", "No space left")
    errors.expect('libvirt_volume.v["unsized"]', "pool", "space left")
    assert os.listdir(small_disk) == []


def test_conflicts_fail_at_validate(project):
    errors = project.validation_errors(
        """
        resource "libvirt_volume" "v" {
          name   = "v"
          source = "image"
          base_volume_id = "base"
        }
        resource "libvirt_pool" "p" {
          name = "p"
          type = "dir"
        }"""
    )
    errors.expect("libvirt_volume.v", "base_volume_id", "overlay")
    errors.expect("libvirt_pool.p", "type", "no directory")
