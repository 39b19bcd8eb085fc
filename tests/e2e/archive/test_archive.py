"""The archive's programs, on systems that have nothing of what they were built with."""

import json
import socket
import socketserver
import threading
from pathlib import Path

import pytest

from lab import inside_lab
from sim.certificates import Authority
from sim.proxmox import Proxmox
from sim.vsphere.vcsim import PASSWORD, USER, Vcsim

pytestmark = [pytest.mark.long, pytest.mark.plain]

GUESTIP = "/opt/guestip/bin/guestip"
PROVIDER = "/opt/guestip/bin/terraform-provider-guestip"
WITHOUT_LIBVIRT = ["busybox", "bookworm", "trixie"]
# Debian 11 has an older glibc and GLib than the archive, and Debian 13 has newer ones.
WITH_LIBVIRT = ["bullseye+libvirt", "bookworm+libvirt", "trixie+libvirt"]
DEBIAN_CA_BUNDLE = "/etc/ssl/certs/ca-certificates.crt"


@pytest.fixture(scope="module")
def pve():
    with Proxmox(time_scale=0.01) as cluster:
        cluster.replace_certificate(["DNS:pve.test"])
        cluster.add_vm(100, "web")
        yield cluster


@pytest.fixture(scope="module")
def vcsim(tmp_path_factory):
    with Vcsim(Authority(tmp_path_factory.mktemp("authority"))) as server:
        server.report(server.vm(server.names[0]), "192.0.2.10/24")
        yield server


def ask_proxmox(root, pve, status=0):
    target = f"proxmox://pve.test:{pve.port}#web"
    env = {"PROXMOX_VE_API_TOKEN": pve.token}
    return root.run(GUESTIP, "wait", "-q", "-t", "60", target, env=env, status=status)


def require(root, provider):
    root.write("/project/main.tf", f"terraform {{\nrequired_providers {{\n{provider}\n}}\n}}\n")


def assert_only_prints(result, text):
    """Standard error must be empty, since the dynamic loader warns there of a wrong library."""
    assert (result.stdout, result.stderr) == (f"{text}\n", "")


@pytest.mark.parametrize("kind", WITHOUT_LIBVIRT + WITH_LIBVIRT)
def test_servers_by_name_and_an_agent(make_root, kind, pve, vcsim, agent):
    root = make_root(kind)
    root.write("/etc/hosts", "127.0.0.1 localhost pve.test\n")
    root.write(DEBIAN_CA_BUNDLE, Path(pve.ca_file).read_text() + vcsim.ca_file.read_text())
    root.shared["/agent.sock"] = agent.path

    assert_only_prints(ask_proxmox(root, pve), "10.1.0.100")
    target = f"vsphere://localhost:{vcsim.port}#{vcsim.names[0]}"
    login = {"VSPHERE_USER": USER, "VSPHERE_PASSWORD": PASSWORD}
    assert_only_prints(root.run(GUESTIP, "wait", "-q", target, env=login), "192.0.2.10")
    assert_only_prints(root.run(GUESTIP, "wait", "-q", "qga:///agent.sock"), "10.0.0.5")
    for name in "guestip", "proxmox":
        assert json.loads(root.run(PROVIDER, "--schema", name).stdout)


@pytest.mark.parametrize("kind", WITH_LIBVIRT)
def test_the_hosts_libvirt(make_root, kind):
    root = make_root(kind)
    result = root.run(GUESTIP, "get", "--format", "json", "test:///default#test")
    assert (result.json()["status"], result.stderr) == ("ready", "")
    assert "libvirt_domain" in root.run(PROVIDER, "--schema", "libvirt").stdout


@pytest.mark.parametrize("kind", WITHOUT_LIBVIRT)
def test_without_libvirt_it_says_what_to_install(make_root, kind):
    root = make_root(kind)
    for command in [GUESTIP, "get", "test:///default#test"], [PROVIDER, "--schema", "libvirt"]:
        assert "libvirt0 on Debian" in root.run(*command, status=1).stderr


def test_libraries_where_alpine_keeps_its_own_are_never_loaded(make_root):
    root = make_root("busybox")
    for name in "libvirt.so.0", "libglib-2.0.so.0", "libc.so.6", "ld-linux-x86-64.so.2":
        for folder in "/lib", "/usr/lib":
            root.write(f"{folder}/{name}", "made for musl")
    message = root.run(GUESTIP, "get", "test:///default#test", status=1).stderr
    assert "libvirt.so.0: cannot open shared object file" in message and "On Alpine" in message


