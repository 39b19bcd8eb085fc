"""The library's examples, as their readers would run them."""

import os
import signal
import sys

import pytest

from sim.agent import Agent
from sim.network import interface, linux
from support.paths import BUILD, ROOT
from support.process import Process

READY = linux(interface("eth0", "52:54:00:2e:06:6f", "10.0.0.5"))


@pytest.fixture
def agent(tmp_path):
    with Agent().listen(tmp_path / "agent.sock") as scripted:
        scripted.target = f"qga://{scripted.path}#web"
        yield scripted


@pytest.mark.parametrize(
    "program",
    [
        pytest.param([BUILD / "examples/wait"], id="c"),
        pytest.param(
            [sys.executable, ROOT / "examples/library/wait.py"], id="py", marks=pytest.mark.plain
        ),
    ],
)
def test_waiting(program, agent, environment):
    environment["LD_LIBRARY_PATH"] = str(BUILD / "src")
    agent.when_asked(3, interfaces=READY)
    assert Process([*program, agent.target], env=environment).finish().stdout == "10.0.0.5\n"

    # These use libvirt with no event loop, which is the default for a caller of the library.
    assert Process([*program, "test"], env=environment).finish().returncode == 0
    missing = Process([*program, "absent"], env=environment).finish()
    assert (missing.returncode, missing.stdout) == (1, "")
    assert missing.stderr.startswith("absent: no such VM")
    assert "names no VM" in Process([*program, "test:///default"], env=environment).finish().stderr


def test_cancelling_from_a_signal_handler(agent, environment):
    waiting = Process([BUILD / "examples/wait", agent.target], env=environment)
    agent.wait_asked(2)
    waiting.send_signal(signal.SIGINT)
    result = waiting.finish()
    assert result.returncode == 1
    assert result.stderr.startswith("web: no NIC to use after")


@pytest.mark.plain
def test_interrupting_python(agent, environment):
    environment["LD_LIBRARY_PATH"] = str(BUILD / "src")
    script = ROOT / "examples/library/wait.py"
    waiting = Process([sys.executable, script, agent.target], env=environment)
    agent.wait_asked(2)
    waiting.send_signal(signal.SIGINT)
    assert "KeyboardInterrupt" in waiting.finish().stderr


def test_watching_from_the_callers_own_poll_loop(agent, environment):
    reader, writer = os.pipe()
    watching = Process([BUILD / "examples/watch", agent.target], env=environment, stdin=reader)
    os.close(reader)
    watching.wait_for_stdout("web: no-such-nic")
    agent.set(interfaces=READY)
    watching.wait_for_stdout("web: 10.0.0.5")
    os.close(writer)
    assert watching.finish().returncode == 0
