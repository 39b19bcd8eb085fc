"""guestip makes only one call at a time on each connection to libvirtd.

libvirt before 10.4 can crash a program that loses a connection which calls share (CVE-2024-4418).
"""

import contextlib
import select
import socket
import socketserver
import struct
import threading

import pytest

from support.process import PATIENCE

LIBVIRTD = "/run/libvirt/libvirt-sock"
HEADER = struct.Struct(">I8xII")  # a message's length, procedure and type
CALL, REPLY = 0, 1
GET_XML_DESC, MEMORY_STATS = 14, 159
NAMES = ["one", "two", "three", "four"]


def take_messages(stream):
    """Removes each complete message from the buffer, and yields its procedure and type."""
    while len(stream) >= HEADER.size and len(stream) >= HEADER.unpack_from(stream)[0]:
        length, procedure, kind = HEADER.unpack_from(stream)
        del stream[:length]
        yield procedure, kind


class Stall:
    """Holds up the first call for a domain's XML until a second one is made."""

    def __init__(self):
        self.first = threading.Lock()
        self.overtaken = threading.Event()

    def __call__(self, procedure):
        if procedure != GET_XML_DESC:
            return
        if self.first.acquire(blocking=False):
            self.overtaken.wait(PATIENCE)
        else:
            self.overtaken.set()


class Relay(socketserver.BaseRequestHandler):
    """Relays to libvirtd. At each call, it notes how many are unanswered on that connection."""

    def handle(self):
        with socket.socket(socket.AF_UNIX) as daemon, contextlib.suppress(OSError):
            daemon.connect(LIBVIRTD)
            other_end = {self.request: daemon, daemon: self.request}
            streams = {end: bytearray() for end in other_end}
            open_calls = 0
            while data := (end := select.select(list(other_end), [], [])[0][0]).recv(65536):
                streams[end] += data
                for procedure, kind in take_messages(streams[end]):
                    open_calls += (kind == CALL) - (kind == REPLY)
                    if kind == CALL:
                        self.server.open_calls.append(open_calls)
                        self.server.procedures.add(procedure)
                        self.server.before_call(procedure)
                other_end[end].sendall(data)


@pytest.fixture(params=["local", "remote"])
def relay(request, tmp_path_factory):
    if request.param == "local":
        path = tmp_path_factory.mktemp("relay") / "s"
        server = socketserver.ThreadingUnixStreamServer(str(path), Relay)
        server.uri = f"qemu+unix:///system?socket={path}"
    else:
        server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay)
        server.uri = f"qemu+tcp://127.0.0.1:{server.server_address[1]}/system"
    server.open_calls = []
    server.procedures = set()
    server.before_call = lambda procedure: None
    with server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="module")
def guests(module_lab):
    for name in NAMES:
        module_lab.guest(name, start=False)


@pytest.fixture(scope="module")
def running(module_lab):
    addresses = {"up-1": "192.0.2.201", "up-2": "192.0.2.202"}
    for name, address in addresses.items():
        module_lab.guest(name, nics=["bridge"], static=f"{address}/24")
    return addresses


def test_several_vms_at_once(guests, relay, get):
    result = get("-c", relay.uri, *NAMES)
    assert [vm["reason"] for vm in result.json_lines()] == ["not-running"] * len(NAMES)
    assert set(relay.open_calls) == {1}


def test_a_stuck_query_does_not_hold_up_other_vms(guests, relay, guestip):
    relay.before_call = Stall()
    result = guestip.run("get", "--format", "json", "--timeout", "20s", "-c", relay.uri, *NAMES)
    assert [vm["reason"] for vm in result.json_lines()] == ["not-running"] * len(NAMES)
    assert set(relay.open_calls) == {1}


def test_every_connection_relies_on_the_events_of_the_first(running, relay, wait):
    """Without events, guestip finds reboots in the balloon's statistics. Both would count twice."""
    relay.before_call = Stall()
    result = wait("-c", relay.uri, "--source", "agent", *running).finish()
    assert {vm["vm"]: vm["address"] for vm in result.json_lines()} == running
    assert MEMORY_STATS not in relay.procedures
    assert set(relay.open_calls) == {1}
