"""Hung agents tie up few of libvirtd's workers, and hold up no other VM."""

import re
from pathlib import Path

import pytest

from lab.tools import run, virsh
from support.outcomes import assert_ready
from support.scripted_domains import scripted_domains

AGENT = ("--source", "agent")


@pytest.fixture(autouse=True)
def no_earlier_calls(lab):
    for ledger in Path("/dev/shm").glob("guestip-calls-*"):
        ledger.unlink()


def busy_workers():
    report = run("virt-admin", "-c", "libvirtd:///system", "server-threadpool-info", "libvirtd")
    pool = {name: int(count) for name, count in re.findall(r"(\w+) *: (\d+)", report)}
    return pool["nWorkers"] - pool["freeWorkers"]


def hang(agents, names):
    """Once an agent has answered, libvirt waits for it without a time limit."""
    for name in names:
        virsh("domifaddr", name, *AGENT)
        agents[name].set(hung=True)


@pytest.mark.parametrize("uri", ["qemu:///system", "qemu+tcp://127.0.0.1/system"])
def test_many_short_runs(lab, guestip, wait, uri):
    with scripted_domains(lab, ["web"]) as agents:
        hang(agents, ["web"])
        for _ in range(3):
            runs = [guestip.start("get", "-c", uri, "-t", "700ms", "web") for _ in range(8)]
            assert not any(each.finish().stdout for each in runs)
        assert busy_workers() <= 4

        agents["web"].set(hung=False)
        assert_ready(wait("-c", uri, *AGENT, "web").finish(), agents["web"].address)
        assert "custom guest agent" not in virsh("dominfo", "web")


def test_ten_hung_agents_hold_up_no_other(lab, guestip):
    hung = [f"hung-{n}" for n in range(10)]
    with scripted_domains(lab, [*hung, "web"]) as agents:
        hang(agents, hung)
        for _ in range(2):
            waiting = guestip.start("wait", *AGENT, *agents)
            waiting.wait_for_stdout(f"web\t{agents['web'].address}")
            waiting.kill()


@pytest.mark.long
def test_more_hung_agents_than_workers(lab, guestip, get, wait):
    hung = [f"hung-{n}" for n in range(24)]
    with scripted_domains(lab, [*hung, "web"]) as agents:
        hang(agents, hung)
        for _ in range(3):
            assert {vm["reason"] for vm in get(*AGENT, *hung).json_lines()} == {"agent-silent"}
        assert 12 <= busy_workers() <= 18
        assert "web" in virsh("dumpxml", "web")
        assert_ready(get(*AGENT, "web"), agents["web"].address)

        # The entries of VMs that have recovered, and that nobody asks for, are cleared too.
        for name in hung:
            agents[name].set(hung=False)
        result = wait(*AGENT, *hung[-4:]).finish()
        assert {vm["status"] for vm in result.json_lines()} == {"ready"}
