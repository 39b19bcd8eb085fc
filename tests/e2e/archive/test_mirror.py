"""OpenTofu installs the providers from the network mirror, where guestip was never installed."""

import functools
import http.server
import json
import shutil
import ssl
import subprocess
import threading

import pytest

from sim.certificates import Authority
from sim.proxmox import Proxmox
from support.proxmox_site import block
from support.terraform import find_program

pytestmark = [pytest.mark.long, pytest.mark.plain]

INSTALLED_MIRROR = "/opt/guestip/share/terraform/plugins"
FIRST_RELEASES_HASH = "h1:kOZRBzAid1Q5km850ULg66VYlZbXpkh+HufkN8Hx85M="


@pytest.fixture
def mirror(dist, tmp_path):
    """Serves build-dist/mirror. OpenTofu takes only HTTPS."""
    authority = Authority(tmp_path)
    certificate = authority.issue()
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate.path, certificate.key)
    files = functools.partial(http.server.SimpleHTTPRequestHandler, directory=dist / "mirror")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), files) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.url = f"https://127.0.0.1:{server.server_port}/"
        server.roots = authority.certificate.path.read_text()
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


class Workplace:
    """A project that waits for the agent, on a Debian that has only OpenTofu and the archive."""

    def __init__(self, root, mirror, agent):
        self.root = root
        self.mirror = mirror
        root.shared |= {"/usr/bin/tofu": find_program("tofu"), "/agent.sock": agent.path}
        root.write("/etc/ssl/certs/ca-certificates.crt", mirror.roots)
        root.write(
            "/project/main.tf",
            'resource "guestip_wait" "web" { uri = "qga:///agent.sock" }\n'
            'output "address" { value = guestip_wait.web.address }\n',
        )

    def require(self, *names, version=">= 0"):
        sources = {n: {"source": f"terraform.local/guestip/{n}", "version": version} for n in names}
        text = json.dumps({"terraform": {"required_providers": sources}})
        self.root.write("/project/providers.tf.json", text)

    def init_from(self, method, status=0):
        self.root.write("/tofurc", f"provider_installation {{\n  {method}\n}}\n")
        self.root.run("busybox", "rm", "-rf", "/project/.terraform")
        return self.tofu("init", status=status)

    def init_from_network(self, status=0):
        return self.init_from(f'network_mirror {{ url = "{self.mirror.url}" }}', status)

    def init_from_archive(self):
        return self.init_from(f'filesystem_mirror {{ path = "{INSTALLED_MIRROR}" }}')

    def tofu(self, *arguments, status=0):
        env = {"TF_CLI_CONFIG_FILE": "/tofurc", "PATH": "/opt/guestip/bin:/usr/bin:/bin"}
        return self.root.run(
            "tofu", "-chdir=/project", *arguments, env=env, status=status, proc=True
        )

    def assert_applies(self):
        self.tofu("plan", "-out=plan")
        self.tofu("apply", "plan")
        assert self.tofu("output", "-raw", "address").stdout == "10.0.0.5"


@pytest.fixture
def workplace(make_root, mirror, agent):
    return Workplace(make_root("trixie"), mirror, agent)


def test_the_zips_need_nothing_installed(workplace, version):
    del workplace.root.shared["/opt/guestip"]
    workplace.require("guestip")
    assert f"guestip/guestip v{version} (verified checksum)" in workplace.init_from_network().stdout
    workplace.assert_applies()


def test_a_cloud_init_disk_needs_none_of_the_hosts_encodings(workplace):
    (encodings,) = workplace.root.folder.glob("usr/lib/*/gconv")
    shutil.rmtree(encodings)
    with Proxmox(time_scale=0.01) as pve:
        token_id, _, secret = pve.token.partition("=")
        url = f"https://127.0.0.1:{pve.port}/api2/json"
        login = {"pm_api_token_id": token_id, "pm_api_token_secret": secret}
        disk = {"name": "a", "pve_node": "pve1", "storage": "local", "user_data": "#cloud-config"}
        workplace.root.write(
            "/project/main.tf",
            block('provider "proxmox"', pm_api_url=url, pm_tls_insecure=True, **login)
            + block('resource "proxmox_cloud_init_disk" "a"', **disk),
        )
        workplace.require("proxmox")
        workplace.init_from_network()
        workplace.tofu("apply", "-auto-approve")
        assert "user-data".encode("utf-16-be") in pve.file("local:iso/tf-ci-a.iso").read_bytes()


def test_a_project_locked_to_the_first_release(workplace):
    workplace.require("guestip", version="0.1.0")
    workplace.init_from_archive()
    lock = workplace.root.folder / "project/.terraform.lock.hcl"
    assert FIRST_RELEASES_HASH in lock.read_text()
    workplace.init_from_network()
    workplace.assert_applies()


def test_one_lock_file_for_an_installation_and_the_mirror(workplace):
    workplace.require("guestip")
    workplace.init_from_archive()
    workplace.tofu("providers", "lock", f"-net-mirror={workplace.mirror.url}")
    workplace.init_from_network()
    workplace.init_from_archive()
    workplace.assert_applies()


def test_each_release_has_its_sums(dist, version):
    folders = sorted((dist / "registry").iterdir())
    assert {"guestip", "libvirt", "proxmox"} <= {folder.name for folder in folders}
    for folder in folders:
        sums = f"terraform-provider-{folder.name}_{version}_SHA256SUMS"
        checked = subprocess.check_output(["sha256sum", "--check", sums], cwd=folder, text=True)
        assert ".zip: OK" in checked and "_manifest.json: OK" in checked
