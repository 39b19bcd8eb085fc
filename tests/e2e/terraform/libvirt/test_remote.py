"""How the libvirt provider connects: over SSH with the URIs of dmacvicar/libvirt ("the peer"), over
TCP, and to a daemon that does not answer."""

import contextlib
import os
import signal
import socket
import subprocess
from pathlib import Path

import pytest

from lab.host import PID_FILE
from lab.tools import until
from support.libvirt_project import IMAGES, domain
from support.process import Process
from support.terraform import flowed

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

    errors = project.errors(volume_at(f"{uri}&knownhosts=/dev/null&no_verify=0"))
    assert "host key" in errors["libvirt_volume.v"].text.lower()

    project.deploy(volume_at(f"{uri}&knownhosts=$HOME/known", tmp_path / "image"))
    assert (IMAGES / "v").read_text() == "over ssh"
    project.destroy()


@pytest.fixture
def root_password(lab, tmp_path):
    """Gives root a password in the lab's mount namespace alone, and yields it as a URI has it."""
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


@contextlib.contextmanager
def frozen_libvirtd():
    pid = int(PID_FILE.read_text())
    os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(pid, signal.SIGCONT)


def start_stalled_upload(project, lab, web, beside=""):
    web.content = bytes(range(256)) * 8192
    applying = project.start_deploy(volume_at(lab.remote_uri, web.url("/stalled")) + beside)
    path = IMAGES / "v"
    until(lambda: path.exists() and path.read_bytes()[:256] == web.content[:256], "the upload")
    return applying


def test_a_slow_upload_keeps_its_connection_to_itself(project, lab, web):
    """Two threads on one connection can crash libvirt's client: CVE-2024-4418."""
    other = '\nresource "libvirt_cloudinit_disk" "c" { name = "c" }'
    applying = start_stalled_upload(project, lab, web, other)
    applying.wait_for_stdout("libvirt_cloudinit_disk.c: Creation complete")

    def connections():
        found = subprocess.check_output(["ss", "-Htn", "state", "established", "dport = :16509"])
        return len(found.splitlines())

    until(lambda: connections() >= 2, "a second connection")
    web.resume()
    assert applying.finish().returncode == 0


def test_ctrl_c_ends_a_call_to_a_frozen_host(project, lab, web):
    applying = start_stalled_upload(project, lab, web)
    with frozen_libvirtd():
        project.interrupt(applying)
        assert "libvirt had not answered" in flowed(applying.finish())
    web.resume()
    project.apply()
    assert (IMAGES / "v").read_bytes() == web.content


def test_a_frozen_host_ends_a_create_at_its_time_limit(project):
    with frozen_libvirtd():
        errors = project.errors(domain('timeouts { create = "1s" }'))
    assert "does not answer" in errors["libvirt_domain.vm"].text


@pytest.mark.long
def test_a_frozen_host_ends_a_refresh(project, lab):
    project.deploy(volume_at(lab.uri))
    with frozen_libvirtd():
        assert "does not answer" in flowed(project.run("plan", status=1))


def test_what_the_system_daemon_has_is_not_gone_from_a_session(project, lab, tmp_path):
    """The peer uses the system's daemon for qemu:///session."""
    text = f"""
        resource "libvirt_pool" "p" {{
          name = "p"
          type = "dir"
          target {{ path = "{tmp_path}/pool" }}
        }}"""
    project.deploy(text + volume_at(lab.uri))
    project.configure(text + volume_at("qemu:///session"))

    # The test starts the session's daemon itself, so that it can end it.
    as_user = ["unshare", "--map-user=daemon", "--map-group=daemon"]
    environment = project.environment | {"XDG_RUNTIME_DIR": str(tmp_path)}
    daemon = Process([*as_user, "libvirtd"], env=environment)
    try:
        until((tmp_path / "libvirt/libvirt-sock").exists, "the session's daemon")
        command = [*as_user, project.program, "plan"]
        result = Process(command, cwd=project.folder, env=environment).finish()
    finally:
        daemon.kill()
        project.configure(text + volume_at(lab.uri))
    assert result.returncode == 1
    assert flowed(result).count("is not in your session, but in qemu:///system") == 2, result
