"""What libvirt waits cost: when idle, over many domains, and beside hung agents."""

import time
from dataclasses import replace
from pathlib import Path

from bench.harness import MS, Bench, Contestant, Sample, benchmark
from bench.libvirt_lag import monotonic
from lab import Lab
from lab.guests import LibvirtGuest

DOMAIN = """
<domain type='test'>
  <name>vm{number}</name><memory>1024</memory><os><type>hvm</type></os>
  <devices>
    <interface type='bridge'>
      <source bridge='br0'/><mac address='52:54:00:00:{high:02x}:{low:02x}'/>
    </interface>
  </devices>
</domain>"""


@benchmark("libvirt-idle", "libvirt: a long, idle wait", lab=True)
def idle(bench: Bench) -> None:
    """A wait that times out after two minutes, with every source, on a real guest whose agent
    answers and which never gets an address. CPU is that of the whole run, start-up included.
    """
    seconds = bench.size(120, quick=2)
    with Lab() as lab:
        lab.guest("web", dhcp="off").wait_for_agent()
        with bench.start(bench.guestip, "wait", "-q", "-4", "-t", str(seconds), "web") as child:
            bench.record("guestip", child.finish(124))
    bench.target("guestip", "cpu", seconds / 100)


def write_node(path: Path, count: int) -> str:
    domains = (DOMAIN.format(number=n, high=n >> 8, low=n & 255) for n in range(count))
    path.write_text(f"<node>{''.join(domains)}</node>")
    return f"test://{path}"


@benchmark("libvirt-list", "libvirt: listing thousands of domains")
def listing(bench: Bench) -> None:
    """`guestip list` on libvirt's test driver, which runs inside the process. Its own share is
    shown by `virsh list`, which reads no address.
    """

    def guestip(uri: str, count: int) -> Contestant:
        def once() -> Sample:
            with bench.start(bench.guestip, "list", "-t", "0", "-c", uri) as child:
                _, *rows = [child.line().text.split() for _ in range(count + 1)]
                assert len({row[0] for row in rows if row[2] == "192.168.0.1"}) == count
                return child.finish()

        return once

    def virsh(uri: str) -> Contestant:
        def once() -> Sample:
            with bench.start("virsh", "-c", uri, "list") as child:
                return child.finish()

        return once

    counts = bench.size((1_000, 10_000), quick=(20, 200))
    contestants = {}
    for count in counts:
        uri = write_node(bench.folder / f"{count}.xml", count)
        contestants[f"guestip, {count:,}"] = guestip(uri, count)
        contestants[f"virsh list, {count:,}"] = virsh(uri)
    bench.compare(contestants, rounds=3)

    many, most = (f"guestip, {count:,}" for count in counts)
    bench.target(many, "median", 1)
    bench.target(most, "median", 12, of=many)
    bench.target(most, "memory", 12, of=many)


def boot_together(bench: Bench, lab: Lab, n_healthy: int, n_hung: int) -> Sample:
    hung = [lab.guest(f"vm-hung{n}", dhcp="off") for n in range(n_hung)]
    healthy: dict[str, LibvirtGuest] = {}
    for n in range(n_healthy):
        healthy[f"vm-{n}"] = lab.guest(f"vm-{n}", dhcp="off")

    argv = ["wait", "-q", "-4", "-t", "0", "--source", "agent", "vm-*"]
    with bench.start(bench.guestip, *argv) as child:
        for guest in [*hung, *healthy.values()]:
            guest.wait_for_agent()
        time.sleep(1)  # Only an agent that has answered hangs a call for good.
        for guest in hung:
            guest.run("hang_agent")
        time.sleep(1)

        for guest in healthy.values():
            guest.console.send("start_dhcp eth0")
        lags = []
        for _ in range(n_healthy):
            line = child.line()
            name, address = line.text.split("\t")
            assert address == healthy[name].ipv4()
            lags.append(line.time - monotonic(healthy[name].wait_for("LAB addr eth0 inet ").time))

        if hung:
            child.interrupt()
        return replace(child.finish(130 if hung else 0), times=lags)


@benchmark("libvirt-hung", "libvirt: healthy guests beside hung agents", lab=True)
def hung_agents(bench: Bench) -> None:
    """Real guests boot together under one `guestip wait --source agent`. Three agents are then
    stopped in mid-wait, and the other nine guests start DHCP at once. The times are those nine's
    lags, from their consoles; beside them are nine guests alone. Not delayed is taken to mean that
    the median and the 95th percentile are each within 100 ms of that.
    """
    n_healthy, n_hung = bench.size((9, 3), quick=(1, 1))

    def contestant(count: int) -> Contestant:
        def once() -> Sample:
            with Lab() as lab:
                return boot_together(bench, lab, n_healthy, count)

        return once

    beside = f"beside {n_hung} hung"
    bench.compare({"alone": contestant(0), beside: contestant(n_hung)}, rounds=2)
    for measure in ("median", "p95"):
        alone = bench.row("alone").value(measure)
        assert alone is not None
        bench.target(beside, measure, alone + 100 * MS)
