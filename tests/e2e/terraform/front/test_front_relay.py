"""How the front starts and ends its child, the real provider, and relays gRPC calls that it does
not know. curl takes the place of Terraform."""

import os
import signal
import struct
import subprocess
from pathlib import Path

import pytest

from support.process import PATIENCE, Process
from support.terraform import PROVIDER


@pytest.fixture
def launch(environment, tmp_path):
    """The environment of a plugin. Terraform's certificate and key are in cli.pem."""
    identity = tmp_path / "cli.pem"
    command = "openssl req -x509 -nodes -subj /CN=localhost -newkey ec -pkeyopt group:P-256"
    files = ["-keyout", identity, "-out", identity]
    subprocess.run([*command.split(), *files], check=True, capture_output=True)
    return environment | {
        "TF_PLUGIN_MAGIC_COOKIE": (
            "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2"
        ),
        "PLUGIN_PROTOCOL_VERSIONS": "5,6",
        "PLUGIN_CLIENT_CERT": identity.read_text(),
        "SMALL_PROVIDER": "echo",
        "G_DEBUG": "fatal-criticals",
    }


class Front:
    def __init__(self, launch, program, identity):
        self.identity = identity
        self.process = Process([PROVIDER, "front", "bpg", program], env=launch)
        self.name = self.process.wait_for_stdout(r"^1\|6\|unix\|@([^|]+)\|")[1]
        pid = self.process.pid
        self.child = int(Path(f"/proc/{pid}/task/{pid}/children").read_text())

    def call(self, method, body):
        """Gives the reply's messages, and its headers and trailers. Then it hangs up."""
        command = ["curl", "-sk", "--http2", "--abstract-unix-socket", self.name, "--noproxy", "*"]
        command += ["--cert", self.identity, "--data-binary", "@-", "--dump-header", "/dev/stderr"]
        command += [f"https://localhost/{method}"]
        reply = subprocess.run(command, input=body, capture_output=True, timeout=PATIENCE)
        return reply.stdout, reply.stderr.decode()


@pytest.fixture
def front(launch, small_providers, tmp_path):
    started = Front(launch, small_providers, tmp_path / "cli.pem")
    yield started
    started.process.kill()


def message(*fields):
    """A gRPC message in which field 1 occurs once for each of these numbers below 128."""
    body = b"".join(bytes([8, value]) for value in fields)
    return struct.pack(">BI", 0, len(body)) + body


def test_streams_pass_in_both_directions(front):
    # The large one is more than HTTP/2's window, and holds one field of 2^23 bytes.
    large = struct.pack(">BI", 0, 5 + (8 << 20)) + b"\x0a\x80\x80\x80\x04" + bytes(8 << 20)
    sent = [message(1), message(), large, message(2, 3)]

    received, headers = front.call("tfplugin6.Provider/FromTheFuture", b"".join(sent))

    assert received == b"".join(each * 2 for each in sent)
    assert "grpc-status: 0" in headers
    assert front.process.finish().returncode == 0
    assert not Path(f"/proc/{front.child}").exists()


@pytest.mark.parametrize("sent", [b"", message(1)], ids=["at once", "after messages"])
def test_a_status_passes_with_its_text(front, sent):
    received, headers = front.call("other.Service/Fail", sent)

    assert received == sent * 2
    assert "grpc-status: 5" in headers
    assert "grpc-message: 100%25 lost" in headers
    assert front.process.finish().returncode == 0


def test_nobody_else_can_connect_to_the_child(front):
    descriptors = Path(f"/proc/{front.child}/fd").iterdir()
    inodes = {os.readlink(each).removeprefix("socket:[").rstrip("]") for each in descriptors}
    sockets = [line.split() for line in Path("/proc/net/unix").read_text().splitlines()]
    names = {row[7] for row in sockets if row[6] in inodes and len(row) > 7}

    assert len(names) == 1
    assert not Path(names.pop()).exists()


def test_a_dead_child_makes_calls_unavailable(front):
    os.kill(front.child, signal.SIGKILL)
    assert "grpc-status: 14" in front.call("tfplugin6.Provider/GetProviderSchema", message())[1]
    assert front.process.finish().returncode == 0


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        (None, "No such file"),
        ("exit 3", "ended without a handshake"),
        (r"printf 'hello\033'", r'handshake: "hello\033"'),
        ("printf %9000s x", "not a plugin's handshake"),
        ("echo '1|4|unix|/x|netrpc'; exec sleep 600", "neither plugin protocol 5 nor 6"),
        ("echo '1|6|unix|missing.sock|grpc|'", "cannot connect to its socket missing.sock"),
    ],
)
def test_a_child_that_cannot_serve_is_named_in_one_line(launch, tmp_path, script, expected):
    program = tmp_path / "a provider"
    if script:
        program.write_text(f"#!/bin/sh\n{script}\n")
        program.chmod(0o755)

    result = Process([PROVIDER, "front", "bpg", program.name], env=launch, cwd=tmp_path).finish()

    (line,) = result.stdout.splitlines()
    assert (result.returncode, "a provider" in line, expected in line) == (1, True, True)
