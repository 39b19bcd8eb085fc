"""Disks on a host with AppArmor, where QEMU may open only the files that its profile names.

The lab has no AppArmor, so a relay adds it to the host's capabilities, and the real virt-aa-helper
tells which files it would let QEMU open.
"""

import asyncio
import contextlib
import subprocess

import pytest

from sim.background import run
from support.libvirt_project import IMAGES, domain, hcl

VM = "libvirt_domain.vm"
# Both have the same length, so the message around them stays valid.
NO_MODEL = b"<secmodel>\n      <model>none</model>"
APPARMOR = b"<secmodel>\n  <model>apparmor</model>"
VOLUMES = """
    resource "libvirt_volume" "base" {
      name = "base"
      size = 1048576
    }
    resource "libvirt_volume" "root" {
      name           = "root"
      base_volume_id = libvirt_volume.base.id
    }
    resource "libvirt_volume" "data" {
      name = "data.iso"
      size = 1048576
    }"""
ROOT_DISK = "disk { volume_id = libvirt_volume.root.id }\n"
DATA_DISK = "disk { volume_id = libvirt_volume.data.id }\n"
NO_CACHE = """<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:template match="@*|node()">
    <xsl:copy><xsl:apply-templates select="@*|node()"/></xsl:copy>
  </xsl:template>
  <xsl:template match="disk[source/@volume='root']/driver">
    <driver name="qemu" type="qcow2" cache="unsafe"/>
  </xsl:template>
</xsl:stylesheet>"""


async def pass_messages(reader, writer):
    with contextlib.closing(writer), contextlib.suppress(EOFError, OSError):
        while True:
            length = await reader.readexactly(4)
            body = await reader.readexactly(int.from_bytes(length, "big") - 4)
            writer.write(length + body.replace(NO_MODEL, APPARMOR))


async def relay(from_client, to_client):
    from_host, to_host = await asyncio.open_connection("127.0.0.1", 16509)
    await asyncio.gather(pass_messages(from_client, to_host), pass_messages(from_host, to_client))


async def close(server):
    server.close()


@pytest.fixture
def confined(lab):
    """The provider block for the lab's host, as one with AppArmor."""
    server = run(asyncio.start_server(relay, "127.0.0.1", 0))
    port = server.sockets[0].getsockname()[1]
    yield f'provider "libvirt" {{ uri = "qemu+tcp://127.0.0.1:{port}/system" }}\n'
    run(close(server))


def allowed_volumes(lab):
    profile = f"libvirt-{lab.virsh('domuuid', 'vm')}"
    command = ["/usr/lib/libvirt/virt-aa-helper", "--dryrun", "--create", "--uuid", profile]
    rules = subprocess.check_output(
        command, input=lab.virsh("dumpxml", "vm"), stderr=subprocess.STDOUT, text=True
    )
    return {name for name in ("base", "root", "data.iso") if f'"{IMAGES / name}" r' in rules}


def test_qemu_may_open_a_volume_and_its_base(confined, project, host, lab):
    body = ROOT_DISK + DATA_DISK
    stylesheet = f"xml {{ xslt = {hcl(NO_CACHE)} }}"
    project.deploy(confined + VOLUMES + domain(body + stylesheet))
    assert allowed_volumes(lab) == {"base", "root", "data.iso"}
    driver = host.domain("vm").find("devices/disk/driver")
    assert (driver.get("type"), driver.get("cache")) == ("qcow2", "unsafe")
    assert project.changes() == {}

    project.configure(confined + VOLUMES + domain(body)).import_again(VM)
    assert project.changes() == {}


def test_a_disk_that_is_attached_already_stays_as_it_is(confined, project, host, lab):
    project.deploy(VOLUMES + domain(ROOT_DISK))
    assert project.changes(confined + VOLUMES + domain(ROOT_DISK)) == {}

    project.deploy(confined + VOLUMES + domain(ROOT_DISK + DATA_DISK))
    disks = host.domain("vm").findall("devices/disk")
    assert [disk.get("type") for disk in disks] == ["volume", "file"]
    assert allowed_volumes(lab) == {"data.iso"}
