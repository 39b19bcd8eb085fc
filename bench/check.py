"""`guestip check`: the cost of starting, and of the largest input that is allowed."""

import ipaddress
import json
from collections.abc import Sequence
from pathlib import Path

from bench.harness import MB, MS, Bench, Contestant, Sample, benchmark
from sim.network import interface, linux, slaac

MAC = "52:54:00:2e:06:6f"
FIRST = ipaddress.ip_address("10.0.0.1")


def addresses(start: int, count: int) -> list[str]:
    return [f"{FIRST + start + offset}/8" for offset in range(count)]


def save(bench: Bench, name: str, interfaces: Sequence[object]) -> Path:
    path = bench.folder / name
    path.write_text(json.dumps({"return": interfaces}))
    return path


def checking(bench: Bench, file: Path, expected: str, *options: str) -> Contestant:
    def once() -> Sample:
        with bench.start(bench.guestip, "check", file, *options) as child:
            assert expected in child.line().text
            return child.finish()

    return once


@benchmark("check", "Judging a saved reply")
def check(bench: Bench) -> None:
    """The whole run of `guestip check`, from starting the process to its exit. The large replies
    are at the limits of 10,000 interfaces and 100,000 addresses; the rules are 64 of 256 blocks.
    """
    docker = interface("docker0", "02:42:ac:11:00:01", "172.17.0.1/16")
    usual = save(bench, "usual", linux(interface("eth0", MAC, f"{FIRST}/24", slaac(MAC)), docker))
    bench.compare({"a usual reply": checking(bench, usual, str(FIRST))}, rounds=200)
    bench.target("a usual reply", "median", 10 * MS)
    bench.target("a usual reply", "memory", 10 * MB)

    nics = [
        interface(f"eth{n}", f"52:54:00:00:{n >> 8:02x}:{n & 255:02x}", *addresses(10 * n, 10))
        for n in range(10_000)
    ]
    wide = save(bench, "wide", nics)
    deep = save(bench, "deep", [interface("eth0", MAC, *addresses(0, 100_000))])
    rejects = ",".join(f"!192.0.2.{n}" for n in range(255))
    rules = ["--ipv4", f"{rejects},private"] * 64

    large = {
        "10,000 NICs": checking(bench, wide, str(FIRST + 99_990), "--nic", "all"),
        "10,000 NICs, as JSON": checking(bench, wide, '"ready"', "--nic=all", "--format=json"),
        "100,000 addresses, 64 rules": checking(bench, deep, str(FIRST + 63), *rules),
    }
    bench.compare(large, rounds=10)
    for name in large:
        bench.target(name, "median", 1)
        bench.target(name, "memory", 300 * MB)
