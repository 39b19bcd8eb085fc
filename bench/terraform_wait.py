"""What guestip_wait adds to a Terraform run."""

import contextlib
import ipaddress
import os
import shutil
import signal
import statistics
import subprocess
import time
from dataclasses import replace

from bench.harness import MB, MS, Bench, Contestant, Sample, benchmark
from sim.agent import Agent
from sim.network import interface, linux
from support.terraform import Project

FIRST = ipaddress.ip_address("10.0.0.1")
COOKIE = "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2"


def guest(*addresses: object) -> list[object]:
    eth0 = interface("eth0", "52:54:00:2e:06:6f", *map(str, addresses))
    interfaces: list[object] = linux(eth0)
    return interfaces


def provider_path(bench: Bench) -> str:
    return str(bench.build / "src/terraform/terraform-provider-guestip")


def initialised(bench: Bench, name: str, text: str) -> Project:
    program = shutil.which("tofu") or shutil.which("terraform")
    assert program, "neither tofu nor terraform is on PATH"
    project = Project(program, bench.folder / name, bench.environment)
    project.environment["GUESTIP_TERRAFORM_PROVIDER"] = provider_path(bench)
    project.write(text).run("init")
    return project


def apply_command(project: Project, *options: str) -> list[str]:
    """The command for an apply from nothing."""
    (project.folder / "terraform.tfstate").unlink(missing_ok=True)
    return [project.program, f"-chdir={project.folder}", "apply", "-auto-approve", *options]


@benchmark("terraform-start", "Starting the Terraform provider")
def start(bench: Bench) -> None:
    """From starting the guestip provider to its handshake line, which includes making its
    certificate. A run of Terraform starts it two to five times.
    """
    request = "openssl req -x509 -nodes -subj /CN=localhost -newkey ec -pkeyopt group:P-521"
    certificate = subprocess.run(
        [*request.split(), "-keyout", os.devnull], check=True, capture_output=True, text=True
    ).stdout
    launch = {
        "TF_PLUGIN_MAGIC_COOKIE": COOKIE,
        "PLUGIN_PROTOCOL_VERSIONS": "5,6",
        "PLUGIN_CLIENT_CERT": certificate,
    }

    def once() -> Sample:
        with bench.start(provider_path(bench), env=launch) as child:
            line = child.line()
            assert line.text.startswith("1|6|unix|")
            os.kill(child.pid, signal.SIGTERM)
            return replace(child.finish(), times=[line.time - child.started])

    bench.compare({"guestip": once}, rounds=50)
    bench.target("guestip", "median", 15 * MS)
    bench.target("guestip", "memory", 20 * MB)


@benchmark("terraform-apply", "An apply on a VM that is ready")
def apply(bench: Bench) -> None:
    """A whole `apply` of one `guestip_wait` on a simulated agent that has its address, beside one
    of the built-in `terraform_data`, which starts no provider. Memory is Terraform's own.
    """
    times: dict[str, list[float]] = {}

    def contestant(name: str, arguments: str, result: str) -> Contestant:
        text = (
            f'resource "{name}" "a" {{ {arguments} }}\noutput "a" {{ value = {name}.a.{result} }}'
        )
        project = initialised(bench, name, text)

        def once() -> Sample:
            with bench.start(*apply_command(project), env=project.environment) as child:
                sample = child.finish()
            assert project.outputs() == {"a": str(FIRST)}
            times.setdefault(name, []).extend(sample.times)
            return sample

        return once

    with Agent(interfaces=guest(FIRST)).listen(bench.folder / "agent") as agent:
        contestants = {
            "guestip_wait": contestant("guestip_wait", f'uri = "qga://{agent.path}"', "address"),
            "terraform_data": contestant("terraform_data", f'input = "{FIRST}"', "output"),
        }
        bench.compare(contestants, rounds=20)

    extra = statistics.median(times["guestip_wait"]) - statistics.median(times["terraform_data"])
    bench.fact(f"The medians differ by {extra / MS:.0f} ms; 150 ms is allowed.", met=extra <= 0.15)


@benchmark("terraform-fifty", "Fifty waits in one apply")
def fifty(bench: Bench) -> None:
    """`count = 50` at `-parallelism=50`, on simulated agents that get their addresses at random
    over 3 s. The time is from the last address to the exit of `apply`.
    """
    project = initialised(
        bench,
        "fifty",
        f"""
        resource "guestip_wait" "vm" {{
          count = 50
          uri   = "qga://{bench.folder}/${{count.index}}"
        }}
        output "all" {{ value = guestip_wait.vm[*].address }}
        """,
    )

    def once() -> Sample:
        with contextlib.ExitStack() as stack:
            paths = [bench.folder / str(n) for n in range(50)]
            agents = [stack.enter_context(Agent(interfaces=guest()).listen(p)) for p in paths]
            command = apply_command(project, "-parallelism=50")
            child = stack.enter_context(bench.start(*command, env=project.environment))
            for agent in agents:
                agent.wait_asked()
            for n, agent in enumerate(agents):
                time.sleep(bench.random.uniform(0, 0.12))
                agent.set(interfaces=guest(FIRST + n))

            sample = child.finish()
            assert project.outputs() == {"all": [str(FIRST + n) for n in range(50)]}
            return replace(sample, times=[child.ended - agents[-1].address_time])

    bench.compare({"guestip_wait": once}, rounds=10)
    bench.target("guestip_wait", "p95", 1000 * MS)
