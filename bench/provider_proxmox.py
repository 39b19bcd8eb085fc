"""The Proxmox provider beside bpg/proxmox and Telmate/proxmox, under OpenTofu, on the simulator."""

import contextlib
import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from bench.harness import Bench, Sample, benchmark
from bench.provider_project import Project
from sim.proxmox import Boot, Proxmox


@dataclass(frozen=True)
class Schema:
    peer: str
    configuration: str
    """Of `var.vms` linked clones, with their addresses as the output."""

    @property
    def ours(self) -> str:
        return f"guestip as {self.peer}"


BPG = Schema(
    "bpg/proxmox",
    """
    resource "proxmox_virtual_environment_vm" "vm" {
      count     = var.vms
      name      = "vm${count.index}"
      node_name = "pve1"
      clone {
        vm_id = 9000
        full  = false
      }
      agent {
        enabled = true
        timeout = "60s"
      }
    }
    locals { vms = proxmox_virtual_environment_vm.vm }
    output "addresses" {
      value = join(" ", [for vm in local.vms : try(vm.ipv4_addresses[1][0], "")])
    }""",
)

TELMATE = Schema(
    "Telmate/proxmox",
    """
    provider "proxmox" { pm_parallel = 30 }
    resource "proxmox_vm_qemu" "vm" {
      count       = var.vms
      name        = "vm${count.index}"
      vmid        = 100 + count.index
      target_node = "pve1"
      clone       = "base"
      full_clone  = false
      agent       = 1
      skip_ipv6   = true
      network {
        id     = 0
        model  = "virtio"
        bridge = "vmbr0"
      }
      disk {
        slot    = "scsi0"
        size    = "4G"
        storage = "local-lvm"
      }
    }
    output "addresses" { value = join(" ", proxmox_vm_qemu.vm[*].default_ipv4_address) }""",
)


@contextlib.contextmanager
def cluster(project: Project, schema: Schema, vms: int, boot: Any) -> Iterator[Any]:
    """A new simulator with Proxmox's real delays, and the project emptied and pointed at it."""
    with Proxmox() as pve:
        pve.add_template(9000, "base", guest=boot)
        token_id, secret = pve.token.split("=")
        project.environment |= {
            BPG: {
                "PROXMOX_VE_ENDPOINT": pve.url,
                "PROXMOX_VE_API_TOKEN": pve.token,
                "PROXMOX_VE_INSECURE": "true",
                "TMPDIR": str(project.folder),
            },
            TELMATE: {
                "PM_API_URL": f"{pve.url}/api2/json",
                "PM_API_TOKEN_ID": token_id,
                "PM_API_TOKEN_SECRET": secret,
                "PM_TLS_INSECURE": "true",
            },
        }[schema]
        (project.folder / "terraform.tfstate").unlink(missing_ok=True)
        project.write(f'variable "vms" {{ default = {vms} }}\n{schema.configuration}')
        yield pve


def apply(project: Project, pve: Any, vms: int) -> tuple[Sample, float]:
    """Also gives the time at which it ended."""
    with project.start("apply", "-auto-approve", "-parallelism=30") as child:
        sample = project.finish(child)
    expected = [pve.vm(f"vm{n}").dhcp_address() for n in range(vms)]
    if project.output("addresses").split() != expected:
        raise RuntimeError(f"the guests have {expected}, not {project.output('addresses')}")
    return replace(sample, requests=len(pve.requests)), child.ended


Round = Callable[[Project, Schema], Sample]


def compare(bench: Bench, play: Round, rounds: int, peers: tuple[Schema, ...]) -> None:
    ours = [str(bench.build / "src/terraform/terraform-provider-guestip"), "proxmox"]
    contestants = {}
    for schema in (BPG, TELMATE):
        providers = {schema.ours: ours}
        if schema in peers and (peer := bench.peer(schema.peer.partition("/")[0].lower())):
            providers[schema.peer] = [str(peer.resolve())]
        for name, provider in providers.items():
            project = Project(bench, name, schema.peer, provider)
            contestants[name] = functools.partial(play, project, schema)
    bench.compare(contestants, rounds)


@benchmark("proxmox-provider-lag", "Proxmox provider: from the address to the end of apply")
def lag(bench: Bench) -> None:
    """One linked clone on the simulator. Its agent starts after 4 s, and DHCP answers 8 to 18 s
    after the start, at the same moments for each provider. The time runs until `tofu apply` has
    exited, so it includes OpenTofu's own ending. Memory is the provider's alone."""
    rounds = 10
    moments = [8 + 10 * (n + bench.random.random()) / rounds for n in range(rounds)]
    remaining: dict[Project, Iterator[float]] = {}

    def play(project: Project, schema: Schema) -> Sample:
        moment = next(remaining.setdefault(project, iter(moments)))
        with cluster(project, schema, 1, Boot(agent_after=4, ipv4_after=moment)) as pve:
            sample, ended = apply(project, pve, 1)
            return replace(sample, times=[ended - pve.vm("vm0").address_time])

    compare(bench, play, rounds, peers=(BPG, TELMATE))
    bench.target(BPG.ours, "mean", 1 / 2, of=BPG.peer)
    bench.target(TELMATE.ours, "mean", 1 / 10, of=TELMATE.peer)
    for schema in (BPG, TELMATE):
        bench.target(schema.ours, "memory", 1 / 2, of=schema.peer)


@benchmark("proxmox-provider-clones", "Proxmox provider: 30 clones at once")
def clones(bench: Bench) -> None:
    """One apply with `-parallelism=30`, of linked clones whose guests have an agent and an address
    after 5 s. A round counts only if every VM's address is right. Telmate's schema is given its
    ids and `pm_parallel = 30`."""
    vms = bench.size(30, quick=3)

    def play(project: Project, schema: Schema) -> Sample:
        with cluster(project, schema, vms, Boot(agent_after=5, ipv4_after=5)) as pve:
            return apply(project, pve, vms)[0]

    compare(bench, play, rounds=2, peers=(BPG, TELMATE))
    bench.fact(f"All {vms} clones succeeded in each round.", met=True)
    for schema in (BPG, TELMATE):
        bench.target(schema.ours, "memory", 1 / 2, of=schema.peer)


@benchmark("proxmox-provider-refresh", "Proxmox provider: a refresh with a silent agent")
def refresh(bench: Bench) -> None:
    """A whole `tofu plan -refresh-only` for one running VM whose agent has stopped. bpg/proxmox
    waits for all of `agent.timeout`, which is 60 s here and 15 minutes by default."""

    def play(project: Project, schema: Schema) -> Sample:
        with cluster(project, schema, 1, Boot()) as pve:
            apply(project, pve, 1)
            pve.vm("vm0").agent.set(running=False)
            earlier = len(pve.requests)
            sample = project.run("plan", "-refresh-only")
            return replace(sample, requests=len(pve.requests) - earlier)

    compare(bench, play, rounds=3, peers=bench.size((BPG, TELMATE), quick=(TELMATE,)))
    for schema in (BPG, TELMATE):
        bench.target(schema.ours, "median", 4)
