"""guestip asks little of a Proxmox server. These tests count requests, and do not measure speed.

A call to an agent that has not started ties up one of a node's few workers. So on a node with many
VMs, guestip first asks QEMU's monitor whether the guest has opened the agent's port.
"""

import re

import pytest

from sim.proxmox import Boot

AGENT_CALL = "agent/network-get-interfaces"
SILENT = Boot(agent_after=None)


def most_in_a_second(requests):
    times = sorted(request.started for request in requests)
    return max(sum(start <= time < start + 1 for time in times) for start in times)


def test_five_requests_a_second_on_one_connection(pve):
    vm = pve.add_vm(100, "web")
    vm.agent.set(frozen=True)  # so that each look takes more than one request
    vm.agent.when_asked(7, frozen=False)
    assert pve.address("100") == "10.1.0.100"
    assert most_in_a_second(pve.requests_for("/qemu/100/")) <= 5
    assert pve.connections == 1


def test_a_connection_that_the_server_may_be_closing_is_not_reused(pve):
    """A silent agent keeps one connection for 4.2 s, and the error closes it. The others have then
    been idle for nearly the 5 s that a real server allows."""
    pve.delays.agent_ping = 4.2
    pve.limits.keep_alive = 100
    pve.add_vm(100, "web")
    pve.add_vm(101, "db", guest=SILENT)
    held = [pve.faults.hold(f"/{vm}/{AGENT_CALL}") for vm in (100, 101)]
    wait = pve.start("wait", "web", "db")
    for fault in held:
        fault.wait_hit()
    held[0].cancel()
    wait.wait_for_stdout('"ready"')
    earlier = list(pve.requests)
    held[1].cancel()

    pve.wait_requests(f"/101/{AGENT_CALL}", 2)
    following = pve.requests_for("/101/")[sum(bool(r.matches("/101/")) for r in earlier)]
    # On a slow machine, a last request for the first VM may have followed its agent call.
    last = pve.requests_for("/100/")[-1]
    refreshed = set() if last.matches(AGENT_CALL) else {last.connection}
    assert following.connection not in {r.connection for r in earlier} - refreshed


def test_a_missing_vm_is_searched_for_once_a_second(pve):
    pve.add_vm(100, "db")
    assert pve.start("wait", "--await-start", "-t", "2500ms", "web").finish().returncode == 124
    assert len(pve.requests_for("/cluster/resources")) <= 3


def test_only_two_workers_of_a_node_are_used_at_once(cluster):
    pve = cluster(time_scale=0.1)
    for n in range(20):
        guest = Boot(agent_after=None if n < 6 else 0)
        pve.add_vm(100 + n, f"web-{n}", f"pve{n % 2 + 1}", running=False, guest=guest).start()

    wait = pve.start("wait", *(str(100 + n) for n in range(20)))
    for _ in range(14):
        wait.wait_for_stdout('"ready"')
    for n in range(6):
        pve.guests[100 + n].start_agent()
    assert wait.finish().returncode == 0
    assert [node.peak_busy_workers for node in pve.nodes.values()] == [2, 2]


def test_many_vms_cost_two_requests_each(pve):
    for n in range(10):
        pve.add_vm(100 + n, f"web-{n}")
    assert pve.start("wait", "web-*").finish().returncode == 0
    calls = {re.sub(r".*/qemu/\d+/", "", request.path) for request in pve.requests_for(r"qemu/\d")}
    assert calls == {"config", AGENT_CALL}
    assert len(pve.requests_for(AGENT_CALL)) == 10


def test_agents_that_have_not_started_are_not_called(pve):
    vms = [pve.add_vm(100 + n, f"web-{n}", guest=SILENT) for n in range(12)]
    wait = pve.start("wait", "web-*")
    pve.wait_requests("/monitor", 20)
    assert len(pve.requests_for(AGENT_CALL)) <= 3
    for vm in vms:
        vm.start_agent()
    assert wait.finish().returncode == 0


def test_the_monitor_is_given_up_without_its_privilege(pve):
    privileges = ["VM.Audit", "VM.GuestAgent.Audit"]
    pve.env["PROXMOX_VE_API_TOKEN"] = pve.access.add_token("ci@pve!least", privileges)
    vms = [pve.add_vm(100 + n, f"web-{n}", guest=SILENT) for n in range(6)]
    wait = pve.start("wait", "web-*")
    pve.wait_requests(AGENT_CALL, 12)
    for vm in vms:
        vm.start_agent()
    assert wait.finish().returncode == 0
    assert 1 <= len(pve.requests_for("/monitor")) <= 2


def test_the_monitor_is_not_asked_for_one_vm(pve):
    vm = pve.add_vm(100, "web", guest=SILENT)
    wait = pve.start("wait", "web")
    pve.wait_requests(AGENT_CALL, 3)
    vm.start_agent()
    assert wait.finish().returncode == 0
    assert not pve.requests_for("/monitor")


@pytest.mark.long
def test_an_agent_is_found_although_the_monitor_calls_its_port_closed(pve):
    closed = 'name = "org.qemu.guest_agent.0"\r\nport 1, guest off, host off, throttle off\r\n'
    pve.faults.reply("/monitor", closed, times=None)
    vms = [pve.add_vm(100 + n, f"web-{n}", guest=SILENT) for n in range(6)]
    wait = pve.start("wait", "web-*")
    pve.wait_requests("/monitor", 12)
    for vm in vms:
        vm.start_agent()
    assert wait.finish().returncode == 0
