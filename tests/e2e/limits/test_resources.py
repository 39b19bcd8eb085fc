"""However few descriptors or threads it may have, guestip answers or says what it lacks."""

import contextlib
import os

import pytest

from lab.tools import STATE
from sim.agent import Agent
from sim.network import interface, linux
from sim.proxmox import Proxmox
from support.faulty_proxy import FaultyProxy
from support.scripted_domains import scripted_domains

pytestmark = pytest.mark.plain

NIC = interface("eth0", "52:54:00:10:00:01", "10.0.0.2")
# Below this, the dynamic loader fails before any of guestip runs.
FEWEST_DESCRIPTORS = 4


def sweep(guestip, prefixes, advice, *arguments, **options):
    """Runs under each limit, of which the last must be enough."""
    for prefix in prefixes:
        result = guestip.run("get", "--timeout=20s", *arguments, prefix=prefix, **options)
        assert result.returncode in (0, 1, 3), result.stderr
        assert result.returncode == 0 or advice in result.stderr, result.stderr
    assert result.returncode == 0, result.stderr


def with_descriptors(limit):
    return ["prlimit", f"--nofile={limit}:{limit}"]


def sweep_descriptors(guestip, most, *arguments, **options):
    prefixes = map(with_descriptors, range(FEWEST_DESCRIPTORS, most + 1))
    sweep(guestip, prefixes, "ulimit -n", *arguments, **options)


def test_descriptors_for_sockets(guestip, tmp_path):
    with contextlib.ExitStack() as stack:
        paths = [tmp_path / str(n) for n in range(12)]
        for path in paths:
            stack.enter_context(Agent(interfaces=linux(NIC)).listen(path))
        sweep_descriptors(guestip, 26, *(f"qga://{path}" for path in paths))


def test_descriptors_for_proxmox(guestip):
    with Proxmox(time_scale=0.01) as pve:
        pve.add_vm(100, "web", net0="virtio=52:54:00:10:00:01,bridge=vmbr0")
        target = f"proxmox://localhost:{pve.port}#web"
        token = {"PROXMOX_VE_API_TOKEN": pve.token}
        sweep_descriptors(guestip, 20, "--ca-file", pve.ca_file, target, env=token)


def test_descriptors_for_libvirt(lab, guestip):
    with scripted_domains(lab, [f"web-{n}" for n in range(4)]) as agents:
        for agent in agents.values():
            agent.set(delay=0.02)
        arguments = ["--source=agent", *agents]
        sweep_descriptors(guestip, 26, *arguments)

        # Any connection beyond one for queries and one for agents could starve those two.
        path = f"{STATE}/proxy"
        with FaultyProxy("/run/libvirt/libvirt-sock", seed=0, rate=0, path=path) as proxy:
            arguments += ["-c", f"qemu+unix:///system?socket={path}"]
            sweep(guestip, [with_descriptors(32)], "ulimit -n", *arguments)
            assert proxy.count_connections() == 2


def test_threads(guestip):
    if os.geteuid() != 0 or os.environ.get("LAB_ROOT") == "no":
        pytest.skip("needs root, to become a user who has no other threads")
    unused_id = 1_000_000 + os.getpid() + int.from_bytes(os.urandom(2), "big")
    as_new_user = ["setpriv", f"--reuid={unused_id}"]
    as_new_user += ["--inh-caps=+dac_override", "--ambient-caps=+dac_override"]
    prefixes = [[*as_new_user, "prlimit", f"--nproc={n}"] for n in range(1, 13)]
    sweep(guestip, prefixes, "ulimit -u", "-c", "test:///default", "test")
