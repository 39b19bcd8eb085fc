"""Each back end through a proxy that drops, delays, splits, truncates and resets at random.

Whatever happens, a run must end, and report either the VM's own address or a reason that a bad
connection explains. The sanitizers catch crashes and leaks. A run here may time out, so it is
test_recovery.py that demands that each back end recovers.

To repeat some runs alone, give their seeds, as in FAULT_SEEDS=17,40.
"""

import os
import queue
import random
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from sim.agent import Agent
from sim.certificates import Authority
from sim.network import interface, linux, slaac
from sim.proxmox import Proxmox
from sim.vsphere.scripted import Scripted
from support.faulty_proxy import FAULTS, LOSSES, FaultyProxy
from support.process import PATIENCE

AT_ONCE = 8
HUNG_AFTER = 30  # seconds past the deadline
REHEARSAL = -1  # the seed of a run with no faults
MAC = "52:54:00:2e:06:6f"
LIBVIRTD = "/run/libvirt/libvirt-sock"

# With the agent out of reach, another source may have seen only a link-local address.
TRANSIENT = {"unreachable", "agent-silent", "bad-reply", "no-address", "rules-unmet", "unsettled"}
REASONS = {"ready": {None}, "timeout": TRANSIENT, "failed": {"unreachable"}}
EXIT_STATUS = {"failed": 1, "timeout": 124, "ready": 0}  # with several VMs, the earliest here wins

LONG = pytest.param(1000, marks=pytest.mark.long)


class Campaign:
    """Makes seeded runs of the command, several at a time, and counts their faults and outcomes."""

    def __init__(self, guestip, folder):
        self.guestip, self.folder = guestip, folder
        self.faults, self.outcomes = [], []
        self.pace = 1  # seconds that a run needs on this machine

    def wait(self, seed, server, uri, addresses, *options, env=None):
        """Runs and checks one wait. `addresses` is by VM name, and `uri` has {} for the proxy."""
        dice = random.Random(seed)
        path = None if isinstance(server, int) else str(self.folder / f"proxy{seed}")
        # The shortest deadline falls in the middle of a call. The others leave time to recover.
        deadline = self.pace * dice.choice([0.2, 2, 2, 4, 4])
        rate = dice.choice([0.05, 0.1, 0.2])
        if seed == REHEARSAL:
            deadline, rate = PATIENCE, 0
        timing = ["-t", f"{deadline:.3f}", "--settle", "200ms"]

        with FaultyProxy(server, seed, rate, path) as proxy:
            targets = [f"{uri.format(proxy.address)}#{name}" for name in addresses]
            words = ["wait", "--format=json", *timing, *options, *targets]
            result = self.guestip.run(*words, env=env, timeout=deadline + HUNG_AFTER)

        story = f"seed {seed}, after {dict(proxy.injected)}: {result}"
        vms = result.json_lines()
        assert sorted(vm["vm"] for vm in vms) == sorted(addresses), story
        for vm in vms:
            assert vm["reason"] in REASONS[vm["status"]], story
            assert vm["address"] == (None if vm["reason"] else addresses[vm["vm"]]), story
        statuses = [vm["status"] for vm in vms]
        worst = next(status for status in EXIT_STATUS if status in statuses)
        assert result.returncode == EXIT_STATUS[worst], story

        self.faults += proxy.injected.elements()
        self.outcomes.append((worst, "after a loss" if LOSSES & set(proxy.injected) else "whole"))

    def run(self, runs, one_run):
        """Times a run with no faults, which scales the deadlines, and then runs each seed."""
        started = time.monotonic()
        one_run(REHEARSAL)
        self.pace = max(self.pace, time.monotonic() - started)
        assert self.outcomes.pop() == ("ready", "whole")

        chosen = os.environ.get("FAULT_SEEDS")
        seeds = [int(seed) for seed in chosen.split(",")] if chosen else range(runs)
        with ThreadPoolExecutor(AT_ONCE) as pool:
            attempts = [pool.submit(one_run, seed) for seed in seeds]
        failures = [repr(attempt.exception()) for attempt in attempts if attempt.exception()]

        print(Counter(self.faults), Counter(self.outcomes), sep="\n")
        assert not failures, f"{len(failures)} runs failed:\n" + "\n".join(failures[:5])
        if len(seeds) >= 100:
            assert set(self.faults) == set(FAULTS)
            assert self.outcomes.count(("ready", "after a loss")) > len(seeds) / 20


