"""The scripted agent answers as a real qemu-ga does, and its faults happen as ordered."""

import json
import socket
from contextlib import contextmanager

import pytest

from sim.agent import FILE_AND_EXEC_COMMANDS, INTERFACES, Agent, Program
from sim.network import Route, interface, linux
from sim.real_agent import RealAgent, why_unavailable

MAC = "52:54:00:00:00:01"
DIALOGUE = [
    b"\xff",
    b'{"execute":"guest-sync-delimited","arguments":{"id":5}}',
    b'{"execute":"guest-sync-delimited"}',
    b'{"execute":"guest-sync","arguments":{"id":"x"}}',
    b'{"execute":"guest-ping","id":["}"]}\n',
    b'{"execute":"guest-ping","arguments":{"a":1}}',
    b'{"execute":"guest-ping","x":1}',
    b'{"execute":"guest-p\xff',
    b'{"execute":\xff',
    b'{"execute":"nothing","id":1}',
    b'{"execute":1}',
    b'{"execute":"guest-exec"}',
    b'{"execute":"guest-fsfreeze-status"}',
    b'{"execute":"guest-network-get-interfaces"}',
    b"{}",
    b"[1]",
]


@contextmanager
def connect(path):
    with socket.socket(socket.AF_UNIX) as client:
        client.connect(path)
        client.settimeout(60)
        with client.makefile("rwb", buffering=0) as stream:
            yield stream


def ask(stream, command, **arguments):
    stream.write(json.dumps({"execute": command, "arguments": arguments}).encode())
    return json.loads(stream.readline())


def transcript(path):
    def without_counters(pairs):
        return {key: value for key, value in pairs if key != "statistics"}

    with connect(path) as stream:
        for request in DIALOGUE:
            stream.write(request)
            line = stream.readline()
            yield line[0], json.loads(line.lstrip(b"\xff"), object_pairs_hook=without_counters)


@pytest.fixture
def agent(tmp_path):
    with Agent().listen(tmp_path / "a") as listening:
        yield listening


def test_it_answers_like_the_real_one(agent):
    if reason := why_unavailable():
        pytest.skip(reason)
    with RealAgent() as real:
        real.add_interface("eth0", MAC, "10.0.0.5/24")
        with connect(real.path) as stream:
            agent.set(version=ask(stream, "guest-info")["return"]["version"])
        agent.set(interfaces=linux(interface("eth0", MAC, "10.0.0.5/24")))
        agent.set(blocked=FILE_AND_EXEC_COMMANDS)
        assert list(transcript(agent.path)) == list(transcript(real.path))


def test_a_request_waits_for_the_agent_to_start(agent):
    agent.set(running=False)
    with connect(agent.path) as stream:
        stream.write(b'{"execute":"guest-network-get-interfaces"}')
        agent.wait_asked()
        agent.set(running=True, interfaces=[])
        assert stream.readline() == b'{"return": []}\n'


def test_replies_can_be_left_over_cut_off_split_and_endless(agent):
    agent.socket.leave_over(reply=b"old\n")
    agent.socket.cut_off(after=4)
    agent.socket.flood()
    agent.socket.split_replies(3)
    with connect(agent.path) as stream:
        assert stream.readline() == b"old\n"
        stream.write(b'{"execute":"guest-network-get-interfaces"}')
        agent.wait_asked()
        stream.write(b'{"execute":"guest-ping"}')
        assert stream.readline() == b'{"re{"return": {}}\n'
        agent.socket.split_replies(None)
        stream.write(b'{"execute":"guest-network-get-interfaces"}')
        assert all(b"\n" not in stream.read(65536) for _ in range(100))
    with connect(agent.path) as stream:
        assert ask(stream, INTERFACES) == {"return": linux()}


def test_files_and_programs(agent):
    agent.set(routes=[Route("eth0", "0.0.0.0/0", "192.168.2.1")], files={"/a": "hi"})
    agent.set(programs={"false": Program(exitcode=1, polls=1)})
    with connect(agent.path) as stream:
        handle = ask(stream, "guest-file-open", path="/a")["return"]
        read = ask(stream, "guest-file-read", handle=handle)["return"]
        assert read == {"count": 2, "buf-b64": "aGk=", "eof": True}
        handle = ask(stream, "guest-file-open", path="/proc/net/route")["return"]
        assert b"eth0\t00000000\t0102A8C0\t0003" in bytes(agent.open_files[handle])
        pid = ask(stream, "guest-exec", path="false")["return"]["pid"]
        statuses = [ask(stream, "guest-exec-status", pid=pid).get("return") for _ in range(3)]
        assert statuses == [{"exited": False}, {"exited": True, "exitcode": 1}, None]
