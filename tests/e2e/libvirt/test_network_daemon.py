"""A restart of virtnetworkd alone. Debian builds no modular daemons, so a relay plays virtqemud.

virtqemud passes a client's calls about networks on over a connection that it opens at the first of
them. It never opens another for that client (remoteOpenConn() in libvirt), so once virtnetworkd has
restarted, each such call fails with the error of a closed socket.
"""

import contextlib
import select
import socket
import socketserver
import struct
import threading

import pytest

from support.outcomes import assert_ready

LIBVIRTD = "/run/libvirt/libvirt-sock"
HEADER = struct.Struct(">7I")  # length, program, version, procedure, type, serial, status
NETWORK_PROCEDURES = {43, 46, 341}  # get XML, look up by name, get DHCP leases
REPLY = FAILED = 1
INTERNAL_ERROR, FROM_RPC, LEVEL_ERROR = 1, 7, 2


def closed_socket_reply(call):
    text = b"internal error: client socket is closed"
    body = struct.pack(">4I40sI28x", INTERNAL_ERROR, FROM_RPC, 1, len(text), text, LEVEL_ERROR)
    _, program, version, procedure, _, serial, _ = HEADER.unpack_from(call)
    length = HEADER.size + len(body)
    return HEADER.pack(length, program, version, procedure, REPLY, serial, FAILED) + body


def read_message(stream):
    start = stream.recv(4, socket.MSG_WAITALL)
    return start and start + stream.recv(int.from_bytes(start, "big") - 4, socket.MSG_WAITALL)


class QemuDaemon(socketserver.BaseRequestHandler):
    """Relays one client to libvirtd. Raising `server.restarts` plays virtnetworkd's restart."""

    reached_at_restart = None

    def reaches_network_daemon(self):
        if self.reached_at_restart is None:
            self.reached_at_restart = self.server.restarts
        return self.reached_at_restart == self.server.restarts

    def handle(self):
        with socket.socket(socket.AF_UNIX) as daemon, contextlib.suppress(OSError):
            daemon.connect(LIBVIRTD)
            ends = [self.request, daemon]
            while message := read_message(end := select.select(ends, [], [])[0][0]):
                procedure = HEADER.unpack_from(message)[3]
                if end is daemon:
                    self.request.sendall(message)
                elif procedure in NETWORK_PROCEDURES and not self.reaches_network_daemon():
                    self.server.refused.set()
                    self.request.sendall(closed_socket_reply(message))
                else:
                    daemon.sendall(message)


@pytest.fixture
def virtqemud(lab, tmp_path_factory):
    path = tmp_path_factory.mktemp("relay") / "s"
    with socketserver.ThreadingUnixStreamServer(str(path), QemuDaemon) as server:
        server.daemon_threads = True
        server.uri = f"qemu+unix:///system?socket={path}"
        server.restarts = 0
        server.refused = threading.Event()
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield server
        server.shutdown()


def test_wait_outlives_the_restart(lab, virtqemud, wait):
    guest = lab.guest("web", channel=None, dhcp="off")
    waiting = wait("-c", virtqemud.uri, "--source", "lease", "web")
    waiting.wait_for_stderr("no-address")

    virtqemud.restarts += 1
    guest.run("start_dhcp eth0")
    assert_ready(waiting.finish(), guest.ipv4(), source="lease")
    assert virtqemud.refused.is_set()
