"""Trust in the server, and proxies on the way to it."""

import contextlib
import os
import select
import socket
import socketserver
import ssl
import textwrap
import threading
from pathlib import Path

import pytest

from sim.certificates import Authority
from sim.proxmox import Boot


@pytest.fixture
def pve(pve):
    pve.add_vm(100, "web")
    return pve


def test_untrusted_certificate_names_the_options_that_would_trust_it(pve):
    pve.trust = []
    message = pve.failure("untrusted", "web")
    assert f"--fingerprint {pve.fingerprint}" in message and "--ca-file" in message
    assert not pve.requests


def test_other_authority(pve, tmp_path):
    pve.trust = ["--ca-file", Authority(tmp_path).certificate.path]
    assert pve.fingerprint in pve.failure("untrusted", "web")
    assert not pve.requests


def test_ca_file_from_the_environment(pve):
    pve.trust = []
    pve.env["SSL_CERT_FILE"] = str(pve.ca_file)
    assert pve.address("web") == "10.1.0.100"


@pytest.mark.parametrize("exists", [True, False])
def test_a_wrong_ssl_cert_file_is_named_and_any_option_outranks_it(pve, tmp_path, exists):
    wrong = Authority(tmp_path).certificate.path if exists else tmp_path / "gone"
    pve.env["SSL_CERT_FILE"] = str(wrong)
    for trust in (pve.trust, ["--insecure"], ["--fingerprint", pve.fingerprint]):
        pve.trust = trust
        assert pve.address("web") == "10.1.0.100"
    pve.trust = []
    assert f'"{wrong}" (from SSL_CERT_FILE)' in pve.failure("untrusted", "web")


def test_certificate_for_another_name(pve):
    pve.replace_certificate(["DNS:elsewhere.invalid"])
    assert "127.0.0.1" in pve.failure("untrusted", "web")
    assert not pve.requests

    for trust in (
        ["--insecure"],
        ["--fingerprint", pve.fingerprint],
        ["--fingerprint", pve.fingerprint.replace(":", "").lower()],
    ):
        pve.trust = trust
        assert pve.address("web") == "10.1.0.100"


def test_the_systems_roots_vouch_only_for_the_name_in_the_certificate(pve):
    """In a mount namespace of its own, the command finds our authority as the system's bundle."""
    script = 'mount --bind "$0" /etc/ssl/certs/ca-certificates.crt && exec "$@"'
    prefix = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, pve.ca_file]
    pve.trust = []
    assert pve.start("wait", "web", prefix=prefix).finish().json()["address"] == "10.1.0.100"

    pve.replace_certificate(["DNS:elsewhere.invalid"])
    assert pve.start("wait", "web", prefix=prefix).finish().json()["reason"] == "untrusted"


def test_wrong_fingerprint_gets_no_password(pve):
    pve.env = {"PM_USER": pve.username, "PM_PASS": pve.password}
    pve.trust += ["--fingerprint", "ab" * 32]
    assert pve.fingerprint in pve.failure("untrusted", "web")
    assert not pve.requests


def test_fingerprint_is_checked_on_every_connection(pve):
    vm = pve.add_vm(101, "db", guest=Boot(ipv4_after=None))
    pve.trust = ["--fingerprint", pve.fingerprint]
    wait = pve.start("wait", "db")
    vm.agent.wait_asked(2)
    held = pve.faults.hold("/agent/")
    held.wait_hit()
    trusted_connections = pve.connections
    pve.replace_certificate()
    pve.drop_connections()

    assert wait.finish().json()["reason"] == "untrusted"
    assert len({request.connection for request in pve.requests}) <= trusted_connections


