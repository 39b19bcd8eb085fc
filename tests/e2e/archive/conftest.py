"""The files that `make archive` writes, and bare root file systems in which to run them."""

import fcntl
import os
import platform
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from sim.agent import Agent
from sim.network import interface, linux
from support.bare_roots import busybox_root, debian_root
from support.paths import ROOT

VERSION = re.search(r"^  version: '(.*)'", (ROOT / "meson.build").read_text(), re.MULTILINE)[1]


@pytest.fixture(scope="session")
def version():
    return VERSION


@pytest.fixture(scope="session")
def dist(tmp_path_factory):
    """The folder that GUESTIP_DIST names, or else build-dist after `make archive`."""
    if chosen := os.environ.get("GUESTIP_DIST"):
        return Path(chosen).resolve()
    # The workers of one run share the folder above their own, and only the first one builds.
    folder = tmp_path_factory.getbasetemp()
    folder = folder.parent if "PYTEST_XDIST_WORKER" in os.environ else folder
    with open(folder / "archive.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "archive.built").exists():
            subprocess.run(["make", "-C", ROOT, "archive"], check=True)
            (folder / "archive.built").touch()
    return ROOT / "build-dist"


@pytest.fixture(scope="session")
def unpacked(dist, tmp_path_factory):
    folder = tmp_path_factory.mktemp("unpacked")
    archive = dist / f"guestip-{VERSION}-linux-{platform.machine()}.tar.gz"
    subprocess.run(["busybox", "tar", "-xzf", archive, "-C", folder], check=True)
    return folder / f"guestip-{VERSION}"


@pytest.fixture
def make_root(unpacked, tmp_path):
    """Makes "busybox", "RELEASE" or "RELEASE+libvirt", with the archive in /opt/guestip."""
    folder = tmp_path / "root"

    def make(kind):
        release, _, libvirt = kind.partition("+")
        root = busybox_root(folder) if kind == "busybox" else debian_root(folder, release, libvirt)
        root.shared["/opt/guestip"] = unpacked
        return root

    yield make
    shutil.rmtree(folder, ignore_errors=True)


@pytest.fixture
def agent(tmp_path):
    """An agent whose guest has 10.0.0.5."""
    interfaces = linux(interface("eth0", "52:54:00:2e:06:6f", "10.0.0.5"))
    with Agent(interfaces=interfaces).listen(tmp_path / "agent.sock") as scripted:
        yield scripted
