"""Waiting through an agent's socket, with a scripted agent and the faults of its stream."""

import json
import signal
import socket

import pytest

from sim.agent import INTERFACES, Agent
from sim.network import interface, linux, slaac

MAC = "52:54:00:2e:06:6f"
SYNC = "guest-sync-delimited"


def eth0(*addresses):
    return linux(interface("eth0", MAC, *addresses))


READY = eth0("10.0.0.5", slaac(MAC))


def assert_ready(result):
    assert (result.returncode, result.stdout) == (0, "10.0.0.5\n")


def test_boot(guestip, agent):
    agent.set(running=False)
    waiting = guestip.start("wait", agent.uri)
    waiting.wait_for_stderr("agent-silent")

    agent.when_asked(2, interfaces=eth0(slaac(MAC)))
    agent.when_asked(4, interfaces=eth0("169.254.3.4/16"))
    agent.when_asked(6, interfaces=READY)
    agent.set(running=True)
    assert_ready(waiting.finish())


def test_leftovers_of_an_earlier_client(guestip, agent):
    agent.set(interfaces=READY)
    agent.socket.leave_over(
        reply=b'\xff{"return": 1}\n{"return": [{"name": "eth0", "hardware-address": "%s", '
        b'"ip-addresses": [{"ip-address": "10.9.9.9"}]}]}\n{"return": [{"na' % MAC.encode(),
        request=b'{"execute": "guest-pi',
    )
    assert_ready(guestip.run("get", agent.uri))


def test_replies_split_anywhere(guestip, agent):
    agent.set(interfaces=READY)
    agent.socket.split_replies(3)
    assert_ready(guestip.run("wait", agent.uri))


@pytest.mark.parametrize("hang_up", [False, True])
def test_restart_in_the_middle_of_a_reply(guestip, agent, hang_up):
    agent.set(interfaces=READY)
    agent.socket.cut_off(hang_up=hang_up)
    assert_ready(guestip.run("wait", agent.uri))
    assert agent.asked[SYNC] >= 2


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (b"<html>\n", "not JSON"),
        (b'{"return": 5}\n', "not a list of interfaces"),
        (b'{"event": "x"}\n', "neither a result nor an error"),
    ],
)
def test_bad_reply_is_named_and_waited_out(guestip, agent, reply, cause):
    agent.set(interfaces=READY)
    agent.socket.garble(reply, times=2)

    look = guestip.run("get", agent.uri)
    assert look.returncode == 3
    assert "(bad-reply)" in look.stderr
    assert cause in look.stderr
    assert_ready(guestip.run("wait", agent.uri))


def test_endless_reply_is_cut_off(guestip, agent):
    """This uses `watch`, since a busy machine may not deliver 16 MiB within one look."""
    agent.socket.flood(times=100)
    watching = guestip.start("watch", agent.uri)
    watching.wait_for_stdout("bad-reply.*16 MiB")
    watching.send_signal(signal.SIGTERM)
    assert watching.finish().returncode == 128 + signal.SIGTERM


@pytest.mark.parametrize("version", ["5.2.0", "7.2.0", "9.1.0"])
def test_a_frozen_agent_is_waited_for_and_a_disabled_command_fails(guestip, agent, version):
    agent.set(version=version, frozen=True, interfaces=READY)
    agent.when_asked(3, frozen=False)
    assert_ready(guestip.run("wait", agent.uri))

    agent.set(blocked=[INTERFACES])
    result = guestip.run("wait", agent.uri)
    assert result.returncode == 1
    assert "(no-source)" in result.stderr
    assert "--block-rpcs" in result.stderr


def test_thaw_between_the_refusal_and_the_question(guestip, agent):
    """Since 9.1, a refusal does not say whether the agent is frozen, so guestip asks that next."""
    agent.set(version="9.1.0", frozen=True, interfaces=READY)
    agent.when_asked(1, "guest-fsfreeze-status", frozen=False)
    assert_ready(guestip.run("wait", agent.uri))


