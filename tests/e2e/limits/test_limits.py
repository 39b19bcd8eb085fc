"""Each limit on input, at it and just past it, and the costliest inputs below the limits.

Memory and CPU time are capped at several times what is needed, which catches an algorithm that
grows too fast.
"""

import json
from pathlib import Path

import pytest

from sim.agent import Agent
from sim.network import interface
from sim.proxmox import Proxmox
from support.outcomes import assert_ready, assert_unready

pytestmark = pytest.mark.plain

MIB = 1 << 20
MAC = "52:54:00:10:00:01"
NIC = interface("ens3", MAC, "10.0.0.2")


@pytest.fixture(autouse=True)
def capped(guestip):
    guestip.prefix = ["prlimit", f"--data={512 * MIB}", "--cpu=20"]


def encode(value):
    return json.dumps(value, separators=(",", ":")).encode()


def check(guestip, interfaces, *options):
    return guestip("check", "-", "--format=json", *options, input=encode(interfaces))


def mac(n):
    return f"52:54:01:00:{n >> 8:x}:{n & 0xFF:x}"


def addresses(numbers):
    return [{"ip-address": f"fd00::{n >> 16:x}:{n & 0xFFFF:x}"} for n in numbers]


def with_filler(filler):
    """A reply with 6 objects and arrays, and 4 commas, beside those of the filler."""
    nic = {"hardware-address": MAC, "ip-addresses": [{"ip-address": "10.0.0.2"}], "name": "ens3"}
    return [nic, {"name": "x", "filler": filler}]


# For each limit, as the message names it: a function that makes a reply `more` past that limit.
SHAPES = {
    "16 MiB": lambda more: with_filler("x" * (16 * MIB + more - len(encode(with_filler(""))))),
    "200000": lambda more: with_filler([{}] * (200_000 + more - 6)),
    "1000000": lambda more: with_filler([""] * (1_000_001 + more - 4)),
    "10000": lambda more: [NIC, *({"name": f"veth{n}"} for n in range(9_999 + more))],
    "100000": lambda more: [NIC, {"name": "x", "ip-addresses": addresses(range(99_999 + more))}],
}


@pytest.mark.parametrize("limit", SHAPES)
def test_saved_reply(guestip, limit):
    assert_ready(check(guestip, SHAPES[limit](0)), "10.0.0.2")
    vm = assert_unready(check(guestip, SHAPES[limit](1)), "failed", "bad-reply")
    assert f"limit of {limit}" in vm["message"].replace(",", "")


@pytest.mark.parametrize("unit", [b"[", b"{},", b"0,", b'"":[],', b"\xff", b"\\"])
def test_a_reply_that_repeats_one_costly_token_is_refused(guestip, unit):
    reply = b"[" + unit * ((16 * MIB - 1) // len(unit))
    assert_unready(guestip("check", "-", "--format=json", input=reply), "failed", "bad-reply")


def full_guest(name_of, mac_of):
    """As many interfaces and addresses as are allowed."""
    return [
        {
            "name": name_of(n),
            "hardware-address": mac_of(n),
            "ip-addresses": addresses(range(n * 10, n * 10 + 10)),
        }
        for n in range(10_000)
    ]


GUESTS = {
    "all-nics": lambda: full_guest("eth{}".format, mac),
    "one-nic": lambda: full_guest("eth0.{}".format, lambda _: MAC),
    "aliases": lambda: full_guest(lambda n: f"eth{n % 5000}" + ":1" * (n // 5000), mac),
    "one-name": lambda: full_guest(lambda _: "eth0", mac),
}


@pytest.mark.parametrize("shape", GUESTS)
def test_the_largest_condition_on_the_largest_guest(guestip, shape):
    """All rules but the last take any address, and that takes none, so nothing ends early."""
    rejected = ",".join(f"!fd01:{n:x}::/32" for n in range(256))
    rules = [*["--ipv6", rejected] * 63, "--ipv6", "!any"]
    vm = assert_unready(check(guestip, GUESTS[shape](), *rules), "not-ready", "rules-unmet")
    assert len(vm["message"]) < 20_000


def test_a_huge_name_does_not_fill_the_message(guestip):
    reply = [interface("\x1b" * (2 * MIB), MAC, *(f"169.254.0.{n}" for n in range(200)))]
    vm = assert_unready(check(guestip, reply), "not-ready", "rules-unmet")
    assert len(vm["message"]) < 100_000


@pytest.mark.parametrize(("more", "outcome"), [(0, '"10.0.0.2"'), (1, "bad-reply.*16 MiB")])
def test_reply_on_a_socket(guestip, tmp_path, more, outcome):
    with Agent().listen(tmp_path / "agent") as agent:
        # The reply is repeated, since a busy machine may not deliver it within one look.
        agent.socket.garble(encode({"return": [NIC]}).ljust(16 * MIB + more) + b"\n", times=100)
        guestip.start("watch", f"qga://{agent.path}").wait_for_stdout(outcome)


@pytest.fixture
def pve(guestip):
    with Proxmox(time_scale=0.01) as cluster:
        cluster.add_vm(100, "web", net0=f"virtio={MAC},bridge=vmbr0")
        cluster.get = lambda ca_file=cluster.ca_file: guestip(
            *("get", "--format=json", "-t100", "--ca-file", ca_file),
            f"proxmox://127.0.0.1:{cluster.port}#web",
            env={"PROXMOX_VE_API_TOKEN": cluster.token},
        )
        yield cluster


def response(header_size=100, body_size=1000):
    start, line = b"HTTP/1.1 200 OK\r\n", b"X: " + b"x" * 995 + b"\r\n"
    lines, rest = divmod(header_size - len(start) - len(b"Y: \r\n\r\n"), len(line))
    header = start + line * lines + b"Y: " + b"y" * rest + b"\r\n\r\n"
    return header + encode({"data": {"result": [NIC]}}).ljust(body_size)


@pytest.mark.parametrize(
    ("part", "limit", "named"),
    [("body_size", 16 * MIB, "16 MiB"), ("header_size", 256 << 10, "256 KiB")],
)
def test_http_reply(pve, part, limit, named):
    pve.faults.send("network-get-interfaces", response(**{part: limit}))
    assert_ready(pve.get(), "10.0.0.2")
    pve.faults.send("network-get-interfaces", response(**{part: limit + 1}))
    assert named in assert_unready(pve.get(), "not-ready", "bad-reply")["message"]


def test_ca_file(pve, tmp_path):
    pem, saved = Path(pve.ca_file).read_bytes(), tmp_path / "ca"
    saved.write_bytes(pem.rjust(16 * MIB, b"\n"))
    assert_ready(pve.get(saved), "10.1.0.100")
    saved.write_bytes(pem.rjust(16 * MIB + 1, b"\n"))
    assert "16 MiB" in assert_unready(pve.get(saved), "failed", "untrusted")["message"]


def test_time(guestip):
    century = 100 * 365 * 24 * 3600
    assert_ready(check(guestip, [NIC], "-t", century), "10.0.0.2")
    refused = check(guestip, [NIC], "-t", century + 1)
    assert refused.returncode == 2 and "100 years" in refused.stderr
