"""bpg/proxmox with guestip in front of it and alone, under OpenTofu, on the simulator."""

import contextlib
import functools
import json
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from bench.harness import MB, Bench, Sample, benchmark
from bench.harness.child import Child
from sim.proxmox import Boot, Proxmox
from support.upstream import BPG_VERSION, add_to_mirror, upstream_provider

FRONTED, ALONE = "guestip in front", "bpg/proxmox alone"

CONFIGURATION = """
terraform {
  required_providers {
    proxmox = { source = "bpg/proxmox" }
  }
}
variable "vms" { type = number }
resource "proxmox_virtual_environment_vm" "vm" {
  count     = var.vms
  name      = "vm${count.index}"
  vm_id     = 100 + count.index
  node_name = "pve1"
  clone {
    vm_id = 9000
    full  = false
  }
  agent {
    enabled = true
    timeout = "AGENT_TIMEOUT"
  }
}
output "addresses" {
  value = [for vm in proxmox_virtual_environment_vm.vm : try(vm.ipv4_addresses[1][0], "")]
}
"""


class Project:
    """Linked clones, in a project that is set up as a user's: by `init`, and then by `use`."""

    def __init__(self, bench: Bench, name: str, agent_timeout: str = "60s") -> None:
        self.bench = bench
        self.folder = bench.folder / name.split()[0].replace("/", "-")
        self.environment = {"TMPDIR": str(self.folder)}
        self.program = "terraform-provider-" + ("guestip" if name == FRONTED else "proxmox")

        mirror = self.folder / "mirror"
        program = bench.peer("bpg") or upstream_provider("bpg")
        add_to_mirror(mirror, "bpg/proxmox", BPG_VERSION, program)
        (self.folder / "main.tf").write_text(CONFIGURATION.replace("AGENT_TIMEOUT", agent_timeout))
        self.run("init", f"-plugin-dir={mirror}")
        if name == FRONTED:
            ours = bench.build / "src/terraform/terraform-provider-guestip"
            self.environment["GUESTIP_TERRAFORM_PROVIDER"] = str(ours)
            use = (bench.guestip, "terraform", "use")
            with bench.start(*use, env=self.environment, cwd=self.folder) as child:
                child.finish()

    def start(self, *arguments: str) -> Child:
        return self.bench.start("tofu", *arguments, env=self.environment, cwd=self.folder)

    def run(self, *arguments: str) -> Sample:
        with self.start(*arguments) as child:
            return child.finish()

    @contextlib.contextmanager
    def cluster(self, vms: int, boot: Any) -> Iterator[Any]:
        """A new simulator with Proxmox's real delays, and the project emptied and pointed at it."""
        with Proxmox() as pve:
            pve.add_template(9000, "base", guest=boot)
            self.environment |= {
                "PROXMOX_VE_ENDPOINT": pve.url,
                "PROXMOX_VE_API_TOKEN": pve.token,
                "PROXMOX_VE_INSECURE": "true",
                "TF_VAR_vms": str(vms),
            }
            (self.folder / "terraform.tfstate").unlink(missing_ok=True)
            yield pve

    def apply(self, pve: Any, watch: Callable[[Child], None] = lambda _: None) -> None:
        """Runs an apply, and raises unless the state has the right address for every VM."""
        with self.start("apply", "-auto-approve", "-parallelism=30", "-json") as child:
            watch(child)
            child.finish()
        state = json.loads((self.folder / "terraform.tfstate").read_text())
        found = state["outputs"]["addresses"]["value"]
        vms = range(int(self.environment["TF_VAR_vms"]))
        expected = [pve.vm(f"vm{n}").dhcp_address() for n in vms]
        if found != expected:
            raise RuntimeError(f"the guests have {expected}, not {found}")

    def plan(self, pve: Any, *options: str) -> Sample:
        earlier = len(pve.requests)
        sample = self.run("plan", *options)
        return replace(sample, requests=len(pve.requests) - earlier, memory=None)


def compare(bench: Bench, play: Callable[[Project], Sample], rounds: int, **options: str) -> None:
    projects = {name: Project(bench, name, **options) for name in (FRONTED, ALONE)}
    bench.compare({name: functools.partial(play, each) for name, each in projects.items()}, rounds)


