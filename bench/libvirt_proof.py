"""What it costs to ask guests for addresses that they do not have."""

import json
import socket
import struct
import time
from bisect import bisect_left
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from bench.harness import Bench, Sample, benchmark
from bench.libvirt_lag import ETH_P_ALL, SO_TIMESTAMPNS
from lab import Lab
from lab.tools import STATE, virsh
from support import tiny_firmware

LEASES = Path("/var/lib/libvirt/dnsmasq/virbr0.status")
SO_RCVBUFFORCE = 33

FIRMWARE = STATE / "halting-firmware"

# This domain's firmware halts at once, so it costs no CPU.
EMPTY_DOMAIN = """
<domain type='qemu'>
  <name>empty{number}</name><memory unit='MiB'>8</memory>
  <os><type arch='x86_64' machine='pc'>hvm</type><loader>{firmware}</loader></os>
  <devices>
    <interface type='network'>
      <source network='default'/><mac address='{mac}'/>
      <model type='virtio'/><driver name='qemu'/><rom enabled='no'/>
    </interface>
    <controller type='usb' model='none'/>
  </devices>
</domain>"""


def mac_of(number: int) -> str:
    return f"52:54:00:de:ad:{number:02x}"


def write_leases(count: int) -> None:
    expiry = int(time.time()) + 3600
    leases = [
        {"ip-address": f"192.168.122.{n + 2}", "mac-address": mac_of(n), "expiry-time": expiry}
        for n in range(count)
    ]
    LEASES.write_text(json.dumps(leases))


def start_empty_vm(number: int) -> None:
    xml = EMPTY_DOMAIN.format(number=number, mac=mac_of(number), firmware=FIRMWARE)
    virsh("create", "/dev/stdin", input=xml)


def busiest_second(moments: list[float]) -> int:
    return max(bisect_left(moments, moment + 1) - index for index, moment in enumerate(moments))


def questions_during(bench: Bench, seconds: int) -> list[float]:
    """Waits on all VMs for that long, and returns the kernel's time for each ARP request sent."""
    moments = []
    with socket.socket(socket.AF_PACKET, socket.SOCK_RAW, socket.htons(ETH_P_ALL)) as taps:
        taps.setsockopt(socket.SOL_SOCKET, SO_TIMESTAMPNS, 1)
        taps.setsockopt(socket.SOL_SOCKET, SO_RCVBUFFORCE, 256 << 20)
        with bench.start(bench.guestip, "wait", "-q", "-t", str(seconds), "empty*") as child:
            child.finish(124)

        taps.setblocking(False)
        with suppress(BlockingIOError):
            while True:
                frame, stamps, _, _ = taps.recvmsg(64, 64)
                if frame[12:14] == b"\x08\x06":
                    whole, nanoseconds = struct.unpack("qq", stamps[0][2])
                    moments.append(whole + nanoseconds / 1e9)
    return sorted(moments)


@benchmark("libvirt-dead-leases", "libvirt: VMs with dead leases", lab=True)
def dead_leases(bench: Bench) -> None:
    """Real QEMU processes that boot nothing, each with a lease in libvirt's file. The time is that
    of `guestip list`, with CAP_NET_RAW. The questions are counted on the VMs' devices, during a
    wait for one of them and then during a wait for all.
    """
    count = bench.size(200, quick=4)

    def listing() -> Sample:
        with bench.start(bench.guestip, "list") as child:
            rows = [child.line().text for _ in range(count + 1)]
            assert not any("192.168.122." in row for row in rows)
            return child.finish()

    # The VMs end with the lab's namespaces, which is far quicker than destroying each.
    Lab()
    FIRMWARE.write_bytes(tiny_firmware.image())
    write_leases(count)
    start_empty_vm(0)
    alone = questions_during(bench, 13)

    with ThreadPoolExecutor(max_workers=4) as starters:
        list(starters.map(start_empty_vm, range(1, count)))
    bench.compare({"guestip list": listing}, rounds=5)
    together = busiest_second(questions_during(bench, 4))

    bench.target("guestip list", "median", 1.5)
    first = busiest_second(alone)
    later = busiest_second([moment for moment in alone if moment > alone[0] + 10])
    bench.fact(
        f"One candidate was asked for {first} times in the busiest second, and at most {later} a "
        "second after 10 s.",
        met=first <= 100 and later <= 1,
    )
    bench.fact(f"All together were sent at most {together:,} a second.", met=together <= 2000)
