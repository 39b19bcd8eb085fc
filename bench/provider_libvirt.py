"""The libvirt provider beside dmacvicar/libvirt, under OpenTofu, on the same configurations."""

import contextlib
import functools
import json
import socket
import time
from collections.abc import Iterator
from pathlib import Path

from bench.harness import MB, Bench, Sample, benchmark
from bench.provider_project import Project
from lab import Lab, image
from lab.tools import until

OURS, PEER = "guestip", "dmacvicar/libvirt"
CONSOLE_PORT = 4555


def projects(bench: Bench) -> dict[str, Project]:
    providers = {OURS: [str(bench.build / "src/terraform/terraform-provider-guestip"), "libvirt"]}
    if peer := bench.peer("libvirt"):
        providers[PEER] = [str(peer.resolve())]
    return {name: Project(bench, name, PEER, provider) for name, provider in providers.items()}


def domain_type() -> str:
    return "kvm" if image.accelerator() == "kvm" else "qemu"


def booting_guest(dhcp_delay: int) -> str:
    return f"""
        resource "libvirt_domain" "guest" {{
          name    = "guest"
          type    = "{domain_type()}"
          memory  = {image.MEMORY_MIB}
          kernel  = {json.dumps(str(image.kernel()))}
          initrd  = {json.dumps(str(image.initrd()))}
          cmdline = [{{ _ = "{image.command_line(dhcp=dhcp_delay)}" }}]
          network_interface {{
            network_name   = "default"
            wait_for_lease = true
          }}
          console {{
            type           = "tcp"
            target_port    = "0"
            source_service = "{CONSOLE_PORT}"
          }}
        }}
        output "address" {{ value = libvirt_domain.guest.network_interface[0].addresses[0] }}"""


def connect_to_console() -> socket.socket | None:
    with contextlib.suppress(ConnectionRefusedError):
        return socket.create_connection(("127.0.0.1", CONSOLE_PORT), timeout=300)
    return None


def await_address() -> tuple[str, float]:
    """Waits until the guest logs its address on the console. Returns it, and the time."""
    with until(connect_to_console, "the console") as console, console.makefile("rb") as lines:
        for line in lines:
            if b"LAB addr eth0 inet " in line:
                return line.split()[-1].partition(b"/")[0].decode(), time.monotonic()
    raise RuntimeError("the guest ended without an address")


def apply_lag(project: Project, delays: Iterator[int]) -> Sample:
    project.write(booting_guest(next(delays)))
    with project.start("apply", "-auto-approve") as child:
        address, since = await_address()
        child.finish()
    if project.output("address") != address:
        raise RuntimeError(f"the guest has {address}, not {project.output('address')}")
    project.run("destroy", "-auto-approve")
    return Sample([max(child.ended - since, 0)])


@benchmark(
    "libvirt-provider-lag", "libvirt provider: from the address to the end of apply", lab=True
)
def lag(bench: Bench) -> None:
    """A real guest on a libvirt network, with `wait_for_lease`. It boots in a few seconds, and
    starts DHCP 1 to 36 s later. The time runs from its console's report of the address until
    `tofu apply` has exited, so it includes OpenTofu's own ending."""
    delays = bench.size([1, 6, 11, 16, 21, 26, 31, 36], quick=[1])
    with Lab():
        contestants = {
            name: functools.partial(apply_lag, project, iter(delays))
            for name, project in projects(bench).items()
        }
        bench.compare(contestants, rounds=len(delays))
    bench.target(OURS, "mean", 1 / 50, of=PEER)


def idle_guests(prefix: str, count: int) -> str:
    return f"""
        resource "libvirt_volume" "disk" {{
          count = {count}
          name  = "{prefix}-${{count.index}}.qcow2"
          size  = 1073741824
        }}
        resource "libvirt_domain" "guest" {{
          count     = {count}
          name      = "{prefix}-${{count.index}}"
          type      = "{domain_type()}"
          memory    = 32
          disk {{ volume_id = libvirt_volume.disk[count.index].id }}
          network_interface {{ network_name = "default" }}
        }}"""


@benchmark("libvirt-provider-plan", "libvirt provider: an empty plan of 20 VMs", lab=True)
def plan(bench: Bench) -> None:
    """`tofu plan` with 20 running domains, each with a NIC and a volume, and nothing to boot. They
    have no cloud-init disks, since the peer often fails to read several at once. Each provider
    plans on state of its own. Memory is the provider's."""
    with Lab():
        sides = projects(bench)
        for number, project in enumerate(sides.values()):
            project.write(idle_guests(f"side{number}", bench.size(20, quick=2)))
            project.run("apply", "-auto-approve")
        contestants = {
            name: functools.partial(project.run, "plan", "-detailed-exitcode")
            for name, project in sides.items()
        }
        bench.compare(contestants, rounds=11)
        for project in sides.values():
            project.run("destroy", "-auto-approve")
    bench.target(OURS, "median", 1, of=PEER)
    bench.target(OURS, "memory", 1 / 2, of=PEER)


def upload(project: Project, source: Path) -> Sample:
    pool = project.folder / "pool"
    project.write(f"""
        resource "libvirt_pool" "pool" {{
          name = "upload"
          type = "dir"
          target {{ path = {json.dumps(str(pool))} }}
        }}
        resource "libvirt_volume" "image" {{
          name   = "image"
          pool   = libvirt_pool.pool.name
          source = {json.dumps(str(source))}
        }}""")
    sample = project.run("apply", "-auto-approve")
    with (pool / "image").open("rb") as copy:
        copy.seek(source.stat().st_size - 3)
        if copy.read() != b"end":
            raise RuntimeError("the copy is incomplete")
    project.run("destroy", "-auto-approve")
    return sample


@benchmark("libvirt-provider-upload", "libvirt provider: uploading a 2 GiB image", lab=True)
def upload_image(bench: Bench) -> None:
    """`tofu apply` of a volume whose source is a local file. Memory is the provider's."""
    source = bench.folder / "image"
    with source.open("wb") as file:
        file.seek(bench.size(2 << 30, quick=128 << 20) - 3)
        file.write(b"end")
    with Lab():
        contestants = {
            name: functools.partial(upload, project, source)
            for name, project in projects(bench).items()
        }
        bench.compare(contestants, rounds=3)
    bench.target(OURS, "memory", 50 * MB)
