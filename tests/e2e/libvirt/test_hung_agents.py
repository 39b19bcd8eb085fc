"""Hung agents tie up few of libvirtd's workers, and hold up no other VM.

All guestip processes count their unanswered calls in one table in /dev/shm. Once its ordinary
entries are full, they pass commands through to the agent instead. Such a call has a time limit, but
libvirt marks the domain as tainted.
"""

import re
from pathlib import Path

import pytest

from lab.tools import run, virsh
from sim.network import interface, linux
from support.outcomes import assert_ready
from support.scripted_domains import scripted_domains

AGENT = ("--source", "agent")


def delete_call_tables():
    for table in Path("/dev/shm").glob("guestip-calls-*"):
        table.unlink()


@pytest.fixture(autouse=True)
def empty_call_table(lab):
    """These tests count on every entry of the table, and leave many of them taken."""
    delete_call_tables()
    yield
    delete_call_tables()


def busy_workers():
    report = run("virt-admin", "-c", "libvirtd:///system", "server-threadpool-info", "libvirtd")
    pool = {name: int(count) for name, count in re.findall(r"(\w+) *: (\d+)", report)}
    return pool["nWorkers"] - pool["freeWorkers"]


def is_tainted(name):
    return "custom guest agent" in virsh("dominfo", name)


def hang(agents, names):
    """Has each agent answer once and then hang, so that libvirt waits for it with no time limit."""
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
        assert not is_tainted("web")


@pytest.mark.long
def test_calls_that_ended_after_their_runs_taint_nothing(lab, guestip, get):
    hung = [f"hung-{n}" for n in range(8)]
    with scripted_domains(lab, [*hung, "web"]) as agents:
        hang(agents, hung)

        # Each run leaves one call in the table, and together they fill its ordinary entries.
        for name in hung:
            waiting = guestip.start("wait", *AGENT, name)
            agents[name].wait_asked(2)
            waiting.kill()
        for name in hung:
            agents[name].set(hung=False)
            virsh("domifaddr", name, *AGENT)

        assert_ready(get(*AGENT, "web"), agents["web"].address)
        assert not any(map(is_tainted, agents))


def test_ten_hung_agents_hold_up_no_other(lab, guestip, get):
    hung = [f"hung-{n}" for n in range(10)]
    with scripted_domains(lab, [*hung, "web"]) as agents:
        web = agents["web"]
        hang(agents, hung)
        waiting = guestip.start("wait", *AGENT, *agents)
        waiting.wait_for_stdout(f"web\t{web.address}")
        for name in hung:
            agents[name].wait_asked(2)
        waiting.kill()

        # Commands are now passed through, and must give the same results as libvirt's own call.
        mac = web.interfaces[-1]["hardware-address"]
        web.set(interfaces=linux(interface("eth0", mac), interface("eth0:1", mac, web.address)))
        assert_ready(get(*AGENT, "--nic", "eth0", "web"), web.address)
        assert is_tainted("web")

        web.set(version="9.1.0", frozen=True)
        assert "frozen" in get(*AGENT, "web").stdout
        web.set(frozen=False, blocked=["guest-network-get-interfaces"])
        assert get(*AGENT, "web").json_lines()[0]["reason"] == "no-source"


@pytest.mark.long
def test_more_hung_agents_than_workers(lab, guestip, get, wait):
    hung = [f"hung-{n}" for n in range(30)]
    with scripted_domains(lab, [*hung, "web", "late"]) as agents:
        late = agents["late"]
        interfaces = late.interfaces
        late.set(interfaces=linux())
        hang(agents, hung)

        waiting = guestip.start("wait", *AGENT, *agents)
        waiting.wait_for_stdout(f"web\t{agents['web'].address}")
        for name in hung:
            agents[name].wait_asked(2)
        late.set(interfaces=interfaces)
        waiting.wait_for_stdout(f"late\t{late.address}")
        waiting.kill()

        for _ in range(3):
            results = get(*AGENT, *agents).json_lines()
            assert {vm["vm"] for vm in results if vm["status"] == "ready"} == {"web", "late"}
            assert_ready(get(*AGENT, "web"), agents["web"].address)
            assert 8 <= busy_workers() <= 18
        assert "web" in virsh("dumpxml", "web")

        for name in hung:
            agents[name].set(hung=False)
        result = wait(*AGENT, *hung[-4:]).finish()
        assert {vm["status"] for vm in result.json_lines()} == {"ready"}
