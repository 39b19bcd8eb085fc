"""Waiting through the socket of a real qemu-ga, alone and in a real guest."""

import shutil
import socket
import subprocess

import pytest

from sim.real_agent import RealAgent, why_unavailable

QEMU = "qemu-system-x86_64"
MAC = "52:54:00:2e:06:6f"


@pytest.fixture
def real_agent():
    if reason := why_unavailable():
        pytest.skip(reason)
    with RealAgent() as agent:
        agent.add_interface("eth0", MAC)
        yield agent


def test_address_that_comes_later(guestip, real_agent):
    waiting = guestip.start("wait", f"qga://{real_agent.path}")
    waiting.wait_for_stderr("no-address")
    real_agent.add_address("eth0", "192.0.2.5/24")
    assert waiting.finish().stdout == "192.0.2.5\n"


def test_socket_that_another_client_holds(guestip, real_agent):
    real_agent.add_address("eth0", "192.0.2.5/24")
    with socket.socket(socket.AF_UNIX) as other:
        other.connect(real_agent.path)
        other.sendall(b'{"execute": "guest-ping"}\n{"execute": "guest-pi')
        assert other.recv(100) == b'{"return": {}}\n'
        waiting = guestip.start("wait", "-v", f"qga://{real_agent.path}")
        waiting.wait_for_stderr("another client")
    assert waiting.finish().stdout == "192.0.2.5\n"


@pytest.mark.parametrize(
    ("option", "protocol"), [("-qmp", "QMP"), ("-qmp-pretty", "QMP"), ("-monitor", "HMP")]
)
def test_qemus_monitor_is_named(guestip, tmp_path, option, protocol):
    if not shutil.which(QEMU):
        pytest.skip(f"{QEMU} is not installed")
    path = tmp_path / "monitor"
    machine = ["-machine", "none", "-nodefaults", "-display", "none"]
    with subprocess.Popen([QEMU, *machine, option, f"unix:{path},server=on,wait=off"]) as qemu:
        try:
            watching = guestip.start("watch", f"qga://{path}")
            watching.wait_for_stdout(rf"bad-reply.*QEMU's monitor \({protocol}\)")
        finally:
            qemu.kill()


def test_plain_qemu_guest(guestip, lab):
    guest = lab.plain_guest("plain", agent="off")
    uri = f"qga://{guest.socket}"
    waiting = guestip.start("wait", "--await-start", "--format", "json", uri)
    address = guest.ipv4()
    guest.run("start_agent")

    result = waiting.finish().json()
    assert result["address"] == address == "10.0.2.15"
    assert "cannot be reached from outside" in result["warnings"][0]
    assert guestip.run("wait", "--routable", uri).stdout == address + "\n"

    watching = guestip.start("watch", uri)
    watching.wait_for_stdout(address)
    guest.destroy()
    watching.wait_for_stdout("not-running")
