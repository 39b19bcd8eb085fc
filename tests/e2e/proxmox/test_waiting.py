"""Waiting for VMs and containers in each state, and through temporary errors."""

import signal

import pytest

from sim.agent import INTERFACES
from sim.proxmox import Boot
from sim.real_agent import RealAgent, why_unavailable

AGENT_CALL = "agent/network-get-interfaces"
MAC = "BC:24:11:2E:06:6F"


def test_agent_that_appears_late(each_pve):
    vm = each_pve.add_vm(100, "web", guest=Boot(agent_after=None), agent="type=virtio,enabled=yes")
    wait = each_pve.start("wait", "web")
    each_pve.wait_requests(AGENT_CALL, 2)
    vm.start_agent()
    assert wait.finish().json()["address"] == "10.1.0.100"


def test_silent_agent_is_explained(pve):
    pve.add_vm(100, "web", guest=Boot(agent_after=None))
    assert "qemu-guest-agent" in pve.not_ready("agent-silent", "web")


def test_windows_clone_that_reboots(cluster):
    pve = cluster("8.1")
    boot = Boot(ipv4_after=None, windows=True)
    vm = pve.add_vm(100, "win", guest=boot, net0=f"model=e1000,macaddr={MAC},bridge=vmbr0")
    vm.set_addresses("169.254.3.4/16")
    wait = pve.start("wait", "win")
    vm.agent.wait_asked()
    vm.agent.set(running=False)
    pve.await_more(AGENT_CALL, 2)
    vm.reboot_inside()
    vm.bring_up()
    assert wait.finish().json()["address"] == "10.1.0.100"


def test_declared_address_is_awaited(pve):
    cloud_init = {"ide2": "local-lvm:vm-100-cloudinit", "ipconfig0": "ip=10.9.0.5/24"}
    vm = pve.add_vm(100, "web", **cloud_init)
    vm.set_addresses("10.9.0.177/24")
    wait = pve.start("wait", "web")
    vm.agent.wait_asked(2)
    vm.set_addresses("10.9.0.177/24", "10.9.0.5/24")
    assert wait.finish().json()["address"] == "10.9.0.5"


def test_nic_that_is_plugged_in_later(pve):
    vm = pve.add_vm(100, "web", guest=Boot(ipv4_after=None))
    wait = pve.start("wait", "--ipv4", "10.4.0.0/16", "web")
    vm.agent.wait_asked()
    vm.configure(net3=f"virtio={MAC},bridge=vmbr1")
    vm.bring_up()
    assert wait.finish().json()["matches"][0]["nic"] == 3


@pytest.mark.parametrize("agent", [None, "0", "enabled=0,fstrim_cloned_disks=1"])
def test_agent_off_in_the_options(pve, agent):
    vm = pve.add_vm(100, "web", agent=agent)
    vm.pending["agent"] = "1"
    assert "qm set 100 --agent 1" in pve.failure("no-source", "web")
    assert not pve.requests_for("/agent/")


def test_command_disabled_in_the_guest(pve):
    pve.add_vm(100, "web").agent.set(blocked=[INTERFACES])
    assert INTERFACES in pve.failure("no-source", "web")


@pytest.mark.parametrize("version", ["5.2.0", "8.2.2", "9.1.0"])
def test_frozen_agent_is_waited_for(pve, version):
    agent = pve.add_vm(100, "web").agent
    agent.set(frozen=True, version=version)
    agent.when_asked(2, frozen=False)
    assert pve.address("web") == "10.1.0.100"


def test_thaw_between_two_questions(pve):
    """Since 9.1, a refusal does not say whether the agent is frozen, so guestip asks that next."""
    agent = pve.add_vm(100, "web").agent
    agent.set(frozen=True, version="9.1.0")
    agent.when_asked(1, "guest-fsfreeze-status", frozen=False)
    assert pve.address("web") == "10.1.0.100"


def test_off_hibernated_and_template(pve):
    pve.add_vm(100, "off").stop()
    pve.add_vm(101, "asleep", running=False, lock="suspended")
    pve.add_template(102, "base")
    lines = pve.start("wait", "off", "asleep", "base").finish().json_lines()
    assert {(line["status"], line["reason"]) for line in lines} == {("failed", "not-running")}
    messages = {line["vm"]: line["message"] for line in lines}
    assert "qm start 100" in messages["off"]
    assert "hibernated" in messages["asleep"]
    assert "template" in messages["base"]


def test_started_vm_that_is_still_listed_as_stopped(pve):
    pve.add_vm(100, "web", running=False).start()
    assert pve.address("100") == "10.1.0.100"


