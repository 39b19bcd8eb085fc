"""--port and --ssh. A guest's address cannot be loopback, so this file runs itself again in a
network namespace, with the server, the guest's listener and guestip all inside."""

import os
import socket
import subprocess
import sys

import pytest

from sim.certificates import Authority
from sim.vsphere.scripted import Scripted
from sim.vsphere.values import net
from support.command import Guestip
from support.outcomes import assert_ready
from support.paths import BUILD, ROOT
from support.process import PATIENCE, Process

NAMESPACE = ["unshare", "--map-root-user", "--net"]


def follow_an_address_that_changes(folder, option):
    for command in ("link set lo up", "address add 192.0.2.10/32 dev lo"):
        subprocess.run(["ip", *command.split()], check=True)

    guestip = Guestip(BUILD / "guestip", dict(os.environ))
    with Scripted(Authority(folder)) as server, socket.create_server(("192.0.2.10", 22)) as sshd:
        vm = server.add("web", "192.0.2.9/24")
        target = f"vsphere://127.0.0.1:{server.port}#web"
        waiting = guestip.start(
            *("wait", "-t", "100", "--format", "json", "--ca-file", server.ca_file, option, target),
            env={"VSPHERE_USER": "user", "VSPHERE_PASSWORD": "password"},
        )
        waiting.wait_for_stderr("port-closed")
        server.set(vm, {"guest.net": net(["192.0.2.10/24"])})

        sshd.settimeout(PATIENCE)
        with sshd.accept()[0] as connection:
            if option == "--ssh":
                connection.sendall(b"SSH-2.0-test\r\n")
            assert_ready(waiting.finish(), "192.0.2.10")
    guestip.close()


@pytest.mark.parametrize("option", ["--port=22", "--ssh"])
def test_the_probe_follows_an_address_that_changes(environment, tmp_path, option):
    if subprocess.run([*NAMESPACE, "true"], check=False).returncode != 0:
        pytest.skip("needs a network namespace")
    settings = {
        "PATH": f"{environment['PATH']}:/usr/sbin:/sbin",
        "PYTHONPATH": f"{ROOT / 'tests'}:{ROOT / 'tests/e2e'}",
        "GUESTIP_BUILD": str(BUILD),
    }
    inner = Process(
        [*NAMESPACE, sys.executable, __file__, tmp_path, option], env=environment | settings
    )
    assert inner.finish().returncode == 0, inner


if __name__ == "__main__":
    follow_an_address_that_changes(*sys.argv[1:])
