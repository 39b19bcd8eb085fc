"""Logging in to a real Debian guest with real clients, from its host and from another machine.

The tests share one VM. The last test makes it anew, with the same name and address.
"""

import json
import re
import shlex
import shutil
from types import SimpleNamespace

import pytest

from lab import tools
from lab.debian import BOOT_PATIENCE
from support.paths import BUILD
from support.process import Process
from support.ssh_keys import make_key, write_ssh_config
from support.terraform import Project, find_program

pytestmark = pytest.mark.long

ADDRESS = "192.168.122.210"
NETWORK = json.dumps({"version": 2, "ethernets": {"eth0": {"addresses": [f"{ADDRESS}/24"]}}})
HOST_KEY = "/etc/ssh/ssh_host_ed25519_key.pub"


class Site:
    """The VM "web", the host that it runs on, and a user's key and ssh configuration."""

    def __init__(self, lab, folder):
        self.lab = lab
        self.folder = folder
        self.host = lab.ssh_host()
        self.config = write_ssh_config(folder, "root")
        self.user_data = json.dumps({"ssh_authorized_keys": [make_key(folder / "key")]})
        self.guest = None

    def make_vm(self):
        if self.guest:
            self.lab.remove(self.guest)
        nics = ["network,52:54:00:2e:06:6f"]
        self.guest = self.lab.debian_guest(
            "web", user_data=self.user_data, network_config=NETWORK, nics=nics
        )


@pytest.fixture(scope="module")
def site(debian_image, module_lab, tmp_path_factory):
    made = Site(module_lab, tmp_path_factory.mktemp("client"))
    made.make_vm()
    return made


def make_client(place, site, environment):
    is_remote = place == "remote"
    prefix = site.host.prefix if is_remote else ()
    variables = environment | {
        "PATH": f"{BUILD}:{environment['PATH']}",
        "GUESTIP_URI": site.host.uri if is_remote else site.lab.uri,
    }

    def run(*argv, status=0):
        process = Process([*prefix, *argv], env=variables, cwd=site.folder)
        result = process.finish(2 * BOOT_PATIENCE)
        assert result.returncode == status, str(process)
        return result

    def ssh(command, status=0):
        options = ["-q", "-t", str(BOOT_PATIENCE)]
        return run(
            "guestip", "ssh", *options, "web", "--", "-F", site.config, command, status=status
        )

    return SimpleNamespace(run=run, ssh=ssh, is_remote=is_remote, prefix=prefix, env=variables)


@pytest.fixture(params=["local", "remote"])
def client(request, site, environment):
    return make_client(request.param, site, environment)


def test_a_first_login_needs_no_prompt(site, client):
    assert client.ssh("hostname -I; exit 7", status=7).stdout.split()[0] == ADDRESS
    assert not (site.folder / "known_hosts").exists()


def test_another_machine_at_that_address_is_refused(site, client):
    redirect = ["OUTPUT", "-t", "nat", "-p", "tcp", "-d", ADDRESS, "--dport", "22", "-j", "DNAT"]
    redirect += ["--to-destination", site.host.address]
    tools.run("iptables", "-I", *redirect)
    try:
        by_name = client.run("ssh", "-F", site.config, "web.vm", "true", status=255)
        for result in (client.ssh("true", status=255), by_name):
            assert "Host key verification failed" in result.stderr
    finally:
        tools.run("iptables", "-D", *redirect)


def test_scp_and_rsync(site, client, tmp_path):
    """The guest has no rsync, so scp brings this machine's, with its libraries."""
    rsync = shutil.which("rsync") or pytest.skip("rsync is not installed")
    libraries = re.findall(r"(/\S+) \(0x", tools.run("ldd", rsync))
    loader = next(path for path in libraries if "/ld-" in path).rsplit("/", 1)[1]
    client.run("scp", "-F", site.config, rsync, *libraries, "web.vm:/root/")

    there = f"--rsync-path=/root/{loader} --library-path /root /root/rsync"
    client.run(rsync, "-e", f"ssh -F {site.config}", there, "web.vm:/usr/lib/os-release", tmp_path)
    assert "ID=debian" in (tmp_path / "os-release").read_text()


def test_terraform_remote_exec(site, client, tmp_path):
    program = tmp_path / "tofu.sh"
    program.write_text(
        f'#!/bin/sh\nexec {shlex.join([*client.prefix, str(find_program("tofu"))])} "$@"\n'
    )
    program.chmod(0o755)
    bastion = f"""
        bastion_host        = "{site.host.address}"
        bastion_user        = "admin"
        bastion_private_key = file("{site.host.key_file}")"""
    # Terraform checks a bastion against host_key too, which it reads as lines of known_hosts.
    bastion_key = site.host.key_file.with_name("host-key.pub").read_text().strip()
    bastion_line = f"\\n{site.host.address} {bastion_key}" if client.is_remote else ""
    project = Project(program, tmp_path / "project", client.env)
    project.write(f"""
        resource "guestip_wait" "web" {{
          uri            = "{client.env["GUESTIP_URI"]}"
          vm             = "web"
          ssh            = true
          read_host_keys = true

          connection {{
            host        = self.address
            host_key    = "${{self.host_keys[0]}}{bastion_line}"
            private_key = file("{site.folder}/key")
            timeout     = "3m"
            {bastion if client.is_remote else ""}
          }}
          provisioner "remote-exec" {{
            inline = ["echo I am $(id -un)"]
          }}
        }}""")
    try:
        result = project.start_apply().finish(BOOT_PATIENCE)
    finally:
        project.close()
    assert result.returncode == 0, result.stderr
    assert "Checking Host Key: true" in result.stdout
    assert "I am root" in result.stdout


def test_ansible_ping(site, client):
    ansible = shutil.which("ansible") or pytest.skip("ansible is not installed")
    variables = {
        "ansible_ssh_args": f"-F {site.config}",
        "ansible_ssh_pipelining": True,
        "ansible_python_interpreter": "/usr/bin/python3",
    }
    command = [ansible, "all", "-i", "web.vm,", "-m", "ping", "-T", "120"]
    assert '"ping": "pong"' in client.run(*command, "-e", json.dumps(variables)).stdout


def test_a_vm_that_is_made_anew_is_let_in_with_its_new_key(site, environment):
    """The remote client comes first here, so that it too meets a first boot."""
    local, remote = (make_client(place, site, environment) for place in ("local", "remote"))
    old_key = site.guest.run(f"cat {HOST_KEY}").split()[1]
    (site.folder / "known_hosts").write_text(f"web,{ADDRESS} ssh-ed25519 {old_key}\n")

    site.make_vm()
    new_key = remote.ssh(f"cat {HOST_KEY}").stdout.split()[1]
    assert new_key != old_key
    assert local.ssh(f"cat {HOST_KEY}").stdout.split()[1] == new_key
    assert new_key in local.run("ssh", "-F", site.config, "web.vm", f"cat {HOST_KEY}").stdout
