"""A guest of qemu:///session on the system's network, whose leases its daemon cannot list."""

import os
import shutil
import uuid

import pytest

from lab import image
from lab.domain import domain_xml
from lab.guests import Guest
from lab.tools import STATE, run
from support.outcomes import assert_ready

NOBODY = 65534
HOME = STATE / "session"
NIC = """
<interface type='bridge'>
  <source bridge='virbr0'/><model type='virtio'/><driver name='qemu'/><rom enabled='no'/>
</interface>"""

# The one capability lets this user reach a build that lies in another's folder.
AS_USER = [
    *("setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"),
    *("--inh-caps=+dac_override", "--ambient-caps=+dac_override"),
    *("env", f"HOME={HOME}", f"XDG_RUNTIME_DIR={HOME}", "LIBVIRT_DEFAULT_URI=qemu:///session"),
]


@pytest.fixture
def guest(lab, request, monkeypatch):
    if os.environ["LAB_ROOT"] != "yes":
        pytest.skip("only root can become another user")

    (HOME / ".config/libvirt").mkdir(parents=True)
    (HOME / "bridge.conf").write_text("allow virbr0\n")
    (HOME / ".config/libvirt/qemu.conf").write_text(
        f'bridge_helper = "{HOME}/helper"\nstdio_handler = "file"\n'
    )
    for file in (image.kernel(), image.initrd()):
        shutil.copy(file, HOME)
    monkeypatch.setenv("LAB_GUEST", str(HOME))
    monkeypatch.setenv("LAB_ACCEL", "tcg")

    guest = Guest("mine")
    run("chown", "-R", f"{NOBODY}:{NOBODY}", HOME, *STATE.glob("mine.*"))
    run("install", "-m", "4755", "/usr/lib/qemu/qemu-bridge-helper", HOME / "helper")
    run("mount", "--bind", HOME, "/etc/qemu")
    request.addfinalizer(lambda: run("umount", "/etc/qemu"))
    run("mknod", "-m", "666", HOME / "tun", "c", 10, 200)
    run("mount", "--bind", HOME / "tun", "/dev/net/tun")
    request.addfinalizer(lambda: run("umount", "--lazy", "/dev/net/tun"))

    options = {"nics": [], "devices": NIC, "channel": None, "agent": "off"}
    xml = domain_xml(guest.name, str(uuid.uuid4()), guest.console.path, **options)
    (HOME / "mine.xml").write_text(xml)
    run(*AS_USER, "virsh", "create", HOME / "mine.xml")
    yield guest
    run(*AS_USER, "virsh", "destroy", guest.name)
    guest.remove()


def test_lease_is_read_from_the_networks_file(guest, guestip):
    result = guestip.run("wait", "--format=json", "--source=lease", guest.name, prefix=AS_USER)
    assert assert_ready(result, guest.ipv4(), source="lease")["confirmed"]
