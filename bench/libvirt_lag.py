"""How soon a real libvirt guest's address is reported, with an agent and without."""

import socket
import struct
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from bench.harness import MS, Bench, Contestant, Sample, benchmark
from lab import WITHOUT_CAP_NET_RAW, Lab
from lab.guests import LibvirtGuest
from lab.tools import PATIENCE, run, until, virsh

ROUNDS = 15
STATIC = "192.168.122.200"
ETH_P_ALL = 3
SO_TIMESTAMPNS = 35

# The shell loop that people write without guestip, for comparison.
VIRSH_LOOP = """
until virsh -q domifaddr web --source "$1" | grep -oE '192\\.168\\.122\\.[0-9]+'; do sleep 1; done
"""

# One process in the guest sends an ARP probe for MARK, and adds the address with its next call.
# So the probe's time is just before the guest has the address, which its console tells too late.
MARK = "203.0.113.99"
TAKE_ADDRESS = [
    "#!/bin/sh",
    '[ "$1" = bound ] || exit 0',
    "/usr/bin/ip -batch - <<END",
    f"neighbour replace {MARK} dev eth0 use",
    "address add $ip/24 dev eth0",
    "END",
]
DHCP = "udhcpc -f -T 1 -A 1 -i eth0 -s /take-address >/dev/null 2>&1 &"
SET_STATIC = f"ip={STATIC} /take-address bound"


def monotonic(real_time: float) -> float:
    return real_time - time.time() + time.monotonic()


def listen_on_tap(guest: LibvirtGuest) -> socket.socket:
    (target,) = guest.xml().findall("devices/interface/target")
    tap = socket.socket(socket.AF_PACKET, socket.SOCK_RAW)
    tap.setsockopt(socket.SOL_SOCKET, SO_TIMESTAMPNS, 1)
    tap.settimeout(PATIENCE)
    tap.bind((target.attrib["dev"], ETH_P_ALL))
    return tap


def next_arp_for(tap: socket.socket, address: str) -> float:
    """When the next ARP packet for the address passed, by time.monotonic()."""
    while True:
        frame, stamps, _, _ = tap.recvmsg(2048, 64)
        if frame[12:14] == b"\x08\x06" and frame[38:42] == socket.inet_aton(address):
            seconds, nanoseconds = struct.unpack("qq", stamps[0][2])
            return monotonic(seconds + nanoseconds / 1e9)


def idle_guest(lab: Lab, channel: str | None) -> LibvirtGuest:
    guest = lab.guest("web", agent="off", dhcp="off", channel=channel)
    lines = " ".join(f"'{line}'" for line in TAKE_ADDRESS)
    guest.run(f"printf '%s\\n' {lines} >/take-address; chmod +x /take-address")
    return guest


def prepare(guest: LibvirtGuest, *, agent: bool) -> None:
    """Leaves the guest with no lease and no IPv4 address, on a link that is up."""
    guest.run("killall -q -USR2 udhcpc || true")
    until(lambda: not virsh("domifaddr", guest.name), "the lease to be released")
    guest.reset()
    run("ip", "neighbour", "flush", "dev", "virbr0")
    guest.run("ip link set eth0 up")
    if agent:
        guest.wait_for_agent("disconnected")
        guest.run("start_agent")
        guest.wait_for_agent()


def contestant(
    bench: Bench,
    guest: LibvirtGuest,
    argv: Sequence[str | Path],
    *,
    command: str = DHCP,
    agent: bool = False,
) -> Contestant:
    def once() -> Sample:
        prepare(guest, agent=agent)
        with bench.start(*argv) as child:
            time.sleep(bench.random.uniform(1, 3))
            with listen_on_tap(guest) as tap:
                guest.console.send(command)
                there = next_arp_for(tap, MARK)
            line = child.line(PATIENCE)
            assert line.text == guest.ipv4()
            return replace(child.finish(), times=[line.time - there])

    return once


@benchmark("libvirt-no-agent", "libvirt: lag with no agent", lab=True)
def lag_without_agent(bench: Bench) -> None:
    """From a real guest taking the address that DHCP granted to the line that reports it. The guest
    starts DHCP 1 to 3 s into the wait, and marks the moment with a frame that says nothing of its
    address. The loop goes by the lease alone, so it can be early, which makes a lag negative.
    """
    with Lab() as lab:
        guest = idle_guest(lab, channel=None)
        host = lab.ssh_host()
        wait: list[str | Path] = [bench.guestip, "wait", "-q", "web"]
        commands: dict[str, Sequence[str | Path]] = {
            "guestip": wait,
            "guestip, no CAP_NET_RAW": [*WITHOUT_CAP_NET_RAW, *wait],
            "guestip, qemu+ssh": [*host.prefix, *wait, "-c", host.uri],
            "virsh, sleep 1": ["sh", "-c", VIRSH_LOOP, "sh", "lease"],
        }
        contestants = {name: contestant(bench, guest, argv) for name, argv in commands.items()}
        bench.compare(contestants, ROUNDS)

    bench.target("guestip", "median", 15 * MS)
    bench.target("guestip, no CAP_NET_RAW", "median", 600 * MS)
    bench.target("guestip, qemu+ssh", "median", 1)
    ours = [bench.row(name) for name in commands if name.startswith("guestip")]
    least = min(lag for row in ours for sample in row.samples for lag in sample.times)
    bench.fact(f"guestip's least lag was {least / MS:.1f} ms.", met=least >= 0)


@benchmark("libvirt-agent", "libvirt: lag by agent", lab=True)
def lag_by_agent(bench: Bench) -> None:
    """The same, for a guest whose agent answers. DHCP's frames are a cue to ask the agent; a static
    address gives none. A --peer with "guestip" in its name is another build to compare with.
    """
    programs = {"guestip": bench.guestip, "other build": bench.peer("guestip")}
    loop = ["sh", "-c", VIRSH_LOOP, "sh", "agent"]
    with Lab() as lab:
        guest = idle_guest(lab, channel="unix")
        contestants = {
            f"{name}, {kind}": contestant(
                bench, guest, [program, "wait", "-q", "web"], command=command, agent=True
            )
            for name, program in programs.items()
            for kind, command in (("DHCP", DHCP), ("static", SET_STATIC))
            if program
        }
        contestants["virsh, sleep 1"] = contestant(bench, guest, loop, agent=True)
        bench.compare(contestants, ROUNDS)
    bench.target("guestip, DHCP", "median", 50 * MS)
    bench.target("guestip, static", "median", 50 * MS)
