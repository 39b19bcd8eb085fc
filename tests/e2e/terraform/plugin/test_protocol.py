"""How the provider starts, ends and serves gRPC, above all on input that Terraform never sends."""

import os
import random
import re
import signal
import socket
import ssl
import struct
import subprocess

import pytest

from support.process import PATIENCE, Process
from support.terraform import PROVIDER

COOKIE = "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2"
PREFACE = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + bytes.fromhex("000000 04 00 00000000")


@pytest.fixture(scope="module")
def identities(tmp_path_factory):
    """Two certificates with one name, each in a file with its key."""
    folder = tmp_path_factory.mktemp("identities")
    for name in ("cli", "other"):
        command = "openssl req -x509 -nodes -subj /CN=localhost -newkey ec -pkeyopt group:P-256"
        files = ["-keyout", folder / name, "-out", folder / name]
        subprocess.run([*command.split(), *files], check=True, capture_output=True)
    return folder


@pytest.fixture
def launch_environment(environment, identities):
    return environment | {
        "TF_PLUGIN_MAGIC_COOKIE": COOKIE,
        "PLUGIN_PROTOCOL_VERSIONS": "5,6",
        "PLUGIN_CLIENT_CERT": (identities / "cli").read_text(),
        "G_DEBUG": "fatal-criticals",
    }


class Plugin:
    def __init__(self, environment, identities):
        self.identities = identities
        self.process = Process([PROVIDER], env=environment)
        self.name = self.process.wait_for_stdout(r"^1\|6\|unix\|@([^|]+)\|grpc\|[^=]+$")[1]

    def connect(self, identity="cli"):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname = False
        context.verify_mode = ssl.CERT_NONE
        context.set_alpn_protocols(["h2"])
        if identity:
            context.load_cert_chain(self.identities / identity)
        with socket.socket(socket.AF_UNIX) as plain:
            plain.settimeout(PATIENCE)
            plain.connect("\0" + self.name)
            return context.wrap_socket(plain)

    def call(self, method, body):
        """Gives the call's gRPC status, and all that came back."""
        command = ["curl", "-sik", "--http2", "--abstract-unix-socket", self.name]
        command += ["--cert", self.identities / "cli", "--data-binary", "@-", "--noproxy", "*"]
        command += [f"https://localhost/tfplugin6.Provider/{method}"]
        reply = subprocess.run(command, input=body, capture_output=True, timeout=PATIENCE).stdout
        return int(re.search(rb"grpc-status: (\d+)", reply)[1]), reply

    def assert_serves(self):
        status, reply = self.call("GetProviderSchema", framed(b""))
        assert (status, b"guestip_wait" in reply) == (0, True)


@pytest.fixture
def plugin(launch_environment, identities):
    """A provider with one idle connection. It must exit cleanly when that closes."""
    started = Plugin(launch_environment, identities)
    try:
        with started.connect() as idle:
            idle.sendall(PREFACE)
            assert idle.recv(1)
            yield started
        assert started.process.finish().returncode == 0
    finally:
        started.process.kill()


def framed(message):
    return struct.pack(">BI", 0, len(message)) + message


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(number, data):
    return bytes([number << 3 | 2]) + varint(len(data)) + data


def config(msgpack, name=b"guestip_wait"):
    return framed(field(1, name) + field(2, field(1, msgpack)))


