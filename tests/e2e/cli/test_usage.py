"""The command line: help, and what is refused before any connection."""

import re
import shlex

import pytest

pytestmark = pytest.mark.both_builds

COMMANDS = ["wait", "get", "watch", "list", "check", "terraform"]

# Each command line, with the text that its error message must have. VM stands for a real socket.
REFUSED = {
    "": "a command",
    "wiat VM": "'wiat'",
    "wait": "TARGET",
    "check": "FILE",
    "check a b": "'b'",
    "list VM b": "'b'",
    "terraform": "use",
    "terraform plan": "'terraform plan'",
    "wait VM --frobnicate": "'--frobnicate'",
    "wait VM --mac 00:00:00:00:00:00": "'00:00:00:00:00:00'",
    "wait VM --time 5": "'--time'",
    "wait VM --form=json": "'--form'",
    "wait VM --insec": "'--insec'",
    "wait VM -x": "'-x'",
    "wait VM --nic": "'--nic'",
    "wait VM -t": "'-t'",
    "wait VM --ssh=yes": "'--ssh'",
    "wait VM --nic ''": "--nic",
    "wait VM --ipv4 public": "'public'",
    "wait VM --ipv4 2001:db8::/32": "'2001:db8::/32'",
    "wait VM --ipv6 10.0.0.1": "'10.0.0.1'",
    "wait VM --ip 10.0.0.0/255.0.0.0": "'10.0.0.0/255.0.0.0'",
    "wait VM --ip fd00::/129": "'fd00::/129'",
    "wait VM --ip 10.1/16": "'10.1/16'",
    "wait VM --ip any,,link": "any,,link",
    "wait VM --ip '!!link'": "!!link",
    "wait VM --ignore '!link'": "!link",
    "wait VM --mac 52:54:00": "'52:54:00'",
    "wait VM --source dns": "'dns'",
    "wait VM -t 5minutes": "'5minutes'",
    "wait VM --settle -1": "'-1'",
    "wait VM --port 0": "'0'",
    "wait VM --port 65536": "'65536'",
    "wait VM --count 1.5": "'1.5'",
    "wait VM --format yaml": "'yaml'",
    "wait VM -c ''": "--connect",
    "wait VM --fingerprint abcd": "fingerprint",
    "wait VM --insecure --ca-file ca.pem": "--insecure",
    "wait VM --ca-file /nonexistent.pem": "'/nonexistent.pem'",
    "wait VM --ipv4 10.0.0.1%eth0": "'10.0.0.1%eth0'",
    "wait VM ''": "",
    "wait VM --undo": "'--undo'",
    "get VM --settle 1": "'--settle'",
    "get VM --await-start": "'--await-start'",
    "list VM --count 2": "'--count'",
    "watch VM --format hosts": "'hosts'",
    "check - --settle 1": "'--settle'",
    "check - --port 22": "'--port'",
    "check - -c test:///default": "'--connect'",
    "terraform use -4": "'-4'",
}


@pytest.mark.parametrize(("line", "quoted"), REFUSED.items(), ids=REFUSED)
def test_refused(guestip, guest, tmp_path, line, quoted):
    agent = guest("10.0.0.2")
    words = [agent.uri() if word == "VM" else word for word in shlex.split(line)]
    result = guestip(*words, cwd=tmp_path)
    assert (result.returncode, result.stdout) == (2, "")
    assert result.stderr.startswith("guestip: ") and quoted in result.stderr
    assert agent.socket.connections == 0


def test_a_refusal_shows_no_secret_and_no_control_character(guestip):
    assert "hunter2" not in guestip("wait", "web", "--password=hunter2").stderr
    assert "\x1b" not in guestip("wait", "web", "--format", b"\x1b[2J\xff").stderr


def test_options_stand_anywhere(guestip, guest):
    uri = guest("10.0.0.2", "fd00::2").uri()
    result = guestip("-q6", "get", "-t30", uri, "-4", env={"POSIXLY_CORRECT": "1"})
    assert result.stdout == "fd00::2 10.0.0.2\n"


def test_version(guestip):
    assert re.fullmatch(r"guestip \d+\.\d+\.\d+\n", guestip("--version").stdout)


@pytest.mark.parametrize("command", [[], *([name] for name in COMMANDS)], ids=str)
def test_help(guestip, command):
    result = guestip(*command, "--help")
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout.startswith(" ".join(["Usage: guestip", *command]))
    assert "Examples:" in result.stdout
    assert max(map(len, result.stdout.splitlines())) <= 80
    assert guestip("help", *command).stdout == result.stdout


def test_a_commands_help_has_only_its_options(guestip):
    assert "--settle" in guestip("wait", "-h").stdout
    assert "--settle" not in guestip("get", "-h").stdout
