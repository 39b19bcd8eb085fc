"""Waiting through the socket of a real qemu-ga, alone and in a real guest."""

import socket

import pytest

from sim.real_agent import RealAgent, why_unavailable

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
