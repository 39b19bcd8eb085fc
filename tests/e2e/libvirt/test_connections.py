"""Connecting to libvirt with too few rights, and when guestip has a domain marked as tainted."""

from pathlib import Path

import pytest

from lab.tools import until

READ_WRITE_SOCKET = Path("/run/libvirt/libvirt-sock")
BOUND_BY_FILE_MODES = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]

# This stands in for an ssh that cannot log in. Like the real one, it ends only after libvirt has
# sent its first request.
REFUSING_SSH = """#!/bin/sh
echo "$*" >"$0.arguments"
head -c 1 >/dev/null
echo "{complaint}" >&2
exit 255
"""


@pytest.fixture(scope="module")
def web(module_lab):
    guest = module_lab.guest("web")
    address = guest.ipv4()
    until(lambda: address in guest.virsh("domifaddr"), "libvirt to list the lease")
    guest.wait_for_agent()
    return guest


def test_denied_connection_falls_back_to_read_only(web, guestip, request):
    guestip.prefix = BOUND_BY_FILE_MODES
    mode = READ_WRITE_SOCKET.stat().st_mode
    request.addfinalizer(lambda: READ_WRITE_SOCKET.chmod(mode))
    READ_WRITE_SOCKET.chmod(0)

    result = guestip.run("wait", "-q", "--format", "json", "web")
    assert (result.json()["address"], result.json()["source"]) == (web.ipv4(), "lease")
    assert result.stderr == ""

    result = guestip.run("wait", "--routable", "web")
    assert result.returncode == 1
    assert "read-only" in result.stderr


def test_only_passed_through_commands_taint_the_domain(web, guestip):
    assert guestip.run("wait", "--source", "agent", "web").stdout == f"{web.ipv4()}\n"
    assert "custom guest agent" not in web.virsh("dominfo")

    assert guestip.run("wait", "--routable", "web").stdout == f"{web.ipv4()}\n"
    assert "custom guest agent" in web.virsh("dominfo")


def test_read_only_socket_is_recognised_with_no_agent_connected(module_lab, web, guestip):
    web.run("stop_agent")
    web.wait_for_agent("disconnected")

    result = guestip.run("wait", "-c", module_lab.read_only_uri, "--source", "agent", "web")
    assert result.returncode == 1
    assert "read-only" in result.stderr


@pytest.mark.parametrize(
    ("complaint", "reason"),
    [("Permission denied (publickey).", "denied"), ("Host key verification failed.", "untrusted")],
)
def test_ssh_runs_in_batch_mode_and_its_refusal_is_explained(guestip, tmp_path, complaint, reason):
    ssh = tmp_path / "ssh"
    ssh.write_text(REFUSING_SSH.format(complaint=complaint))
    ssh.chmod(0o755)
    uri = f"qemu+ssh://me@127.0.0.1/system?command={ssh}"

    result = guestip.run("wait", "-q", "--format", "json", "-c", uri, "web")
    arguments = ssh.with_suffix(".arguments").read_text()
    assert result.json()["reason"] == reason
    assert "BatchMode=yes" in arguments
    assert "libvirt:" not in result.stderr
