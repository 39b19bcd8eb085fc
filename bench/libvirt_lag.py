"""How soon a real libvirt guest's address is reported, by each source."""

import ctypes
import os
import socket
import struct
import time
from collections.abc import Callable
from dataclasses import replace

from bench.harness import MS, Bench, Contestant, Sample, benchmark
from lab import Lab
from lab.guests import LibvirtGuest
from lab.tools import PATIENCE, until, virsh

ROUNDS = 15
STATIC = "192.168.122.200"
IN_MOVED_TO = 0x80
ETH_P_ALL = 3
SO_TIMESTAMPNS = 35

# What people write today.
VIRSH_LOOP = """
until virsh -q domifaddr web --source "$1" | grep -oE '192\\.168\\.122\\.[0-9]+'; do sleep 1; done
"""

Trigger = Callable[[LibvirtGuest], float]
"""Gives the guest an address, and returns when it was there to be seen, by time.monotonic()."""


def monotonic(real_time: float) -> float:
    return real_time - time.time() + time.monotonic()


def when_lease_is_written(guest: LibvirtGuest) -> float:
    libc = ctypes.CDLL(None)
    with os.fdopen(libc.inotify_init(), "rb", buffering=0) as folder:
        libc.inotify_add_watch(folder.fileno(), b"/var/lib/libvirt/dnsmasq", IN_MOVED_TO)
        guest.console.send("start_dhcp eth0")
        folder.read(4096)
        return time.monotonic()


def is_ack(frame: bytes) -> bool:
    """dnsmasq puts the message's type first among the options."""
    return bytes.fromhex("63825363 350105") in frame


def when_ack_is_sent(guest: LibvirtGuest) -> float:
    (target,) = guest.xml().findall("devices/interface/target")
    with socket.socket(socket.AF_PACKET, socket.SOCK_RAW) as tap:
        tap.setsockopt(socket.SOL_SOCKET, SO_TIMESTAMPNS, 1)
        tap.settimeout(PATIENCE)
        tap.bind((target.attrib["dev"], ETH_P_ALL))
        guest.console.send("start_dhcp eth0")
        guest.ipv4()
        while True:
            frame, stamps, _, _ = tap.recvmsg(2048, 64)
            if is_ack(frame):
                seconds, nanoseconds = struct.unpack("qq", stamps[0][2])
                return monotonic(seconds + nanoseconds / 1e9)


def when_guest_has_it(command: str) -> Trigger:
    def trigger(guest: LibvirtGuest) -> float:
        guest.console.send(command)
        return monotonic(guest.wait_for("LAB addr eth0 inet ").time)

    return trigger


def prepare(guest: LibvirtGuest, *, agent: bool) -> None:
    """No lease and no IPv4 address, on a link that is up."""
    guest.run("killall -q -USR2 udhcpc || true")
    until(lambda: not virsh("domifaddr", guest.name), "the lease to be released")
    guest.reset()
    guest.wait_for_agent("disconnected")
    guest.run("ip link set eth0 up")
    if agent:
        guest.run("start_agent")
        guest.wait_for_agent()


def contestant(
    bench: Bench, guest: LibvirtGuest, source: str, trigger: Trigger, *, loop: bool = False
) -> Contestant:
    argv = [str(bench.guestip), "wait", "-q", "--source", source, guest.name]
    if loop:
        argv = ["sh", "-c", VIRSH_LOOP, "sh", source]

    def once() -> Sample:
        prepare(guest, agent=source == "agent")
        with bench.start(*argv) as child:
            time.sleep(bench.random.uniform(0.5, 3))
            there = trigger(guest)
            line = child.line(PATIENCE)
            assert line.text == guest.ipv4()
            return replace(child.finish(), times=[line.time - there])

    return once


def idle_guest(lab: Lab) -> LibvirtGuest:
    return lab.guest("web", agent="off", dhcp="off")


@benchmark("libvirt-lease", "libvirt: lag by lease", lab=True)
def lease_lag(bench: Bench) -> None:
    """From libvirt renaming its lease file into place to the line that reports the address. A real
    guest starts DHCP 0.5 to 3 s into the wait.
    """
    with Lab() as lab:
        guest = idle_guest(lab)
        contestants = {
            "guestip": contestant(bench, guest, "lease", when_lease_is_written),
            "virsh, sleep 1": contestant(bench, guest, "lease", when_lease_is_written, loop=True),
        }
        bench.compare(contestants, ROUNDS)
    bench.target("guestip", "median", 5 * MS)


@benchmark("libvirt-agent", "libvirt: lag by agent", lab=True)
def agent_lag(bench: Bench) -> None:
    """From a real guest logging its new address on its console to the line that reports it; the
    console's own delay is left out, so a lag can be negative. The address comes 0.5 to 3 s into the
    wait. DHCP's frames are a cue to ask the agent; a static address gives none.
    """
    dhcp = when_guest_has_it("start_dhcp eth0")
    static = when_guest_has_it(f"ip address add {STATIC}/24 dev eth0")
    with Lab() as lab:
        guest = idle_guest(lab)
        contestants = {
            "guestip, DHCP": contestant(bench, guest, "agent", dhcp),
            "guestip, static": contestant(bench, guest, "agent", static),
            "virsh, sleep 1": contestant(bench, guest, "agent", dhcp, loop=True),
        }
        bench.compare(contestants, ROUNDS)
    bench.target("guestip, DHCP", "median", 30 * MS)
    bench.target("guestip, static", "median", 50 * MS)


@benchmark("libvirt-wire", "libvirt: lag by wire", lab=True)
def wire_lag(bench: Bench) -> None:
    """From the kernel's timestamp on the DHCP ACK, at a real guest's tap device, to the line that
    reports the address. The guest starts DHCP 0.5 to 3 s into the wait.
    """
    with Lab() as lab:
        guest = idle_guest(lab)
        bench.compare({"guestip": contestant(bench, guest, "wire", when_ack_is_sent)}, ROUNDS)
    bench.target("guestip", "median", 2 * MS)
