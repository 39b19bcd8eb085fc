"""Connections: the peer's spelling of SSH URIs, TCP, and a daemon that is away."""

import os
import socket
import subprocess
from pathlib import Path

import pytest

from support.libvirt_project import IMAGES
from support.process import Process

PORT = 2222


def volume_at(uri, source=""):
    return f"""
        provider "libvirt" {{ uri = "{uri}" }}
        resource "libvirt_volume" "v" {{
          name   = "v"
          source = "{source}"
        }}"""


@pytest.fixture
def sshd(lab, environment):
    """Listens on the lab's own loopback, and admits ~/key of the test's home."""
    if os.environ["LAB_ROOT"] != "yes":
        pytest.skip("sshd needs root")
    home = Path(environment["HOME"])
    for name in ("key", "host_key"):
        subprocess.run(["ssh-keygen", "-qt", "ed25519", "-N", "", "-f", home / name], check=True)
    (home / "known").write_text(f"[127.0.0.1]:{PORT} {(home / 'host_key.pub').read_text()}")
    Path("/run/sshd").mkdir(exist_ok=True)
    options = {
        "ListenAddress": f"127.0.0.1:{PORT}",
        "HostKey": home / "host_key",
        "AuthorizedKeysFile": home / "key.pub",
        "StrictModes": "no",
        "PidFile": "none",
        "PermitRootLogin": "yes",
    }
    words = [f"-o{name}={value}" for name, value in options.items()]
    server = Process(["/usr/sbin/sshd", "-De", "-f", "/dev/null", *words])
    server.wait_for_stderr("Server listening")
    yield home
    server.kill()


def test_ssh_in_the_peers_spelling(sshd, project, tmp_path):
    (tmp_path / "image").write_text("over ssh")
    uri = f"qemu+ssh://root@127.0.0.1:{PORT}/system?sshauth=privkey&keyfile=~/key"

    errors = project.errors(volume_at(f"{uri}&knownhosts=/dev/null"))
    assert "host key" in errors["libvirt_volume.v"].text.lower()

    project.deploy(volume_at(f"{uri}&knownhosts=$HOME/known", tmp_path / "image"))
    assert (IMAGES / "v").read_text() == "over ssh"
    project.destroy()


@pytest.fixture
def root_password(lab, tmp_path):
    """Only in the lab's mount namespace."""
    digest = subprocess.check_output(["openssl", "passwd", "-6", "hunter@2"], text=True).strip()
    (tmp_path / "shadow").write_text(f"root:{digest}:::::::\n")
    subprocess.run(["mount", "--bind", tmp_path / "shadow", "/etc/shadow"], check=True)
    yield "hunter%402"
    subprocess.run(["umount", "/etc/shadow"], check=True)


# libvirt leaks its libssh2 session when a login fails.
@pytest.mark.plain
def test_ssh_with_a_password(sshd, root_password, project):
    uri = "qemu+ssh://root:{}@127.0.0.1:{}/system?sshauth=ssh-password&knownhosts=$HOME/known"
    error = project.errors(volume_at(uri.format("wrong-word", PORT)))["libvirt_volume.v"]
    assert "Cannot connect" in error.text and "wrong-word" not in error.text

    project.deploy(volume_at(uri.format(root_password, PORT)))
    assert (IMAGES / "v").exists()


def test_tcp(project, lab):
    project.deploy(volume_at(lab.remote_uri))
    assert (IMAGES / "v").exists()


def test_ctrl_c_ends_a_connection_that_hangs(project):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(120)
        uri = f"qemu+tcp://127.0.0.1:{server.getsockname()[1]}/system"
        applying = project.start_deploy(volume_at(uri))
        with server.accept()[0]:
            project.interrupt(applying)
            assert applying.finish().returncode == 1
