"""A scripted agent whose guest is at 10.0.0.2, and a real sshd at that address."""

import tempfile
from pathlib import Path

import pytest

from sim.agent import Agent
from sim.network import interface, linux
from support.ssh_keys import make_key, write_ssh_config


@pytest.fixture
def folder():
    """A folder whose path is short enough for sockets, with a client's key and a server's."""
    with tempfile.TemporaryDirectory(prefix="gi") as name:
        path = Path(name)
        make_key(path / "key")
        make_key(path / "host-key")
        write_ssh_config(path, "guest")
        yield path


@pytest.fixture
def host_key(folder):
    return (folder / "host-key.pub").read_text().strip()


@pytest.fixture
def agent(folder, host_key):
    interfaces = linux(interface("ens3", "52:54:00:2e:06:6f", "10.0.0.2/24"))
    files = {"/etc/ssh/ssh_host_ed25519_key.pub": f"{host_key} root@web\n"}
    with Agent(interfaces=interfaces, files=files).listen(folder / "agent") as made:
        made.uri = f"qga://{made.path}"
        yield made


@pytest.fixture
def with_sshd(folder):
    """A command prefix that gives a private network with the sshd in it.

    No command may connect to the guest's address outside such a network.
    """
    return [Path(__file__).with_name("with-sshd"), folder]