@pytest.fixture
def campaign(guestip):
    with tempfile.TemporaryDirectory(prefix="gi") as folder:  # short enough for sockets
        yield Campaign(guestip, Path(folder))


@pytest.mark.parametrize("runs", [16, LONG])
def test_qga(campaign, runs):
    # Runs take turns at each socket. Each has its own address, so one that used a reply left over
    # from the run before would report a wrong address.
    agents = [Agent().listen(campaign.folder / f"agent{n}") for n in range(AT_ONCE)]
    idle = queue.SimpleQueue()
    for agent in agents:
        idle.put(agent)

    def one_run(seed):
        address = f"10.0.{1 + seed // 100}.{100 + seed % 100}"
        decoy = interface("docker0", "02:42:00:00:00:01", "172.17.0.1")
        agent = idle.get()
        try:
            agent.set(interfaces=linux(decoy, interface("eth0", MAC, slaac(MAC), address)))
            campaign.wait(seed, str(agent.path), "qga://{}", {"web": address})
        finally:
            idle.put(agent)

    try:
        campaign.run(runs, one_run)
    finally:
        for agent in agents:
            agent.close()


@pytest.mark.parametrize("runs", [8, LONG])
def test_proxmox(campaign, runs):
    with Proxmox(nodes=2, time_scale=0.01) as pve:
        pve.add_vm(100, "web")
        pve.add_vm(101, "db", node="pve2")
        addresses = {"web": "10.1.0.100", "db": "10.1.0.101"}
        logins = [
            {"PROXMOX_VE_API_TOKEN": pve.token},
            {"PM_USER": pve.username, "PM_PASS": pve.password},
        ]
        trusts = [["--ca-file", pve.ca_file], ["--fingerprint", pve.fingerprint]]

        def one_run(seed):
            trust, login = trusts[seed // 2 % 2], logins[seed % 2]
            campaign.wait(seed, pve.port, "proxmox://127.0.0.1:{}", addresses, *trust, env=login)

        campaign.run(runs, one_run)


@pytest.mark.parametrize("runs", [8, LONG])
def test_vsphere(campaign, tmp_path, runs):
    addresses = {"web": "192.0.2.10", "db": "192.0.2.11"}
    login = {"VSPHERE_USER": "guestip@vsphere.local", "VSPHERE_PASSWORD": "secret"}
    with Scripted(Authority(tmp_path)) as server:
        for name, address in addresses.items():
            server.add(name, f"{address}/24")
        uri, trust = "vsphere://127.0.0.1:{}", ["--ca-file", server.ca_file]

        def one_run(seed):
            campaign.wait(seed, server.port, uri, addresses, *trust, env=login)

        campaign.run(runs, one_run)


def test_libvirt_test_driver(campaign, lab):
    uri = "test+unix:///default?socket={}"
    campaign.run(8, lambda seed: campaign.wait(seed, LIBVIRTD, uri, {"test": "192.168.122.3"}))


@pytest.mark.parametrize("runs", [LONG])
def test_libvirt_guest(campaign, lab, runs):
    guest = lab.guest("web")
    addresses = {"web": guest.ipv4()}
    guest.wait_for_agent("connected")
    uri = "qemu+unix:///system?socket={}"
    campaign.run(runs, lambda seed: campaign.wait(seed, LIBVIRTD, uri, addresses))
