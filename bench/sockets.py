"""Waiting on guest agents' sockets: one, thousands, and one that never stops changing."""

import contextlib
import sys
import time
from dataclasses import replace

from bench.harness import MB, MS, Bench, Contestant, Sample, benchmark
from bench.harness.agent_farm import FIRST, AgentFarm, guest
from sim import background
from sim.agent import INTERFACES, Agent

# The polling loop that people write without guestip, for comparison.
POLLING_LOOP = """
import json, socket, sys, time
with socket.socket(socket.AF_UNIX) as agent:
    agent.connect(sys.argv[1])
    replies = agent.makefile()
    while True:
        agent.sendall(b'{"execute": "guest-network-get-interfaces"}')
        for each in json.loads(replies.readline())["return"][1]["ip-addresses"]:
            if each["ip-address-type"] == "ipv4":
                print(each["ip-address"], flush=True)
                sys.exit()
        time.sleep(1)
"""


def listening(bench: Bench, name: str) -> Agent:
    agent: Agent = Agent(interfaces=guest()).listen(bench.folder / name)
    return agent


def lag_of(bench: Bench, *argv: str) -> Contestant:
    def once() -> Sample:
        with listening(bench, "agent") as agent, bench.start(*argv) as child:
            agent.wait_asked()
            time.sleep(bench.random.uniform(0.5, 3))
            agent.set(interfaces=guest(FIRST))
            line = child.line()
            assert line.text == str(FIRST)
            lag = line.time - agent.address_time
            return replace(child.finish(), times=[lag], requests=agent.asked.total())

    return once


@benchmark("socket-lag", "Lag on an agent's socket")
def socket_lag(bench: Bench) -> None:
    """From a simulated agent having an IPv4 address to the line that reports it. The address comes
    0.5 to 3 s after the first request, as it does when the agent starts before DHCP has finished.
    """
    path = bench.folder / "agent"
    contestants = {
        "guestip": lag_of(bench, str(bench.guestip), "wait", "-q", f"qga://{path}"),
        "a loop that sleeps 1 s": lag_of(bench, sys.executable, "-c", POLLING_LOOP, str(path)),
    }
    bench.compare(contestants, rounds=20)
    bench.target("guestip", "median", 30 * MS)


def wait_for_many(bench: Bench, count: int, spread: float) -> tuple[Sample, float, int]:
    """Gives the lags and costs, the time of the whole run, and guestip's number of threads."""
    with AgentFarm(bench.folder, count, spread, bench.random.random()) as farm:
        targets = [f"qga://{path}#{n}" for n, path in enumerate(farm.paths)]
        with bench.start(bench.guestip, "wait", "-q", *targets) as child:
            farm.wait_until_all_are_asked()
            threads = child.status("Threads")
            lines = [child.line() for _ in range(count)]
            sample = child.finish()
        address_times, requests = farm.finish()

    lags = {}
    for line in lines:
        name, address = line.text.split("\t")
        assert address == str(FIRST + int(name))
        lags[name] = line.time - address_times[int(name)]
    assert len(lags) == count

    (run_time,) = sample.times
    return replace(sample, times=list(lags.values()), requests=requests), run_time, threads


@benchmark("socket-scale", "Thousands of sockets in one process")
def socket_scale(bench: Bench) -> None:
    """One `guestip wait` on simulated agents that get their addresses at random over the 10 s after
    each has been asked once. The times are each VM's lag, and every address is checked. One Python
    process plays all the agents, so its own queue is part of the lag.
    """
    background.allow_many_files()
    counts = bench.size((10, 1_000, 10_000), quick=(2, 20, 200))
    threads = dict.fromkeys(counts, 0)
    run_times = dict.fromkeys(counts, 0.0)

    def contestant(count: int) -> Contestant:
        def once() -> Sample:
            sample, run_time, seen = wait_for_many(bench, count, bench.size(10, quick=1))
            run_times[count] = max(run_times[count], run_time)
            threads[count] = max(threads[count], seen)
            return sample

        return once

    few, many, most = counts
    bench.compare({f"{count:,} sockets": contestant(count) for count in counts}, rounds=3)
    bench.target(f"{many:,} sockets", "p95", 250 * MS)
    bench.target(f"{most:,} sockets", "p95", 250 * MS)
    bench.target(f"{many:,} sockets", "memory", 40 * MB)
    bench.target(f"{most:,} sockets", "cpu", 12, of=f"{many:,} sockets")
    bench.target(f"{most:,} sockets", "memory", 12, of=f"{many:,} sockets")
    bench.fact(
        f"The longest run took {run_times[many]:.1f} s for {many:,} sockets, and "
        f"{run_times[most]:.1f} s for {most:,}; 12 times as long is allowed.",
        met=run_times[most] <= 12 * run_times[many],
    )
    bench.fact(
        f"Threads: {threads[few]} for {few} sockets, and {threads[most]} for {most:,}.",
        met=threads[most] <= threads[few],
    )


class RestlessAgent(Agent):
    """An agent that reports another address each time that it is asked."""

    def note_request(self, command: str) -> None:
        if command == INTERFACES:
            self.interfaces = guest(FIRST + self.asked[INTERFACES])
        super().note_request(command)  # type: ignore[no-untyped-call]


@benchmark("watch", "Memory over a long watch")
def watch(bench: Bench) -> None:
    """One `guestip watch` on 500 simulated agents, each of which has a new address whenever it is
    asked. Resident memory is read after a tenth of the changes and after all of them; flat is
    taken to mean within 5%.
    """
    background.allow_many_files()
    changes = bench.size(100_000, quick=1_000)
    with contextlib.ExitStack() as stack:
        paths = [bench.folder / str(n) for n in range(500)]
        agents = [stack.enter_context(RestlessAgent().listen(path)) for path in paths]
        targets = [f"qga://{path}" for path in paths]
        child = stack.enter_context(bench.start(bench.guestip, "watch", "-q", *targets))

        resident = []
        for count in (changes // 10, changes - changes // 10):
            for _ in range(count):
                assert child.line().text.startswith("{")
            resident.append(child.status("VmRSS"))
        child.interrupt()
        requests = sum(agent.asked.total() for agent in agents)
        bench.record(f"{changes:,} changes", replace(child.finish(130), requests=requests))

    early, late = resident
    bench.fact(
        f"Resident memory: {early / MB:.1f} MB after {changes // 10:,} changes, and "
        f"{late / MB:.1f} MB after {changes:,}.",
        met=late <= 1.05 * early,
    )