def test_bad_requests_get_a_status(plugin):
    validate = "ValidateResourceConfig"
    cases = [
        (validate, config(b"\x81\xa2vm\xa3web"), 0),
        (validate, framed(field(1, b"guestip_wait") + field(2, field(2, b'{"vm":"web"}'))), 0),
        (validate, b"", 3),
        (validate, b"\0\0\0", 3),
        (validate, config(b"\x80")[:-1], 3),
        (validate, config(b"\x80") + b"x", 3),
        (validate, b"\1" + config(b"\x80")[1:], 12),
        (validate, b"\0\xff\xff\xff\xff", 8),
        (validate, framed(b"\xff\xff"), 3),
        (validate, config(b"\x80", name=b"no\xff\nsuch"), 3),
        (validate, config(b"\x81\xa2vm"), 3),
        (validate, config(b"\x81\xa2vm\x07"), 3),
        (validate, config(b"\x81\xa2vm\xa1\xff"), 3),
        (validate, config(b"\x81\xa2no\xc0"), 3),
        (validate, config(b"\x91" * 100 + b"\xc0"), 3),
        (validate, config(b"\xd4\0\0"), 3),
        ("ReadResource", config(b"\x80"), 9),
        ("CallFunction", framed(field(1, b"nothing")), 3),
        ("NoSuchMethod", framed(b""), 12),
    ]
    assert [plugin.call(method, body)[0] for method, body, _ in cases] == [c[2] for c in cases]


def test_a_request_has_at_most_64_mib(plugin):
    def request(size):
        value = b"\xdb" + struct.pack(">I", size) + b"x" * size
        return config(b"\x82\xa2vm\xa3web\xa8triggers\x81\xa1a" + value)

    limit, trial = 64 << 20, 4 << 20
    wrapping = len(request(trial)) - len(framed(b"")) - trial

    status, reply = plugin.call("ValidateResourceConfig", request(limit - wrapping))
    assert (status, framed(b"") in reply) == (0, True)  # no diagnostics
    # Only the first 100 bytes are sent, since the declared length is enough for a refusal.
    status, reply = plugin.call("ValidateResourceConfig", request(limit - wrapping + 1)[:100])
    assert (status, b"at most 64 MiB" in reply) == (8, True)
    plugin.assert_serves()


def read_to_the_end(connection):
    received = b""
    try:
        while chunk := connection.recv(65536):
            received += chunk
    except (ssl.SSLError, ConnectionError):
        pass
    return received


def test_bad_frames_end_only_their_connection(plugin):
    data_on_stream_0 = bytes.fromhex("000001 00 00 00000000 00")
    broken_headers = bytes.fromhex("000004 01 05 00000001 ffffffff")
    noise = random.Random(1).randbytes(4000)
    for sent in (
        b"GET / HTTP/1.1\r\n\r\n" * 2,
        *(PREFACE + f for f in (data_on_stream_0, broken_headers, noise)),
    ):
        with plugin.connect() as connection:
            connection.sendall(sent)
            read_to_the_end(connection)
    plugin.assert_serves()


@pytest.mark.parametrize("identity", [None, "other"])
def test_a_client_without_the_certificate_gets_nothing(plugin, identity):
    # In TLS 1.3 the client's handshake ends before the server refuses its certificate. An HTTP/2
    # server sends its first frame without being asked, so a client that was let in would read it.
    with plugin.connect(identity) as connection:
        assert read_to_the_end(connection) == b""
    plugin.assert_serves()


def test_ctrl_c_is_left_to_terraform(plugin):
    plugin.process.send_signal(signal.SIGINT)
    plugin.assert_serves()


def test_it_exits_if_terraform_dies_before_connecting(launch_environment):
    reader, writer = os.pipe()
    process = Process([PROVIDER], env=launch_environment, stdout=writer)
    os.close(writer)
    with open(reader) as handshake:
        assert handshake.readline().startswith("1|6|")
    assert process.finish().returncode == 0


@pytest.mark.parametrize(
    ("arguments", "changes", "expected"),
    [
        ([], {"TF_PLUGIN_MAGIC_COOKIE": ""}, "This is a plugin"),
        ([], {"PLUGIN_PROTOCOL_VERSIONS": "5,16"}, "protocol 6"),
        ([], {"PLUGIN_CLIENT_CERT": ""}, "mutual TLS"),
        (["../libvirt"], {}, 'no provider "../libvirt"'),
    ],
)
def test_a_bad_launch_says_why(launch_environment, arguments, changes, expected):
    result = Process([PROVIDER, *arguments], env=launch_environment | changes).finish()
    assert result.returncode == 1
    assert expected in result.stderr
