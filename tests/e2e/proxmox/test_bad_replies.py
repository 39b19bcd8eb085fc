"""Servers that are not Proxmox, that send broken replies, or that echo a secret."""

import gzip
import signal
import socket

import pytest

AGENT_CALL = "agent/network-get-interfaces"
OK = b"HTTP/1.1 200 OK\r\n"

# By name: the start of the response, what then repeats for ever, and part of the message.
REPLIES = {
    "html": (OK + b"\r\n<html><title>Sign in</title>", b"", 'HTML page (status 200, "Sign in")'),
    "html-404": (b"HTTP/1.1 404 No\r\nContent-Type: text/html\r\n\r\n<p>", b"", "HTML page"),
    "endless": (OK + b"\r\n[", b" " * 65536, "16 MiB"),
    "endless-header": (OK, b"X-More: " + b"x" * 1000 + b"\r\n", "256 KiB"),
    "compressed": (
        OK + b"Content-Encoding: gzip\r\n\r\n" + gzip.compress(b" " * (17 << 20), 1),
        b"",
        "16 MiB",
    ),
    "deep": (OK + b'\r\n{"data":' + b"[" * 100, b"", "64"),
    "cut-off": (OK + b'\r\n{"data":[{"vm', b"", "cut off"),
    "other-json": (OK + b"\r\n{}", b"", "not Proxmox's"),
    "wrong-type": (OK + b'\r\n{"data":5}', b"", "is not a "),
    "not-http": (b"SSH-2.0-OpenSSH_9.2\r\n", b"", "not valid HTTP"),
}


@pytest.fixture
def pve(pve):
    pve.add_vm(100, "web")
    return pve


@pytest.mark.parametrize("call", ["/cluster/resources", AGENT_CALL])
@pytest.mark.parametrize("name", REPLIES)
def test_bad_reply_names_its_cause(pve, call, name):
    """This uses `watch`, since a busy machine may not deliver 16 MiB within one look."""
    start, forever, cause = REPLIES[name]
    pve.faults.send(call, start, forever, times=None)
    watch = pve.start("watch", "100")
    result = pve.next_change(watch, "bad-reply")
    assert result["status"] == "not-ready" and cause in result["message"]
    watch.send_signal(signal.SIGTERM)
    assert watch.finish().returncode == 128 + signal.SIGTERM


@pytest.mark.parametrize("call", ["status/current", "/config"])
@pytest.mark.parametrize("data", [None, []])
def test_state_of_the_wrong_shape(pve, call, data):
    pve.faults.reply(call, data, times=None)
    assert "not a JSON object" in pve.not_ready("bad-reply", "100")


def test_rows_that_make_no_sense_are_skipped(pve):
    good = {"type": "qemu", "vmid": "100", "node": "pve1", "name": "web"}
    rows = [None, 5, {}, {"type": "qemu", "vmid": 7}, good | {"type": "storage"}, good, good]
    pve.faults.reply("/cluster/resources", rows)
    assert pve.address("web") == "10.1.0.100"


def test_bad_reply_is_waited_out(pve):
    pve.faults.send(AGENT_CALL, REPLIES["html"][0])
    assert pve.address("web") == "10.1.0.100"


def test_redirect_is_not_followed(pve):
    location = f"{pve.url}/api2/json/version"
    redirect = f"HTTP/1.1 307 Go\r\nLocation: {location}\r\nContent-Length: 0\r\n\r\n"
    pve.faults.send("/cluster/resources", redirect.encode(), times=None)
    assert location in pve.not_ready("bad-reply", "web")
    assert not pve.requests_for("/version")


def test_secret_that_a_server_echoes(pve):
    pve.faults.fail("/cluster/resources", 401, f"no such token {pve.token}")
    result = pve.start("wait", "-v", "web").finish()
    assert "no such token" in result.stdout
    assert pve.token.split("=")[1] not in result.stdout + result.stderr


def test_ticket_that_a_server_echoes(pve):
    ticket, csrf_token = "PVE:a@pve:6956A000::c2lnbmF0dXJl", "6956A000:c2VhbA"
    pve.env = {"PM_USER": "a@pve", "PM_PASS": "password"}
    login = {"ticket": ticket, "CSRFPreventionToken": csrf_token}
    pve.faults.reply("/access/ticket", login, times=None)
    pve.faults.fail("/cluster/resources", 403, f"got {ticket} and {csrf_token}", times=None)
    assert "got *** and ***" in pve.failure("denied", "web")


def test_a_short_secret_and_one_that_contains_it(pve):
    pve.env = {"PM_USER": "a@pve", "PM_PASS": "my q7 pass", "PM_HTTP_HEADERS": "X-Key,q7"}
    pve.faults.fail("/access/ticket", 401, "got q7 and my q7 pass and my%20q7%20pass")
    assert "got *** and *** and ***. Check the password" in pve.failure("denied", "web")


def test_a_short_secret_does_not_change_what_an_error_means(pve):
    vm = pve.guests[100]
    pve.env["PM_HTTP_HEADERS"] = "X-Key,n"
    pve.faults.run(AGENT_CALL, lambda _: vm.migrate("pve2"))
    assert pve.address("web") == "10.1.0.100"


def test_closed_port(pve):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        server = f"127.0.0.1:{unused.getsockname()[1]}"
        pve.uri = f"proxmox://{server}"
        assert f"Cannot connect to {server}" in pve.failure("unreachable", "web")


def test_port_that_speaks_no_tls(pve):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        pve.uri = f"proxmox://127.0.0.1:{listener.getsockname()[1]}"
        wait = pve.start("wait", "web")
        with listener.accept()[0] as connection:
            connection.sendall(b"HTTP/1.1 400 Bad Request\r\n\r\n")
            result = wait.finish().json()
    assert result["reason"] == "unreachable" and "TLS handshake failed" in result["message"]


def test_stalled_handshake(pve):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        pve.uri = f"proxmox://127.0.0.1:{listener.getsockname()[1]}"
        assert "handshake stalled" in pve.failure("unreachable", "web")


@pytest.mark.long
def test_a_request_that_is_never_answered_is_made_again(pve):
    held = pve.faults.hold(r"/qemu/100/config", times=1)
    assert pve.address("web") == "10.1.0.100"
    assert held.hits == 1