@benchmark("proxmox-provider-plan", "In front of bpg/proxmox: a plan of 30 VMs")
def plan(bench: Bench) -> None:
    """A whole `tofu plan`, with its refresh, for running VMs whose agents answer. A round counts
    only if the plan is empty."""
    vms = bench.size(30, quick=3)
    clusters: dict[Project, Any] = {}

    with contextlib.ExitStack() as stack:

        def play(project: Project) -> Sample:
            if project not in clusters:
                clusters[project] = stack.enter_context(project.cluster(vms, Boot()))
                project.apply(clusters[project])
            return project.plan(clusters[project], "-detailed-exitcode")

        compare(bench, play, rounds=21)
    bench.target(FRONTED, "median", 1.05, of=ALONE)


def peak_memory(pid: int, program: str) -> int:
    """The highest peak among the children of that process which run that program."""
    peak = 0
    for children in Path(f"/proc/{pid}/task").glob("*/children"):
        with contextlib.suppress(OSError):
            for child in children.read_text().split():
                if Path(f"/proc/{child}/exe").readlink().name.startswith(program):
                    fields = Path(f"/proc/{child}/status").read_text().partition("VmHWM:")[2]
                    peak = max(peak, int(fields.split()[0]) * 1024 if fields else 0)
    return peak


@benchmark("proxmox-provider-memory", "In front of bpg/proxmox: memory for 30 clones at once")
def memory(bench: Bench) -> None:
    """The peak resident memory of the process that OpenTofu starts, read every 20 ms during one
    apply with `-parallelism=30`. The front's figure is its own: bpg/proxmox runs beside it. The
    guests have an agent and an address after 5 s."""
    vms = bench.size(30, quick=3)

    def play(project: Project) -> Sample:
        peaks = []

        def watch(child: Child) -> None:
            child.line()
            pid = child.pid
            while Path(f"/proc/{pid}").exists():
                with contextlib.suppress(OSError):
                    peaks.append(peak_memory(pid, project.program))
                time.sleep(0.02)

        with project.cluster(vms, Boot(agent_after=5, ipv4_after=5)) as pve:
            project.apply(pve, watch)
            if not any(peaks):
                raise RuntimeError(f"{project.program} was never seen running")
            return Sample(requests=len(pve.requests), memory=max(peaks))

    compare(bench, play, rounds=2)
    bench.target(FRONTED, "memory", 15 * MB)


@benchmark("proxmox-provider-lag", "In front of bpg/proxmox: from the address to the VM's creation")
def lag(bench: Bench) -> None:
    """One linked clone. Its agent starts after 4 s, and DHCP answers 8 to 18 s after the start, at
    the same moments for both. The time runs until OpenTofu reports the VM as created."""
    rounds = 10
    moments = [8 + 10 * (n + bench.random.random()) / rounds for n in range(rounds)]
    remaining: dict[Project, Iterator[float]] = {}

    def play(project: Project) -> Sample:
        created = []

        def watch(child: Child) -> None:
            while json.loads((line := child.line()).text)["type"] != "apply_complete":
                pass
            created.append(line.time)

        moment = next(remaining.setdefault(project, iter(moments)))
        with project.cluster(1, Boot(agent_after=4, ipv4_after=moment)) as pve:
            project.apply(pve, watch)
            return Sample([created[0] - pve.vm("vm0").address_time], requests=len(pve.requests))

    compare(bench, play, rounds)
    bench.target(FRONTED, "mean", 0.4, of=ALONE)


@benchmark("proxmox-provider-refresh", "In front of bpg/proxmox: a refresh with a silent agent")
def refresh(bench: Bench) -> None:
    """A whole `tofu plan -refresh-only` for one running VM whose agent has stopped. bpg/proxmox
    waits for all of `agent.timeout`, which is 60 s here and 15 minutes by default."""

    def play(project: Project) -> Sample:
        with project.cluster(1, Boot()) as pve:
            project.apply(pve)
            pve.vm("vm0").agent.set(running=False)
            return project.plan(pve, "-refresh-only")

    compare(bench, play, rounds=3, agent_timeout=bench.size("60s", quick="10s"))
    bench.target(FRONTED, "median", 0.1, of=ALONE)
