"""Waiting through govmomi's vSphere simulator, beside `govc vm.ip`."""

import contextlib
import time
from dataclasses import replace
from pathlib import Path

from bench.harness import Bench, Child, Contestant, Sample, benchmark
from sim.certificates import Authority
from sim.vsphere.values import TOOLS_RUNNING, string
from sim.vsphere.vcsim import PASSWORD, USER, Vcsim

GOVC_EACH = "govc, a process for each VM"


def start_guestip(bench: Bench, vcsim: Vcsim, names: list[str]) -> Child:
    server = ("-c", f"vsphere://127.0.0.1:{vcsim.port}", "--ca-file", vcsim.ca_file)
    credentials = {"VSPHERE_USER": USER, "VSPHERE_PASSWORD": PASSWORD}
    return bench.start(bench.guestip, "wait", "-q", *server, *names, env=credentials)


def start_govc(bench: Bench, govc: Path, vcsim: Vcsim, names: list[str]) -> Child:
    settings = {
        "GOVC_URL": f"https://127.0.0.1:{vcsim.port}/sdk",
        "GOVC_TLS_CA_CERTS": str(vcsim.ca_file),
        "GOVC_USERNAME": USER,
        "GOVC_PASSWORD": PASSWORD,
        "GOVC_PERSIST_SESSION": "false",
    }
    return bench.start(govc, "vm.ip", *names, env=settings)


def start(bench: Bench, govc: Path | None, vcsim: Vcsim, names: list[str]) -> Child:
    return start_govc(bench, govc, vcsim, names) if govc else start_guestip(bench, vcsim, names)


def give_address(vcsim: Vcsim, vm: tuple[str, str], address: str) -> None:
    """The simulator puts it in guest.net too, so both programs hear of it in one update."""
    vcsim.set(vm, {"guest.toolsRunningStatus": TOOLS_RUNNING, "guest.ipAddress": string(address)})


@benchmark("vsphere-lag", "Lag through vSphere")
def vsphere_lag(bench: Bench) -> None:
    """From the call that gives one simulated VM an address, 1 to 2 s into the wait, to the line
    that reports it. Both programs wait on the same simulator, whose own pause between looks for
    updates is most of the time.
    """
    govc = bench.peer("govc")
    authority = Authority(bench.folder)

    def contestant(program: Path | None) -> Contestant:
        def once() -> Sample:
            with (
                Vcsim(authority, vms=1) as vcsim,
                start(bench, program, vcsim, vcsim.names) as child,
            ):
                vm = vcsim.vm(vcsim.names[0])
                time.sleep(bench.random.uniform(1, 2))
                began = time.monotonic()
                give_address(vcsim, vm, "192.0.2.10")
                line = child.line()
                assert line.text == "192.0.2.10"
                return replace(child.finish(), times=[line.time - began])

        return once

    peers = {"govc": contestant(govc)} if govc else {}
    bench.compare({"guestip": contestant(None)} | peers, rounds=40)
    bench.target("guestip", "median", 1, of="govc")


@benchmark("vsphere-many", "200 VMs on vSphere")
def vsphere_many(bench: Bench) -> None:
    """The whole run, for 200 simulated VMs that have addresses, each given by name. One govc takes
    its VMs in turn, so that a slow one holds up the rest; to wait for all at once, as guestip does,
    takes a process for each. In that row they run eight at a time, and memory is the sum of their
    peaks: what 200 that are waiting would hold, with shared pages counted in each.
    """
    govc = bench.peer("govc")
    count = bench.size(200, quick=16)

    with Vcsim(Authority(bench.folder), vms=count) as vcsim:
        addresses = {name: f"192.0.2.{n + 1}" for n, name in enumerate(vcsim.names)}
        for name, address in addresses.items():
            give_address(vcsim, vcsim.vm(name), address)

        def guestip() -> Sample:
            with start_guestip(bench, vcsim, vcsim.names) as child:
                assert dict(child.line().text.split("\t") for _ in addresses) == addresses
                return child.finish()

        def finish_govc(child: Child, names: list[str]) -> Sample:
            assert [child.line().text for _ in names] == [addresses[name] for name in names]
            return child.finish()

        def one_govc() -> Sample:
            with start(bench, govc, vcsim, vcsim.names) as child:
                return finish_govc(child, vcsim.names)

        def govc_for_each() -> Sample:
            began = time.monotonic()
            samples = []
            for first in range(0, count, 8):
                with contextlib.ExitStack() as stack:
                    children = {
                        name: stack.enter_context(start(bench, govc, vcsim, [name]))
                        for name in vcsim.names[first : first + 8]
                    }
                    samples += [finish_govc(child, [name]) for name, child in children.items()]
            return Sample(
                [time.monotonic() - began],
                cpu=sum(sample.cpu or 0 for sample in samples),
                memory=sum(sample.memory or 0 for sample in samples),
            )

        peers: dict[str, Contestant] = {"govc": one_govc, GOVC_EACH: govc_for_each} if govc else {}
        bench.compare({"guestip": guestip} | peers, rounds=3)

    for peer in ("govc", GOVC_EACH):
        bench.target("guestip", "median", 0.1, of=peer)
        bench.target("guestip", "memory", 0.1, of=peer)
