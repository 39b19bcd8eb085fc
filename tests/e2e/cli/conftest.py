"""Things for the command to look at: saved replies, agents' sockets and a simulated cluster."""

import contextlib
import itertools
import json
import tempfile
from pathlib import Path

import pytest

from sim.agent import Agent
from sim.network import interface, linux, slaac
from sim.proxmox import Proxmox

MAC = "52:54:00:2e:06:6f"


class Guest(Agent):
    """An agent with one NIC, which always has its link-local address."""

    def uri(self, name=None):
        return f"qga://{self.path}" + (f"#{name}" if name else "")

    def give(self, *addresses):
        self.set(interfaces=linux(interface("ens3", MAC, slaac(MAC), *addresses)))


@pytest.fixture
def sockets():
    """A folder whose path is short enough for sockets."""
    with tempfile.TemporaryDirectory(prefix="gi") as folder:
        yield Path(folder)


@pytest.fixture
def guest(sockets):
    """Makes a Guest with those addresses; other arguments are an Agent's."""
    numbers = itertools.count()
    with contextlib.ExitStack() as stack:

        def make(*addresses, file=None, **script):
            made = Guest(**script)
            made.give(*addresses)
            return stack.enter_context(made.listen(sockets / (file or str(next(numbers)))))

        yield make


@pytest.fixture
def check(guestip):
    """Runs `check` on bytes, or on a list of interfaces."""

    def run(reply, *options):
        data = reply if isinstance(reply, bytes) else json.dumps({"return": reply})
        return guestip("check", "-", *options, input=data)

    return run


@pytest.fixture
def pve(guestip):
    """A cluster that is the command's default hypervisor, once `trust` is among its options."""
    with Proxmox(time_scale=0.01) as cluster:
        cluster.uri = f"proxmox://127.0.0.1:{cluster.port}"
        cluster.trust = ("--ca-file", cluster.ca_file)
        guestip.environment |= {"GUESTIP_URI": cluster.uri, "PROXMOX_VE_API_TOKEN": cluster.token}
        yield cluster
