"""Waiting through the Proxmox simulator, with the real server's delays."""

import time
from collections.abc import Sequence
from dataclasses import replace

from bench.harness import MB, MS, Bench, Contestant, Sample, benchmark
from bench.harness.child import Child
from sim import background
from sim.proxmox import AUDITOR, Boot, Proxmox

WITHOUT_HINT = ("VM.Audit", "VM.GuestAgent.Audit")


def start_wait(
    bench: Bench, pve: Proxmox, target: str, privileges: Sequence[str] = AUDITOR
) -> Child:
    token = pve.access.add_token("bench@pve!wait", privileges)
    server = ("-c", f"proxmox://127.0.0.1:{pve.port}", "--ca-file", pve.ca_file)
    return bench.start(
        bench.guestip, "wait", "-q", *server, target, env={"PROXMOX_VE_API_TOKEN": token}
    )


def read_reports(child: Child, pve: Proxmox, count: int) -> float:
    """Reads and checks `count` reports on VMs named vm-ID, and returns the time of the last."""
    lines = [child.line() for _ in range(count)]
    reports = dict(line.text.split("\t") for line in lines)
    assert len(reports) == count
    for name, address in reports.items():
        assert address == pve.guests[int(name.removeprefix("vm-"))].dhcp_address()
    return lines[-1].time


def lag_of(bench: Bench, boot: Boot) -> Contestant:
    def once() -> Sample:
        with Proxmox() as pve:
            vm = pve.add_vm(100, "web", guest=boot)
            with start_wait(bench, pve, "web") as child:
                time.sleep(bench.random.uniform(1, 7))
                vm.bring_up()
                vm.start_agent()
                line = child.line()
                assert line.text == vm.dhcp_address()
                lag = line.time - vm.address_time
                return replace(child.finish(), times=[lag], requests=len(pve.requests))

    return once


@benchmark("proxmox-lag", "Lag through Proxmox")
def proxmox_lag(bench: Bench) -> None:
    """From one simulated VM having an address to the line that reports it. What it lacked comes 1
    to 7 s into the wait. An agent call takes 100 to 200 ms, as a Linux agent makes it.
    """
    contestants = {
        "the address comes last": lag_of(bench, Boot(ipv4_after=None)),
        "the agent comes last": lag_of(bench, Boot(agent_after=None)),
    }
    bench.compare(contestants, rounds=15)
    for name in contestants:
        bench.target(name, "mean", 200 * MS)
        bench.target(name, "memory", 25 * MB)


@benchmark("proxmox-silent", "Silent agents on one Proxmox node")
def proxmox_silent(bench: Bench) -> None:
    """100 simulated VMs on a node. In the first pair of rows every tenth agent is silent for good,
    and the time is until the other 90 are reported. In the second, all boot together: their agents
    start at random over 20 s. "No hint" uses a token that may not read QEMU's device tree.
    """
    count = bench.size(100, quick=20)
    spread = bench.size(20, quick=4)
    peaks = []

    def contestant(privileges: Sequence[str], booting: bool) -> Contestant:
        def once() -> Sample:
            starts = [
                bench.random.uniform(0, spread) if booting else (0 if n % 10 else None)
                for n in range(count)
            ]
            with Proxmox() as pve:
                for vmid, start in enumerate(starts, 100):
                    pve.add_vm(vmid, f"vm-{vmid}", guest=Boot(agent_after=start))
                with start_wait(bench, pve, "vm-*", privileges) as child:
                    ended = read_reports(child, pve, count - starts.count(None))
                    if not booting:
                        child.interrupt()
                    sample = child.finish(0 if booting else 130)
                peaks.append(pve.node.peak_busy_workers)
                return replace(sample, times=[ended - child.started], requests=len(pve.requests))

        return once

    contestants = {
        "10% silent": contestant(AUDITOR, booting=False),
        "10% silent, no hint": contestant(WITHOUT_HINT, booting=False),
        "all booting": contestant(AUDITOR, booting=True),
        "all booting, no hint": contestant(WITHOUT_HINT, booting=True),
    }
    bench.compare(contestants, rounds=1)
    bench.target("10% silent", "median", 30)
    bench.target("10% silent, no hint", "median", 30)
    bench.target("10% silent", "memory", 25 * MB)
    bench.fact(f"At most {max(peaks)} of the node's 3 workers were busy.", met=max(peaks) <= 2)


@benchmark("proxmox-scale", "Thousands of VMs on ten Proxmox nodes")
def proxmox_scale(bench: Bench) -> None:
    """One `guestip wait` on simulated VMs that all answer; the time is the whole run, and every
    address is checked. The floor is one agent call for each VM, two at a time on each node. A call
    waits out half of the agent's 100 ms sleep for its ping, and a whole one for its command.
    """
    background.allow_many_files()
    nodes = 10
    floors = {}

    def contestant(count: int) -> Contestant:
        def once() -> Sample:
            with Proxmox(nodes=nodes) as pve:
                for n in range(count):
                    pve.add_vm(100 + n, f"vm-{100 + n}", f"pve{n * nodes // count + 1}")
                floors[count] = count / nodes / 2 * 1.5 * pve.delays.agent_poll
                with start_wait(bench, pve, "vm-*") as child:
                    read_reports(child, pve, count)
                    return replace(child.finish(), requests=len(pve.requests))

        return once

    many, most = bench.size((1_000, 10_000), quick=(40, 400))
    bench.compare({f"{count:,} VMs": contestant(count) for count in (many, most)}, rounds=1)
    bench.fact(f"The floor for {many:,} VMs is {floors[many]:.1f} s; 1.2 times that is allowed.")
    bench.target(f"{many:,} VMs", "median", 1.2 * floors[many])
    bench.target(f"{many:,} VMs", "memory", 25 * MB)
    bench.target(f"{most:,} VMs", "median", 12, of=f"{many:,} VMs")
    bench.target(f"{most:,} VMs", "memory", 12, of=f"{many:,} VMs")
