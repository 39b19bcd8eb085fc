"""--cloud-init, against real cloud-init and a real qemu-ga."""

import pytest

from sim.proxmox import Proxmox
from support.cloud_init import ADDRESS, STAGES, CloudGuest, fetch_cloud_init, why_unavailable


@pytest.fixture(scope="module")
def cloud_init():
    if reason := why_unavailable():
        pytest.skip(reason)
    return fetch_cloud_init()


def look(guestip, guest):
    return guestip.run("get", "--cloud-init", "--format", "json", guest.uri).json()


def test_a_templates_result_does_not_count(guestip, cloud_init):
    with CloudGuest(cloud_init) as guest:
        guest.boot()
        guest.run_stages()
        assert look(guestip, guest)["address"] == ADDRESS

        guest.set_instance("clone")
        guest.boot()
        assert "has not started" in look(guestip, guest)["message"]
        guest.run_stages(STAGES[:-1])
        assert look(guestip, guest)["reason"] == "cloud-init-running"

        waiting = guestip.start("wait", "--cloud-init", guest.uri)
        guest.run_stages(STAGES[-1:])
        assert waiting.finish().stdout == f"{ADDRESS}\n"


def test_ordered_reboot_is_waited_out(guestip, cloud_init):
    with CloudGuest(cloud_init, "power_state: {mode: reboot}\npassword: hunter2") as guest:
        guest.boot()
        guest.run_stages()
        guest.run("until [ -e /host/shutdown ]; do sleep 0.01; done")
        waiting = guestip.start("wait", "-v", "--await-start", "--cloud-init", guest.uri)
        waiting.wait_for_stderr("about to reboot")

        guest.boot()
        waiting.wait_for_stderr("has not started")
        guest.run_stages()
        result = waiting.finish()
        assert result.stdout == f"{ADDRESS}\n"
        assert "hunter2" not in result.stderr

        # The user data still orders a reboot, and that must not hold up a run that begins now.
        assert look(guestip, guest)["address"] == ADDRESS


def test_errors_are_reported_by_each_way_of_reading(guestip, cloud_init):
    with CloudGuest(cloud_init, "runcmd: ['false']") as guest:
        guest.boot(blocked=["guest-file-"])
        guest.run_stages()
        results = [guestip.run("wait", "--cloud-init", guest.uri)]

        guest.set_instance("clone")
        guest.boot(blocked=["guest-exec"])
        guest.run_stages()
        results.append(guestip.run("wait", "--cloud-init", guest.uri))

        with Proxmox("9", time_scale=0.01) as pve:
            pve.add_vm(100, "web", guest=str(guest.socket))
            target = f"proxmox://127.0.0.1:{pve.port}#web"
            options = ["--cloud-init", "--ca-file", pve.ca_file]
            token = {"PROXMOX_VE_API_TOKEN": pve.token}
            results.append(guestip.run("wait", *options, target, env=token))

    for result in results:
        assert (result.returncode, result.stdout) == (1, "")
        assert "(cloud-init-failed)" in result.stderr
        assert "Runparts: 1 failures" in result.stderr


def test_blocked_as_on_rhel(guestip, cloud_init):
    with CloudGuest(cloud_init) as guest:
        guest.boot(blocked=["guest-file-", "guest-exec"])
        result = guestip.run("wait", "--cloud-init", guest.uri)
    assert result.returncode == 1
    assert "(unsupported)" in result.stderr
    assert "FILTER_RPC_ARGS" in result.stderr