@pytest.mark.parametrize(
    "bundle",
    [
        "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
        "/etc/pki/tls/certs/ca-bundle.crt",
        "/etc/ssl/ca-bundle.pem",
        "/etc/ssl/cert.pem",
    ],
)
def test_other_distributions_ca_bundles(make_root, pve, bundle):
    root = make_root("busybox")
    root.write("/etc/hosts", "127.0.0.1 pve.test\n")
    assert f"--fingerprint {pve.fingerprint}" in ask_proxmox(root, pve, status=1).stderr
    root.write(bundle, Path(pve.ca_file).read_text())
    assert_only_prints(ask_proxmox(root, pve), "10.1.0.100")


class EveryNameIsLoopback(socketserver.BaseRequestHandler):
    """A DNS server that answers every query for an IPv4 address with 127.0.0.1."""

    def handle(self):
        query, server = self.request
        question = query[12 : query.index(0, 12) + 5]
        wants_ipv4 = question.endswith(b"\0\1\0\1")
        header = query[:2] + bytes([0x81, 0x80, 0, 1, 0, wants_ipv4, 0, 0, 0, 0])
        answer = b"\xc0\x0c\0\1\0\1\0\0\0\0\0\4" + socket.inet_aton("127.0.0.1")
        server.sendto(header + question + (answer if wants_ipv4 else b""), self.client_address)


@pytest.mark.lab
def test_names_from_dns(make_root, pve):
    if not inside_lab():
        pytest.skip("needs the lab's port 53: run it with tests/lab/pytest")
    root = make_root("busybox")
    root.write("/etc/resolv.conf", "nameserver 127.0.0.54\n")
    root.write(DEBIAN_CA_BUNDLE, Path(pve.ca_file).read_text())
    with socketserver.UDPServer(("127.0.0.54", 53), EveryNameIsLoopback) as dns:
        threading.Thread(target=dns.serve_forever, daemon=True).start()
        try:
            assert_only_prints(ask_proxmox(root, pve), "10.1.0.100")
        finally:
            dns.shutdown()


def test_any_folder_and_through_a_link(make_root, version):
    root = make_root("busybox")
    root.shared = {"/a b:c$ORIGIN": root.shared["/opt/guestip"]}
    (root.folder / "bin/other-name").symlink_to("../a b:c$ORIGIN/bin/guestip")
    assert_only_prints(root.run("sh", "-c", "other-name --version"), f"guestip {version}")


def test_a_copy_of_the_program_alone_says_what_it_lacks(make_root):
    root = make_root("busybox")
    result = root.run("sh", "-c", f"busybox cp {GUESTIP} /bin; guestip --version", status=126)
    assert "Keep all of the archive's folders together" in result.stderr


def test_utf16_needs_nothing_of_the_host(make_root, agent):
    root = make_root("busybox")
    reply = json.dumps({"return": agent.interfaces})
    (root.folder / "reply.json").write_bytes(reply.encode("utf-16"))
    assert_only_prints(root.run(GUESTIP, "check", "/reply.json"), "10.0.0.5")


def test_a_child_inherits_only_what_the_user_set(make_root):
    root = make_root("busybox")
    root.write("/bin/tofu", "#!/bin/sh\n/bin/busybox env >/environment\nexit 1\n")
    (root.folder / "bin/tofu").chmod(0o755)
    require(root, 'proxmox = { source = "bpg/proxmox" }')
    command = [GUESTIP, "terraform", "use", "--init", "--chdir", "/project"]
    assert "`tofu init` failed" in root.run(*command, env={"MINE": "kept"}, status=1).stderr
    inherited = (root.folder / "environment").read_text()
    assert "MINE=kept" in inherited and "LD_" not in inherited and "/opt/guestip" not in inherited


def test_every_bundled_package_has_its_licence(unpacked):
    folder = unpacked / "share/doc/guestip/licences"
    rows = (folder / "README").read_text().partition("PACKAGE SOURCE=VERSION\n")[2].splitlines()
    packages = {row.split()[0] for row in rows}
    assert {"libc6", "libglib2.0-0"} <= {name.removesuffix("t64") for name in packages}
    assert all((folder / name).stat().st_size for name in packages)
    assert (folder / "common-licenses/LGPL-2.1").exists()


def test_terraform_use_finds_the_provider_of_the_archive(make_root):
    root = make_root("trixie+libvirt")
    require(root, 'libvirt = { source = "dmacvicar/libvirt", version = "0.8.3" }')
    root.run(GUESTIP, "terraform", "use", "--chdir", "/project")
    link = root.folder / "project/.terraform/guestip/terraform-provider-guestip"
    assert link.readlink() == Path(PROVIDER)
