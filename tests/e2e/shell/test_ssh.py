"""guestip ssh, guestip connect and the "Host *.vm" lines, with the real ssh and sshd."""

import random
import signal
import sys

import pytest

from sim.agent import FILE_AND_EXEC_COMMANDS
from support.paths import BUILD
from support.process import Process
from support.ssh_keys import make_key

KEY_FILE = "/etc/ssh/ssh_host_ed25519_key.pub"
REFUSAL = "Host key verification failed"


@pytest.fixture
def ssh(guestip, agent, folder, with_sshd):
    def run(*arguments, target="web", user="", options=()):
        ours = [*options, f"{user}{agent.uri}#{target}"]
        return guestip(
            "ssh", *ours, "--", "-F", folder / "ssh_config", *arguments, prefix=with_sshd
        )

    return run


@pytest.fixture
def plain_ssh(environment, agent, folder, with_sshd):
    environment |= {"PATH": f"{BUILD}:{environment['PATH']}", "GUESTIP_URI": agent.uri}
    command = [*with_sshd, "ssh", "-F", folder / "ssh_config"]
    return lambda *arguments: Process([*command, *arguments], env=environment).finish()


def test_a_first_login_is_silent_and_ends_with_sshs_status(ssh, folder):
    result = ssh("echo $USER $SSH_CONNECTION; exit 7", user="guest@", options=["--port=2222"])
    assert (result.returncode, result.stderr) == (7, "")
    assert [result.stdout.split()[i] for i in (0, 3, 4)] == ["guest", "10.0.0.2", "2222"]
    assert not (folder / "known_hosts").exists()


def test_the_file_of_keys_lasts_as_long_as_ssh(ssh, guestip, folder, host_key):
    temporary = folder / "50% temporary"
    temporary.mkdir()
    guestip.environment["TMPDIR"] = str(temporary)
    assert host_key in ssh(f"cat '{temporary}'/*").stdout
    assert not list(temporary.iterdir())


def test_the_key_of_an_earlier_vm_is_no_obstacle(ssh, folder):
    stale = f"web,10.0.0.2 {make_key(folder / 'old')}\n"
    (folder / "known_hosts").write_text(stale)
    assert ssh("true").returncode == 0
    assert (folder / "known_hosts").read_text() == stale


def test_another_server_is_refused_whatever_the_user_has_configured(ssh, agent, folder, host_key):
    agent.set(files={KEY_FILE: make_key(folder / "other")})
    (folder / "known_hosts").write_text(f"web,10.0.0.2 {host_key}\n")
    result = ssh("-oStrictHostKeyChecking=no", "true")
    assert result.returncode == 255
    assert REFUSAL in result.stderr


@pytest.mark.parametrize("script", [{"files": {}}, {"blocked": FILE_AND_EXEC_COMMANDS}])
def test_without_keys_ssh_checks_as_usual(ssh, agent, folder, host_key, script):
    agent.set(**script)
    result = ssh("true")
    assert result.returncode == 255
    assert "host keys cannot be read" in result.stderr
    assert REFUSAL in result.stderr

    (folder / "known_hosts").write_text(f"10.0.0.2 {host_key}\n")
    assert ssh("true").returncode == 0


@pytest.mark.parametrize("name", ["-oProxyCommand=false", "a b'$(c)\"%h,*@d", "Web.vm"])
def test_a_vms_name_is_not_taken_for_an_option_or_a_pattern(ssh, name):
    assert ssh("echo in", target=name).stdout == "in\n"


def test_ssh_config_for_names_that_end_in_vm(plain_ssh, agent, folder):
    result = plain_ssh("Web.vm", "echo in")
    assert (result.stdout, result.stderr) == ("in\n", "")

    with_port = f"-oKnownHostsCommand={BUILD}/guestip get --port %p --format known-hosts %n"
    assert plain_ssh(with_port, "-p2222", "web.vm", "echo in").stdout == "in\n"

    agent.set(files={KEY_FILE: make_key(folder / "other")})
    assert REFUSAL in plain_ssh("web.vm", "true").stderr


def test_ssh_config_falls_back_to_known_hosts(plain_ssh, agent, folder, host_key):
    agent.set(files={})
    (folder / "known_hosts").write_text(f"web.vm {host_key}\n")
    assert plain_ssh("web.vm", "echo in").stdout == "in\n"


# This runs its arguments beside an echo server. The first connection is only guestip's probe.
ECHO_SERVER = """
import socket, subprocess, sys
server = socket.create_server(("10.0.0.2", 7))
client = subprocess.Popen(sys.argv[1:])
server.accept()[0].close()
with server.accept()[0] as connection:
    while data := connection.recv(65536):
        connection.sendall(data)
    connection.sendall(b"end")
sys.exit(client.wait())
"""


def test_connect_carries_both_ways_and_outlasts_its_input(guestip, agent, with_sshd):
    data = random.Random(1).randbytes(2_000_000).hex()
    prefix = [*with_sshd, sys.executable, "-c", ECHO_SERVER]
    result = guestip("connect", "--port=7", agent.uri, prefix=prefix, input=data)
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout == data + "end"


@pytest.mark.parametrize("command", ["ssh", "connect"])
def test_a_closed_port_is_explained(guestip, agent, command):
    setup = 'ip link set lo up && ip address add 10.0.0.2 dev lo && exec "$@"'
    no_server = ["unshare", "--map-root-user", "--net", "sh", "-c", setup, "sh"]
    waiting = guestip.start(command, "-v", "--port=9", agent.uri, prefix=no_server)
    waiting.wait_for_stderr("not-ready: port-closed")
    waiting.send_signal(signal.SIGTERM)
    assert "Port 9 of 10.0.0.2" in waiting.finish().stderr.partition("(port-closed)")[2]

    result = guestip(command, "--port=9", "-t200ms", agent.uri, prefix=no_server)
    assert (result.returncode, result.stdout) == (124, "")


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("ssh web uptime", "put -- before"),
        ("ssh web -- -p 2222", "give --port N"),
        ("ssh web -- -i key -tp2222 uptime", "give --port N"),
        ("ssh web -- -o port=2222", "give --port N"),
        ("ssh @web", "user before '@' is empty"),
        ("ssh --format=json web", "does not apply"),
        ("connect --count=2 web", "does not apply"),
        ("check --format=known-hosts -", "no host keys"),
        ("list --tag=a;b", "is not one tag"),
    ],
)
def test_usage(guestip, line, complaint):
    result = guestip(*line.split())
    assert result.returncode == 2
    assert complaint in result.stderr


@pytest.mark.parametrize("arguments", ["mkdir -p a", "-i -p", "-o PermitLocalCommand=no -- -p"])
def test_only_sshs_own_port_option_is_refused(guestip, tmp_path, arguments):
    result = guestip("ssh", f"qga://{tmp_path}/missing", "--", *arguments.split())
    assert result.returncode == 1
    assert "(unreachable)" in result.stderr
