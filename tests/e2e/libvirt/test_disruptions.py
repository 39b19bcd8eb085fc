"""A wait goes on through a pause, and through a restart of the agent, the guest or libvirtd."""

import signal

import pytest

from support.outcomes import assert_ready


@pytest.fixture(scope="module")
def booted(module_lab):
    guest = module_lab.guest("web", nics=["bridge"], dhcp="off")
    guest.wait_for_agent()  # Otherwise the agent could start after the first reset.
    return guest


@pytest.fixture
def web(booted):
    """The guest, with its agent started and no IPv4 address."""
    booted.wait_for_agent()
    booted.reset()
    booted.wait_for_agent("disconnected")
    booted.run("ip link set eth0 up; start_agent")
    return booted


@pytest.fixture
def waiting(web, wait):
    process = wait("--source", "agent", "-4", "web")
    process.wait_for_stderr("rules-unmet")
    return process


def assert_still_works(web, waiting):
    web.run("start_dhcp eth0")
    assert_ready(waiting.finish(), web.ipv4(), source="agent")


def test_agent_restart(web, waiting):
    web.run("stop_agent")
    web.wait_for_agent("disconnected")
    waiting.wait_for_stderr("agent-silent")
    web.run("start_agent")
    assert_still_works(web, waiting)


def test_reboot(web, waiting):
    web.reboot()
    waiting.wait_for_stderr("agent-silent")
    assert_still_works(web, waiting)


def test_new_boot_takes_a_reboot_and_not_a_restart_of_the_agent(web, wait):
    web.run("ip address add 192.0.2.211/24 dev eth0")
    web.wait_for_agent()
    waiting = wait("-v", "--new-boot", "--source", "agent", "web")
    waiting.wait_for_stderr("old-boot")
    web.run("stop_agent")
    web.wait_for_agent("disconnected")
    web.run("ip address add 192.0.2.212/24 dev eth0; start_agent")
    waiting.wait_for_stderr("192.0.2.212")

    web.reboot()
    waiting.wait_for_stderr("agent-silent")
    assert_still_works(web, waiting)


def test_pause(web, waiting):
    web.virsh("suspend")
    waiting.wait_for_stderr("not-running")
    web.virsh("resume")
    assert_still_works(web, waiting)


def test_libvirtd_restart(lab, web, waiting):
    lab.stop_libvirtd()
    waiting.wait_for_stderr("unreachable")
    lab.start_libvirtd()
    assert_still_works(web, waiting)


def test_power_cycle(web, waiting):
    web.destroy()
    waiting.wait_for_stderr("not-running")
    web.start()
    assert_still_works(web, waiting)


def test_watch_follows_an_address_as_it_changes(web, guestip):
    watching = guestip.start("watch", "--source", "agent", "-4", "web")
    watching.wait_for_stdout("rules-unmet")
    web.run("ip address add 192.0.2.200/24 dev eth0")
    watching.wait_for_stdout(r'"address": ?"192\.0\.2\.200"')
    web.run("ip -4 address flush dev eth0; ip address add 192.0.2.201/24 dev eth0")
    watching.wait_for_stdout(r'"address": ?"192\.0\.2\.201"')
    watching.send_signal(signal.SIGTERM)

    result = watching.finish()
    assert result.returncode == 128 + signal.SIGTERM
    reported = [vm["address"] for vm in result.json_lines() if vm["status"] == "ready"]
    assert list(dict.fromkeys(reported)) == ["192.0.2.200", "192.0.2.201"]
