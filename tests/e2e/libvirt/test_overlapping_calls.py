"""A connection to libvirtd carries one call at a time; docs/libvirt.md says why."""

import contextlib
import select
import socket
import socketserver
import struct
import threading

import pytest

LIBVIRTD = "/run/libvirt/libvirt-sock"
HEADER = struct.Struct(">I12xI")  # a message's length and type
CALL, REPLY = 0, 1
NAMES = ["one", "two", "three", "four"]


def take_types(stream):
    """Removes the whole messages at the start of these bytes, and gives their types."""
    while len(stream) >= HEADER.size and len(stream) >= HEADER.unpack_from(stream)[0]:
        length, kind = HEADER.unpack_from(stream)
        del stream[:length]
        yield kind


class Relay(socketserver.BaseRequestHandler):
    """Leads to libvirtd, and notes how many calls are open on the connection as each is made."""

    def handle(self):
        with socket.socket(socket.AF_UNIX) as daemon, contextlib.suppress(OSError):
            daemon.connect(LIBVIRTD)
            other_end = {self.request: daemon, daemon: self.request}
            streams = {end: bytearray() for end in other_end}
            open_calls = 0
            while data := (end := select.select(list(other_end), [], [])[0][0]).recv(65536):
                streams[end] += data
                for kind in take_types(streams[end]):
                    open_calls += (kind == CALL) - (kind == REPLY)
                    if kind == CALL:
                        self.server.open_calls.append(open_calls)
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
    with server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="module")
def guests(module_lab):
    for name in NAMES:
        module_lab.guest(name, start=False)


def test_several_vms_at_once(guests, relay, get):
    result = get("-c", relay.uri, *NAMES)
    assert [vm["reason"] for vm in result.json_lines()] == ["not-running"] * len(NAMES)
    assert set(relay.open_calls) == {1}
