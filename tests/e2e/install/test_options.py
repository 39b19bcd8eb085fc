"""Each Meson option leaves its part out, with the libraries that only it needs."""

import re

import pytest

from support.machines import HOURS
from support.paths import ROOT
from support.process import Process

pytestmark = [pytest.mark.long, pytest.mark.plain]

BACK_ENDS = {
    "libvirt": "test:///default#test",
    "proxmox": "proxmox://127.0.0.1:1#web",
    "qga": "qga:///nonexistent/agent.sock",
    "vsphere": "vsphere://127.0.0.1:1#web",
}
PARTS = [*BACK_ENDS, "terraform"]
FILES = {f"{name}.so": {name} for name in BACK_ENDS} | {
    "terraform-provider-guestip": {"terraform"},
    "terraform-provider-libvirt": {"terraform", "libvirt"},
    "terraform-provider-proxmox": {"terraform", "proxmox"},
    "terraform-provider-telmate": {"terraform", "proxmox"},
    "terraform-libvirt.so": {"terraform", "libvirt"},
    "terraform-telmate.so": {"terraform", "proxmox"},
}
LIBRARIES = {
    "libvirt": {"libvirt"},
    "libcurl": {"proxmox", "vsphere", "terraform"},
    "libprotobuf-c": {"terraform"},
}


def meson(*args):
    process = Process(["meson", *args])
    result = process.finish(HOURS)
    assert result.returncode == 0, str(process)
    return result


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    """All cases share this build folder, so that little is compiled twice."""
    folder = tmp_path_factory.mktemp("options")
    meson("setup", folder, ROOT, "-Dwerror=true", "-Doptimization=0", "-Ddebug=false")
    return folder


@pytest.mark.parametrize("off", [PARTS, *([part] for part in PARTS)], ids="-".join)
def test_leaving_out(off, build, environment, tmp_path):
    options = [f"-D{part}={'disabled' if part in off else 'enabled'}" for part in PARTS]
    log = meson("setup", "--reconfigure", build, ROOT, *options).stdout
    meson("install", "-C", build, "--destdir", tmp_path)

    installed = {path.name for path in tmp_path.rglob("*")} & FILES.keys()
    assert installed == {name for name, needs in FILES.items() if needs.isdisjoint(off)}
    used = set(re.findall(r"[Dd]ependency (\S+) found", log))
    assert "glib-2.0" in used
    assert not {name for name in used & LIBRARIES.keys() if LIBRARIES[name].issubset(off)}

    for name in BACK_ENDS.keys() & off:
        command = [tmp_path / "usr/local/bin/guestip", "get", BACK_ENDS[name]]
        assert f"has no {name} back end" in Process(command, env=environment).finish().stderr