def test_socket_that_is_not_there_yet(guestip, tmp_path):
    uri = f"qga://{tmp_path}/later.sock"
    result = guestip.run("wait", uri)
    assert result.returncode == 1
    assert "(unreachable)" in result.stderr

    waiting = guestip.start("wait", "--await-start", uri)
    waiting.wait_for_stderr("unreachable")
    with Agent(interfaces=READY).listen(tmp_path / "later.sock"):
        assert_ready(waiting.finish())


def test_socket_that_goes_and_comes_back(guestip, agent):
    waiting = guestip.start("wait", "--await-start", agent.uri)
    waiting.wait_for_stderr("no-such-nic")
    agent.close()
    waiting.wait_for_stderr("not-running")
    with Agent(interfaces=READY).listen(agent.path):
        assert_ready(waiting.finish())


def first_report_on(guestip, path, first_words, hang_up=False):
    """Returns the first result of `watch` on a server that answers with `first_words`."""
    with socket.socket(socket.AF_UNIX) as server:
        server.bind(str(path))
        server.listen()
        watching = guestip.start("watch", f"qga://{path}")
        with server.accept()[0] as client:
            client.recv(1000)
            client.sendall(first_words)
            if hang_up:
                client.close()
            return json.loads(watching.wait_for_stdout(r"^\{.*")[0])


@pytest.mark.parametrize(
    ("first_words", "hang_up", "reason", "cause"),
    [
        (b"HTTP/1.1 400 Bad Request\r\n\r\n", True, "bad-reply", '"HTTP/1.1 400 Bad Request'),
        (b"\x1b[2Jweb login: ", False, "bad-reply", '"\\x1b[2Jweb login: "'),
        (b'{"error": {"desc": "JSON parse error"}}\n', True, "agent-silent", "was closed"),
    ],
    ids=["web-server", "console", "agent-that-ends"],
)
def test_another_protocol_is_quoted(guestip, tmp_path, first_words, hang_up, reason, cause):
    result = first_report_on(guestip, tmp_path / "other", first_words, hang_up)
    assert result["reason"] == reason
    assert cause in result["message"]


@pytest.mark.parametrize(
    ("uri", "cause"), [("qga://agent.sock", "absolute path"), ("qga:///" + "x" * 107, "107 bytes")]
)
def test_malformed_uri(guestip, uri, cause):
    result = guestip.run("wait", "--await-start", uri)
    assert result.returncode == 1
    assert cause in result.stderr


def test_names(guestip, agent):
    agent.set(interfaces=READY)
    twice = guestip.run("get", f"{agent.uri}#web", agent.uri)
    assert twice.stdout == "web\t10.0.0.5\n"
    assert guestip.run("get", "--format", "json", agent.uri).json()["vm"] == agent.uri


@pytest.mark.plain
def test_running_out_of_descriptors_is_explained(guestip, tmp_path):
    agents = [Agent(running=False).listen(tmp_path / str(number)) for number in range(40)]
    uris = [f"qga://{agent.path}" for agent in agents]
    waiting = guestip.start("wait", *uris, prefix=["prlimit", "--nofile=32"])
    waiting.wait_for_stderr("Too many open files")
    for agent in agents:
        agent.set(running=True, interfaces=READY)
    result = waiting.finish()
    for agent in agents:
        agent.close()
    assert result.returncode == 1
    assert "ulimit -n" in result.stderr


def test_reply_that_comes_again_after_an_error(guestip, tmp_path):
    """guestip skips parsing a reply that repeats the last good one. It must still count."""
    nic = interface("eth0", "52:54:00:00:00:01", "10.0.0.5")
    with Agent(interfaces=linux(nic)).listen(tmp_path / "agent") as agent:
        watching = guestip.start("watch", f"qga://{agent.path}")
        for bad in ({"return": 5}, {"error": {"desc": "busy"}}):
            watching.wait_for_stdout('"ready"')
            agent.set(replies={"guest-network-get-interfaces": bad})
            watching.wait_for_stdout("bad-reply|agent-silent")
            agent.set(replies={})
        watching.wait_for_stdout('"ready"')
