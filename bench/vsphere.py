"""Waiting through govmomi's vSphere simulator, beside `govc vm.ip`."""

import contextlib
import select
import socket
import socketserver
import threading
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from bench.harness import Bench, Child, Contestant, Sample, benchmark
from sim.certificates import Authority
from sim.vsphere.values import TOOLS_RUNNING, string
from sim.vsphere.vcsim import PASSWORD, USER, Vcsim

GOVC_EACH = "govc, a process for each VM"


@contextlib.contextmanager
def relay(port: int, answered: list[float]) -> Iterator[int]:
    """Yields a port that forwards to `port`, and notes in `answered` when the server sends."""

    class Forward(socketserver.BaseRequestHandler):
        def handle(self) -> None:
            with socket.create_connection(("127.0.0.1", port)) as up, contextlib.suppress(OSError):
                other_end = {up: self.request, self.request: up}
                for end in other_end:
                    end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                while data := (end := select.select(list(other_end), [], [])[0][0]).recv(65536):
                    if end is up:
                        answered.append(time.monotonic())
                    other_end[end].sendall(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Forward) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()


def start_guestip(bench: Bench, vcsim: Vcsim, port: int, names: list[str]) -> Child:
    server = ("-c", f"vsphere://127.0.0.1:{port}", "--ca-file", vcsim.ca_file)
    credentials = {"VSPHERE_USER": USER, "VSPHERE_PASSWORD": PASSWORD}
    return bench.start(bench.guestip, "wait", "-q", *server, *names, env=credentials)


def start_govc(bench: Bench, govc: Path, vcsim: Vcsim, port: int, names: list[str]) -> Child:
    settings = {
        "GOVC_URL": f"https://127.0.0.1:{port}/sdk",
        "GOVC_TLS_CA_CERTS": str(vcsim.ca_file),
        "GOVC_USERNAME": USER,
        "GOVC_PASSWORD": PASSWORD,
        "GOVC_PERSIST_SESSION": "false",
    }
    return bench.start(govc, "vm.ip", *names, env=settings)


def start(bench: Bench, govc: Path | None, vcsim: Vcsim, port: int, names: list[str]) -> Child:
    if govc:
        return start_govc(bench, govc, vcsim, port, names)
    return start_guestip(bench, vcsim, port, names)


def give_address(vcsim: Vcsim, vm: tuple[str, str], address: str) -> None:
    """Sets guest.ipAddress. The simulator adds it to guest.net, so both programs get one update."""
    vcsim.set(vm, {"guest.toolsRunningStatus": TOOLS_RUNNING, "guest.ipAddress": string(address)})


@benchmark("vsphere-lag", "Lag through vSphere")
def vsphere_lag(bench: Bench) -> None:
    """From the simulator's reply that tells of one VM's address, 1 to 2 s into the wait, to the
    line that reports it. Both programs wait in a long poll, through a relay that notes the time.
    This leaves out the simulator's own pause between looks for updates, which is the same for
    both: up to 250 ms in govmomi 0.24, so its scatter would hide any difference.
    """
    govc = bench.peer("govc")
    authority = Authority(bench.folder)

    def contestant(program: Path | None) -> Contestant:
        def once() -> Sample:
            answered: list[float] = []
            with (
                Vcsim(authority, vms=1) as vcsim,
                relay(vcsim.port, answered) as port,
                start(bench, program, vcsim, port, vcsim.names) as child,
            ):
                vm = vcsim.vm(vcsim.names[0])
                time.sleep(bench.random.uniform(1, 2))
                began = time.monotonic()
                give_address(vcsim, vm, "192.0.2.10")
                line = child.line()
                assert line.text == "192.0.2.10"
                told = next(moment for moment in answered if moment > began)
                return replace(child.finish(), times=[line.time - told])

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

    guestip's second poll sits out one of the simulator's pauses between looks for updates, which
    govc, with only first polls, never meets. That is 250 ms in govmomi 0.24, and 20 ms in 0.46;
    `GUESTIP_VCSIM` names another `vcsim` to run.
    """
    govc = bench.peer("govc")
    count = bench.size(200, quick=16)

    with Vcsim(Authority(bench.folder), vms=count) as vcsim:
        addresses = {name: f"192.0.2.{n + 1}" for n, name in enumerate(vcsim.names)}
        for name, address in addresses.items():
            give_address(vcsim, vcsim.vm(name), address)

        def guestip() -> Sample:
            with start_guestip(bench, vcsim, vcsim.port, vcsim.names) as child:
                assert dict(child.line().text.split("\t") for _ in addresses) == addresses
                return child.finish()

        def finish_govc(child: Child, names: list[str]) -> Sample:
            assert [child.line().text for _ in names] == [addresses[name] for name in names]
            return child.finish()

        def one_govc() -> Sample:
            with start(bench, govc, vcsim, vcsim.port, vcsim.names) as child:
                return finish_govc(child, vcsim.names)

        def govc_for_each() -> Sample:
            began = time.monotonic()
            samples = []
            for first in range(0, count, 8):
                with contextlib.ExitStack() as stack:
                    children = {
                        name: stack.enter_context(start(bench, govc, vcsim, vcsim.port, [name]))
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
