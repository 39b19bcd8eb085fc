"""VMs that are missing, off or paused, and hosts that are not there."""

import signal

import pytest

from support.outcomes import assert_ready, assert_unready


@pytest.fixture
def off(lab):
    return lab.guest("web", start=False)


@pytest.fixture
def paused(off):
    off.virsh("start", "--paused")
    return off


def test_missing_vm(off, wait):
    vm = assert_unready(wait("wbe").finish(), "failed", "no-such-vm")
    assert "--await-start" in vm["message"]


def test_vm_that_is_off(off, guestip):
    result = guestip.run("wait", "web")
    assert (result.returncode, result.stdout) == (1, "")
    assert "not-running" in result.stderr
    assert "--await-start" in result.stderr
    assert off.virsh("domstate") == "shut off"


def test_paused_vm(paused, wait, get):
    assert_unready(get("web"), "not-ready", "not-running")

    waiting = wait("web")
    waiting.wait_for_stderr("not-running")
    assert wait("-t", "500ms", "web").finish().returncode == 124
    waiting.send_signal(signal.SIGTERM)
    vm = waiting.finish().json()
    assert (vm["status"], vm["reason"], vm["address"]) == ("cancelled", "not-running", None)
    assert "paused" in vm["message"]
    assert "resume" in vm["message"].lower()
    assert paused.virsh("domstate") == "paused"


@pytest.mark.long
def test_vm_destroyed_during_the_wait(paused, wait):
    waiting = wait("web")
    waiting.wait_for_stderr("not-running")
    paused.destroy()
    assert_unready(waiting.finish(), "failed", "not-running")


def test_await_start_of_a_vm_that_is_not_yet_defined(lab, wait):
    waiting = wait("--await-start", "web")
    waiting.wait_for_stderr("no-such-vm")
    guest = lab.guest("web", start=False)
    waiting.wait_for_stderr("not-running")
    guest.start()
    assert_ready(waiting.finish(), guest.ipv4())


def test_watch_follows_vms_that_newly_match_and_stop(lab, guestip):
    lab.guest("web-1", start=False)
    watching = guestip.start("watch", "web-*")
    watching.wait_for_stdout("web-1.*not-running")
    second = lab.guest("web-2", agent="off", dhcp="off")
    watching.wait_for_stdout("web-2.*agent-silent")
    second.destroy()
    watching.wait_for_stdout("web-2.*not-running")
    watching.send_signal(signal.SIGINT)
    assert watching.finish().returncode == 128 + signal.SIGINT


def test_name_with_markup_stays_text(lab, get):
    name = "a <b> & 'c\" é"
    lab.guest(name, start=False)
    assert assert_unready(get(name), "failed", "not-running")["vm"] == name


def test_libvirtd_that_is_not_running(lab, wait):
    lab.stop_libvirtd()
    vm = assert_unready(wait("web").finish(), "failed", "unreachable")
    assert "libvirt" in vm["message"]
