"""--port and --ssh try every address that meets the rules.

Each run has a network namespace of its own, which tcp_servers.py sets up.
"""

import os
import sys
from pathlib import Path

import pytest

from sim.network import interface, linux
from support.outcomes import assert_ready, assert_unready

TWO_NICS = linux(
    interface("ens3", "52:54:00:00:00:01", "10.0.0.2", "10.0.0.3", "fd00::2"),
    interface("ens4", "52:54:00:00:00:02", "10.0.1.2"),
    interface("docker0", "02:42:ac:11:00:01", "172.17.0.1/16"),
)


@pytest.fixture
def run(guestip, guest):
    """Runs a command on the guest above, with servers as tcp_servers.py describes them."""
    web = guest()
    web.set(interfaces=TWO_NICS)
    script = Path(__file__).with_name("tcp_servers.py")

    def run(command, servers):
        prefix = ["unshare", "--map-root-user", "--net", sys.executable, script]
        return guestip(
            *command.split(),
            "--format=json",
            web.uri(),
            prefix=[*prefix, *servers.split(), "--"],
            env={"PATH": f"{os.environ['PATH']}:/usr/sbin:/sbin"},
        )

    return run


@pytest.mark.parametrize(
    ("command", "servers", "addresses"),
    [
        ("wait --ssh", "10.0.0.2=greets 10.0.0.3=greets 10.0.1.2=greets", "10.0.0.2"),
        ("wait --port=22", "10.0.0.2=refuses 10.0.0.3=greets 10.0.1.2=greets", "10.0.0.3"),
        ("get --ssh", "10.0.1.2=greets", "10.0.1.2"),
        ("wait --ssh", "10.0.0.2=mute 10.0.1.2=greets", "10.0.1.2"),
        ("get --ssh --ip=!link", "fd00::2=greets", "fd00::2"),
        ("get --ssh -4 -6", "10.0.0.3=greets", "10.0.0.3 fd00::2"),
        ("get --ssh -4 -4", "10.0.0.3=greets", "10.0.0.3 10.0.0.2"),
        ("get --ssh --nic=all", "10.0.0.3=greets", "10.0.0.3 10.0.1.2"),
    ],
)
def test_the_best_address_that_accepts_is_reported(run, command, servers, addresses):
    assert_ready(run(command, servers), *addresses.split())


@pytest.mark.parametrize(
    ("options", "server"),
    [
        ("", "172.17.0.1"),
        ("", "fd00::2"),
        ("--nic=0", "10.0.1.2"),
        ("-4 -6", "10.0.1.2"),
        ("--ignore=10.0.0.3", "10.0.0.3"),
    ],
)
def test_an_address_that_does_not_meet_the_rules_is_not_taken(run, options, server):
    assert_unready(run(f"get --ssh {options}", f"{server}=greets"), "not-ready", "port-closed")


def test_each_address_that_was_tried_is_explained(run):
    vm = assert_unready(run("get --ssh", "10.0.0.3=refuses"), "not-ready", "port-closed")
    assert "Port 22 of 10.0.0.3: Connection refused." in vm["message"]
    assert "Port 22 of 10.0.1.2: Network is unreachable." in vm["message"]


def test_the_hosts_own_server_does_not_count(run):
    vm = assert_unready(run("get --ssh", "10.0.0.2=host"), "not-ready", "port-closed")
    assert "10.0.0.2: not tried, as this host has it too" in vm["message"]


def test_a_slow_greeting_is_waited_for(run):
    assert_ready(run("get -t 60 --ssh", "10.0.0.2=slow"), "10.0.0.2")


@pytest.mark.long
def test_a_connection_that_stays_silent_does_not_stop_new_ones(run):
    assert_ready(run("wait --ssh", "10.0.0.2=mute-once"), "10.0.0.2")