SAVED_AS = {
    "bom-crlf": lambda pem: pem.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": lambda pem: pem.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": lambda pem: ("\ufeff" + pem).encode("utf-16-be"),
    "indented": lambda pem: ("ca: |\n  " + pem.replace("\n", "\n  ")).encode(),
    "one-line": lambda pem: pem.replace("\n", " ").encode(),
    "der": ssl.PEM_cert_to_DER_cert,
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_ca_file_as_people_save_it(pve, tmp_path, form):
    saved = tmp_path / "ca"
    saved.write_bytes(SAVED_AS[form](Path(pve.ca_file).read_text()))
    pve.trust = ["--ca-file", saved]
    assert pve.address("web") == "10.1.0.100"


def test_ca_file_with_several_authorities(pve, tmp_path):
    bundle = tmp_path / "bundle"
    other = Authority(tmp_path).certificate.path
    bundle.write_text(other.read_text() + Path(pve.ca_file).read_text())
    pve.trust = ["--ca-file", bundle]
    assert pve.address("web") == "10.1.0.100"


DAMAGE = {
    "no certificate": lambda pem: b"",
    "cut off": lambda pem: pem[:200].encode(),
    "damaged": lambda pem: (pem[:100] + pem[200:]).encode(),
    "byte order mark": lambda pem: pem.encode("utf-16-le"),
    "16 MiB": lambda pem: b" " * (17 << 20),
}


@pytest.mark.parametrize("cause", DAMAGE)
def test_unusable_ca_file(pve, tmp_path, cause):
    saved = tmp_path / "ca"
    saved.write_bytes(DAMAGE[cause](Path(pve.ca_file).read_text()))
    pve.trust = ["--ca-file", saved]
    message = pve.failure("untrusted", "web")
    assert cause in message and str(saved) in message


@pytest.mark.parametrize("form", ["plain", "indented", "utf-16"])
def test_a_bundle_of_many_authorities(pve, tmp_path, form):
    others = f"# Another\n{Path(Authority(tmp_path).certificate.path).read_text()}" * 150
    ours = textwrap.indent(Path(pve.ca_file).read_text(), "  " if form == "indented" else "")
    bundle = tmp_path / "bundle"
    pve.trust = ["--ca-file", bundle]
    bundle.write_text(others + ours, encoding="utf-16" if form == "utf-16" else "ascii")
    assert pve.address("web") == "10.1.0.100"
    bundle.write_text(others)
    assert pve.fingerprint in pve.failure("untrusted", "web")


def test_ca_file_is_ignored_beside_a_fingerprint(pve, tmp_path):
    (tmp_path / "empty").touch()
    pve.trust = ["--ca-file", tmp_path / "empty", "--fingerprint", pve.fingerprint]
    assert pve.address("web") == "10.1.0.100"


@pytest.fixture
def pipe(pve, tmp_path):
    path = tmp_path / "pipe"
    os.mkfifo(path)
    pve.trust = ["--ca-file", path]
    return path


def test_ca_file_from_a_pipe(pve, pipe):
    wait = pve.start("wait", "web")
    # More than a pipe holds, so that it is read in pieces.
    pipe.write_bytes(Path(pve.ca_file).read_bytes().rjust(1 << 20, b"\n"))
    assert wait.finish().json()["address"] == "10.1.0.100"


def test_pipe_that_ends_with_nothing(pve, pipe):
    wait = pve.start("wait", "web")
    pipe.write_bytes(b"")
    result = wait.finish().json()
    assert result["reason"] == "untrusted" and "no certificate" in result["message"]


def test_stalled_pipe_holds_up_no_deadline(pve, pipe):
    assert pve.start("wait", "-t", "200ms", "web").finish().returncode == 124
    assert pve.connections == 0


class Tunnel(socketserver.StreamRequestHandler):
    """An HTTP proxy that leads to the simulator, whatever it is asked for."""

    def handle(self):
        self.server.heads.append(b"".join(iter(self.rfile.readline, b"\r\n")).decode())
        with (
            socket.create_connection(self.server.target) as upstream,
            contextlib.suppress(OSError),
        ):
            self.wfile.write(b"HTTP/1.1 200 Connection established\r\n\r\n")
            other_end = {upstream: self.connection, self.connection: upstream}
            while data := (end := select.select(list(other_end), [], [])[0][0]).recv(65536):
                other_end[end].sendall(data)


@pytest.fixture
def proxy(pve):
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Tunnel) as server:
        server.daemon_threads, server.heads = True, []
        server.target = ("127.0.0.1", pve.port)
        server.url = f"http://127.0.0.1:{server.server_address[1]}"
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("variable", ["https_proxy", "HTTPS_PROXY", "ALL_PROXY"])
def test_proxy_sees_no_credential(pve, proxy, variable):
    pve.env[variable] = proxy.url
    pve.trust = ["--fingerprint", pve.fingerprint]
    assert pve.address("web") == "10.1.0.100"
    assert proxy.heads[0].startswith(f"CONNECT 127.0.0.1:{pve.port} ")
    assert "PVEAPIToken" not in "".join(proxy.heads)


def test_no_proxy(pve, proxy):
    pve.env |= {"https_proxy": proxy.url, "no_proxy": "127.0.0.1"}
    assert pve.address("web") == "10.1.0.100"
    assert not proxy.heads


def test_malformed_proxy_keeps_its_password(pve):
    pve.env["https_proxy"] = "http://me:hunter2@127.0.0.1:port"
    message = pve.failure("unreachable", "web")
    assert "proxy" in message and "hunter2" not in message
