"""Several VMs in one run: patterns, `list`, and one whose agent hangs."""

import json
import signal

import pytest

from support.outcomes import assert_unready

ADDRESSES = {"web-1": "192.0.2.201", "web-2": "192.0.2.202"}


@pytest.fixture(scope="module")
def guests(module_lab):
    module_lab.guest("db", start=False)
    running = {
        name: module_lab.guest(name, nics=["bridge"], static=f"{address}/24")
        for name, address in ADDRESSES.items()
    }
    for guest in running.values():
        guest.wait_for_agent()
    return running


@pytest.fixture
def hung(guests, guestip):
    """Has the agent of web-1 answer and then hang, so that libvirt waits for it for ever."""
    assert guestip.run("wait", "web-1").returncode == 0
    guests["web-1"].run("hang_agent")
    yield
    guests["web-1"].run("resume_agent")


def by_name(result):
    return {vm["vm"]: vm for vm in result.json_lines()}


def test_pattern(guests, guestip):
    result = guestip.run("wait", "web-*", "web-1")
    assert result.returncode == 0
    assert sorted(result.stdout.splitlines()) == ["web-1\t192.0.2.201", "web-2\t192.0.2.202"]


def test_count(guests, wait):
    assert wait("--count", "2", "web-*").finish().returncode == 0
    result = wait("--count", "3", "web-*").finish()
    assert result.returncode == 1
    assert "no-such-vm" in [vm["reason"] for vm in result.json_lines()]


def test_get_leaves_out_of_a_pattern_what_is_off(guests, get):
    result = get("*")
    assert result.returncode == 0
    assert {name: vm["address"] for name, vm in by_name(result).items()} == ADDRESSES


def test_one_failure_does_not_stop_the_others(guests, wait):
    result = wait("db", "web-2").finish()
    assert result.returncode == 1
    assert by_name(result)["db"]["reason"] == "not-running"
    assert by_name(result)["web-2"]["address"] == ADDRESSES["web-2"]


def test_list(guests, guestip):
    result = guestip.run("list", "-t", "1m")
    assert result.returncode == 0
    rows = {row[0]: row[1:] for row in map(str.split, result.stdout.splitlines())}
    assert rows["web-1"] == ["running", ADDRESSES["web-1"], "agent"]
    assert rows["web-2"] == ["running", ADDRESSES["web-2"], "agent"]
    assert "not-running" in rows["db"]


def test_ansible_inventory(guests, guestip):
    inventory = json.loads(guestip.run("wait", "--format", "ansible", "web-*").stdout)
    hosts = inventory["_meta"]["hostvars"]
    assert {name: host["ansible_host"] for name, host in hosts.items()} == ADDRESSES


def test_agent_over_a_remote_connection(lab, guests, guestip):
    assert guestip.run("wait", f"{lab.remote_uri}#web-2").stdout == "192.0.2.202\n"


def test_read_only_connection_cannot_ask_the_agent(lab, guests, wait):
    waiting = wait("-c", lab.read_only_uri, "--source", "agent", "web-2")
    assert "read-only" in assert_unready(waiting.finish(), "failed", "no-source")["message"]


# In the next three tests, the agent stays hung until guestip has ended. So guestip cannot have
# waited for it.


def test_hung_agent_holds_up_neither_other_vms_nor_ctrl_c(hung, wait):
    waiting = wait("--source", "agent", "web-1", "web-2")
    waiting.wait_for_stdout("web-2")
    waiting.send_signal(signal.SIGINT)
    result = waiting.finish()
    assert result.returncode == 128 + signal.SIGINT
    assert by_name(result)["web-1"]["status"] == "cancelled"
    assert by_name(result)["web-2"]["address"] == ADDRESSES["web-2"]


def test_hung_agent_does_not_hold_up_the_time_out(hung, wait):
    waiting = wait("--source", "agent", "-t", "5s", "web-1")
    assert_unready(waiting.finish(), "timeout", "agent-silent")


def test_hung_agent_does_not_hold_up_one_look(hung, get):
    assert_unready(get("--source", "agent", "web-1"), "not-ready", "agent-silent")


def test_hung_agent_that_recovers(hung, guests, wait):
    waiting = wait("--source", "agent", "web-1")
    waiting.wait_for_stderr("agent-silent")
    guests["web-1"].run("resume_agent")
    assert waiting.finish().json()["address"] == ADDRESSES["web-1"]