def test_paused_vm_waits(pve):
    vm = pve.add_vm(100, "web")
    vm.pause("io-error")
    assert "io-error" in pve.not_ready("not-running", "web")
    wait = pve.start("wait", "web")
    pve.await_more("status/current", 2)
    vm.resume()
    assert wait.finish().json()["status"] == "ready"


def test_locked_vm_waits(pve):
    vm = pve.add_vm(100, "web", running=False, lock="clone", agent=None)
    wait = pve.start("wait", "web")
    pve.wait_requests("status/current", 2)
    vm.configure(agent=1)
    vm.start()
    assert wait.finish().json()["status"] == "ready"


def test_watch_follows_a_stop_and_a_start(pve):
    vm = pve.add_vm(100, "web")
    watch = pve.start("watch", "web")
    watch.wait_for_stdout("10.1.0.100")
    vm.stop()
    watch.wait_for_stdout("not-running")
    vm.configure(net0=f"virtio={MAC},bridge=vmbr0")
    vm.start()
    assert pve.next_change(watch, '"ready"')["matches"][0]["mac"] == MAC.lower()


@pytest.mark.parametrize("call", ["/cluster/resources", "status/current", "/config", AGENT_CALL])
def test_temporary_errors_are_waited_out(pve, call):
    pve.add_vm(100, "web")
    faults = [
        pve.faults.fail(call, 595, "Connection refused"),
        pve.faults.fail(call, 500, "VM is locked (backup)"),
        pve.faults.drop(call),
        pve.faults.send(call, b"HTTP/1.1 502 Bad Gateway\r\n\r\n<html>nginx</html>"),
    ]
    assert pve.address("100") == "10.1.0.100"
    assert [fault.hits for fault in faults] == [1, 1, 1, 1]


def test_server_that_goes_away_and_returns(pve):
    vm = pve.add_vm(100, "web", guest=Boot(ipv4_after=None))
    wait = pve.start("wait", "-v", "web")
    vm.agent.wait_asked(2)
    pve.node.go_offline()
    wait.wait_for_stderr("Cannot connect")
    vm.bring_up()
    pve.node.come_online()
    assert wait.finish().json()["status"] == "ready"


@pytest.mark.parametrize("call", ["/cluster/resources", "/qemu$", "/config", AGENT_CALL])
def test_interrupt_while_a_request_hangs(pve, call):
    pve.add_vm(100, "web")
    held = pve.faults.hold(call)
    wait = pve.start("wait", "web")
    held.wait_hit()
    wait.send_signal(signal.SIGINT)
    result = wait.finish()
    assert (result.returncode, result.json()["status"]) == (130, "cancelled")


@pytest.mark.parametrize("version", ["8.1", "8.4", "9"])
def test_container(cluster, version):
    pve = cluster(version)
    container = pve.add_container(200, "ct")
    wait = pve.start("wait", "ct")
    pve.wait_requests("/interfaces")
    container.set_addresses("10.0.0.7/24")
    (match,) = wait.finish().json()["matches"]
    assert (match["nic"], match["address"], match["prefix"]) == (0, "10.0.0.7", 24)


def test_container_before_8_1(cluster):
    pve = cluster("7.4")
    pve.add_container(200, "ct", addresses=["10.0.0.7/24"])
    assert "8.1" in pve.failure("no-source", "ct")


def test_container_that_an_old_release_does_not_forward_to(cluster):
    pve = cluster("8.1")
    pve.add_container(200, "ct", node="pve2", addresses=["10.0.0.7/24"])
    assert "pve2" in pve.not_ready("agent-silent", "ct")


def test_container_that_stops(pve):
    container = pve.add_container(200, "ct", addresses=["10.0.0.7/24"])
    watch = pve.start("watch", "ct")
    watch.wait_for_stdout("10.0.0.7")
    container.stop()
    watch.wait_for_stdout("pct start 200|not-running")


def test_real_agent(pve):
    if reason := why_unavailable():
        pytest.skip(reason)
    with RealAgent() as agent:
        vm = pve.add_vm(100, "web", guest=agent.path)
        agent.add_interface("docker0", "02:42:00:00:00:01", "172.17.0.1/16")
        agent.add_interface("ens18", vm.mac())
        wait = pve.start("wait", "web")
        pve.wait_requests(AGENT_CALL, 2)
        agent.add_address("ens18", "192.0.2.7/24")
        (match,) = wait.finish().json()["matches"]
    assert (match["interface"], match["address"]) == ("ens18", "192.0.2.7")


def test_real_agent_with_the_command_blocked(pve):
    if reason := why_unavailable():
        pytest.skip(reason)
    with RealAgent(blocked=[INTERFACES]) as agent:
        pve.add_vm(100, "web", guest=agent.path)
        assert "disabled" in pve.failure("no-source", "web")
