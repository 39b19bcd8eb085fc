"""--routable and --cloud-init with a scripted agent.

It plays agents that the lab cannot run: other versions, other systems, and ones that misbehave.
"""

import pytest

from sim.agent import Agent, Program
from sim.network import Route, interface, linux, route_files, windows

ETH0 = interface("eth0", "52:54:00:00:00:01", "10.0.0.5", "fd00::5")
ETH1 = interface("eth1", "52:54:00:00:00:02", "192.0.2.7", "2001:db8::7")
RESULT = "/run/cloud-init/result.json"
MIB = 1 << 20


@pytest.fixture
def agent(tmp_path):
    with Agent(interfaces=linux(ETH0, ETH1)).listen(tmp_path / "agent.sock") as scripted:
        scripted.uri = f"qga://{scripted.path}"
        yield scripted


@pytest.mark.parametrize("version", ["7.2.0", "9.1.0"])
def test_routable(guestip, agent, version):
    agent.set(version=version, routes=[Route("eth0", "10.0.0.0/24")])
    waiting = guestip.start("wait", "--routable", "-4", "--nic", "any", "-6", agent.uri)
    waiting.wait_for_stderr("rules-unmet")

    agent.set(routes=[Route("eth1", "0.0.0.0/0", "192.0.2.1"), Route("eth0", "::/0", "fe80::1")])
    assert waiting.finish().stdout == "192.0.2.7 fd00::5\n"
    assert bool(agent.asked["guest-file-open"]) == (version == "7.2.0")


def test_routes_of_a_guest_that_is_not_linux(guestip, agent):
    missing = dict.fromkeys(["/proc/net/route"], FileNotFoundError(2, "Datei nicht gefunden"))
    agent.set(interfaces=windows(ETH0), files=missing)
    result = guestip.run("wait", "--routable", agent.uri)
    assert result.returncode == 1
    assert "only in Linux guests" in result.stderr


def test_routes_of_a_guest_with_ipv6_disabled(guestip, agent):
    missing = {"/proc/net/ipv6_route": FileNotFoundError(2, "No such file or directory")}
    agent.set(version="9.1.0", routes=[Route("eth1", "0.0.0.0/0", "192.0.2.1")], files=missing)
    assert guestip.run("wait", "--routable", agent.uri).stdout == "192.0.2.7\n"
    assert agent.asked["guest-network-get-route"] == 1


def test_most_looks_at_a_running_cloud_init_try_one_file(guestip, agent):
    agent.set(files={"/run/cloud-init/status.json": '{"v1": {"stage": "init"}}'})
    waiting = guestip.start("wait", "--cloud-init", agent.uri)
    agent.wait_asked(2, "guest-file-close")
    assert agent.asked["guest-file-open"] >= 12

    agent.set(files={RESULT: '{"v1": {"errors": []}}'})
    assert waiting.finish().stdout == "10.0.0.5\n"


@pytest.mark.parametrize("kind", ["GenericError", "Unsupported"])
def test_agent_with_only_a_stub_for_interfaces(guestip, agent, kind):
    refusal = {"class": kind, "desc": "this feature or command is not currently supported"}
    agent.set(replies={"guest-network-get-interfaces": {"error": refusal}})
    assert guestip.run("wait", "--format", "json", agent.uri).json()["reason"] == "no-source"


def test_cloud_inits_warnings_are_passed_on(guestip, agent):
    status = '{"v1": {"init": {"recoverable_errors": {"WARNING": ["odd\\u001b[2J key"]}}}}'
    agent.set(files={RESULT: '{"v1": {"errors": []}}', "/run/cloud-init/status.json": status})
    result = guestip.run("wait", "--cloud-init", "--format", "json", agent.uri).json()
    assert result["warnings"] == ["cloud-init: odd\\x1b[2J key"]
    assert agent.executed == []


def test_selinux_is_named(guestip, agent):
    agent.set(files={RESULT: PermissionError(13, "Permission denied")})
    result = guestip.run("wait", "--cloud-init", agent.uri)
    assert result.returncode == 1
    assert "virt_qemu_ga_read_nonsecurity_files" in result.stderr


@pytest.mark.parametrize("chunk", ["eA==", "eHh4" * 100_000], ids=["trickle", "flood"])
def test_endless_file_is_cut_off(guestip, agent, chunk):
    reply = {"return": {"buf-b64": chunk, "eof": False}}
    agent.set(files={RESULT: ""}, replies={"guest-file-read": reply})
    watching = guestip.start("watch", "--cloud-init", agent.uri)
    watching.wait_for_stdout("bad-reply.*limit of 16 MiB")
    assert agent.asked["guest-file-close"] >= 1


def assert_read_or_refused(guestip, agent, fits, option="--cloud-init"):
    """This uses `watch`, since a busy machine may not deliver 16 MiB within one look."""
    watching = guestip.start("watch", option, agent.uri)
    watching.wait_for_stdout('"status": ?"ready"' if fits else "bad-reply.*limit of 16 MiB")


def result_of_size(size):
    return '{"v1": {"errors": []}}'.ljust(size)


@pytest.mark.parametrize(("size", "fits"), [(16 * MIB, True), (16 * MIB + 1, False)])
def test_limit_on_a_file(guestip, agent, size, fits):
    agent.set(files={RESULT: result_of_size(size)})
    assert_read_or_refused(guestip, agent, fits)


@pytest.mark.parametrize(("size", "fits"), [(12 * MIB - 100, True), (12 * MIB, False)])
def test_limit_on_a_commands_output(guestip, agent, size, fits):
    """The output comes in one reply, in base64, so 12 MiB of it reach the limit of 16 MiB."""
    output = Program(result_of_size(size))

    def cat(words):
        return output if words == [RESULT] else Program(stderr="No such file", exitcode=1)

    agent.set(blocked=["guest-file-open"], programs={"cat": cat})
    assert_read_or_refused(guestip, agent, fits)


@pytest.mark.parametrize(("size", "fits"), [(16 * MIB, True), (16 * MIB + 1, False)])
def test_limit_on_a_table_of_routes(guestip, agent, size, fits):
    table = route_files([Route("eth0", "0.0.0.0/0", "10.0.0.1")])["/proc/net/route"]
    agent.set(version="7.2.0", files={"/proc/net/route": table.ljust(size)})
    assert_read_or_refused(guestip, agent, fits, "--routable")
