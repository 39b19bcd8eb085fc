"""What `check` reads: files as people save them, broken ones, and the limits."""

import codecs
import json
import os

import pytest

from sim.network import interface, linux
from support.outcomes import assert_ready, assert_unready

pytestmark = pytest.mark.both_builds

MAC = "52:54:00:10:00:01"
GUEST = linux(interface("ens3", MAC, "10.0.0.2"))
TEXT = json.dumps({"return": GUEST}, indent=1)
MAX_SIZE = 16 << 20

READABLE = {
    "result": json.dumps({"result": GUEST}).encode(),
    "proxmox": json.dumps({"data": {"result": GUEST}}).encode(),
    "bare": json.dumps(GUEST).encode(),
    "bom": codecs.BOM_UTF8 + TEXT.encode(),
    "crlf": TEXT.replace("\n", "\r\n").encode(),
    "cr": TEXT.replace("\n", "\r").encode(),
    "utf-16-le": codecs.BOM_UTF16_LE + TEXT.encode("utf-16-le"),
    "utf-16-be": codecs.BOM_UTF16_BE + TEXT.encode("utf-16-be"),
    "blank-lines": f"\n\n{TEXT}\n \n".encode(),
    "huge-number": json.dumps([{**GUEST[1], "statistics": {"tx-bytes": 2**70}}]).encode(),
}
BROKEN = {
    "empty": b"",
    "cut-off": TEXT.encode()[:100],
    "html": b"<!DOCTYPE html><title>503</title>",
    "no-list": b'{"return": {}}',
    "two-replies": (TEXT + TEXT).encode(),
    "half-a-character": codecs.BOM_UTF16_LE + TEXT.encode("utf-16-le")[:-1],
}


@pytest.mark.parametrize("data", READABLE.values(), ids=READABLE)
def test_readable(check, data):
    assert_ready(check(data, "--format=json"), "10.0.0.2")


@pytest.mark.parametrize("data", BROKEN.values(), ids=BROKEN)
def test_broken(check, data):
    assert_unready(check(data, "--format=json"), "failed", "bad-reply")


OTHER_SHAPES = {
    "ip-json": [{"ifname": "ens3", "address": MAC, "addr_info": [{"local": "10.0.0.2"}]}],
    "container": [{"name": "eth0", "hwaddr": MAC, "inet": "10.0.0.2/24"}],
    "renamed-keys": [{"name": "eth0", "ip-addresses": [{"ip_address": "10.0.0.2"}]}],
    "plain-addresses": [{"name": "eth0", "hardware-address": MAC, "ip-addresses": ["10.0.0.2"]}],
    "address-as-text": [{"name": "eth0", "hardware-address": MAC, "ip-addresses": "10.0.0.2"}],
    "another-command": [{"name": "vda1", "mountpoint": "/", "type": "ext4"}],
    "virsh-table": f" Name  MAC address  Protocol  Address\n vnet0 {MAC} ipv4 10.0.0.2/24".encode(),
    "ip-table": b"1: lo: <LOOPBACK,UP,LOWER_UP> mtu 65536\n    inet 127.0.0.1/8 scope host lo",
}


@pytest.mark.parametrize("data", OTHER_SHAPES.values(), ids=OTHER_SHAPES)
def test_another_programs_output_is_not_blamed_on_the_guest(check, data):
    vm = assert_unready(check(data, "--format=json"), "failed", "bad-reply")
    assert "virsh qemu-agent-command VM" in vm["message"]


def test_a_valid_reply_with_no_address_is_not_called_bad(check):
    reply = [{"name": "ens3", "hardware-address": MAC, "statistics": {}}]
    assert_unready(check(reply, "--format=json"), "not-ready", "no-address")


def test_bytes_that_are_not_utf8_are_replaced(check):
    vm = check(TEXT.replace("ens3", "Schäfer").encode("latin-1"), "--format=json").json()
    assert vm["matches"][0]["interface"] == "Sch\ufffdfer"


def test_a_saved_error_is_quoted(check):
    result = check(b'{"error": {"class": "CommandNotFound", "desc": "it is switched off"}}')
    assert (result.returncode, result.stdout) == (1, "")
    assert "bad-reply" in result.stderr and "it is switched off" in result.stderr


def of_size(size):
    return TEXT.encode().ljust(size)


def of_depth(depth):
    nested = "[" * (depth - 2) + "0" + "]" * (depth - 2)
    return json.dumps([GUEST[1], {"x": "X"}]).replace('"X"', nested).encode()


def with_interfaces(count):
    return [GUEST[1], *({"name": f"veth{n}"} for n in range(count - 1))]


def with_addresses(count):
    more = [{"ip-address": f"fd00::{n >> 16:x}:{n & 0xFFFF:x}"} for n in range(count - 1)]
    return [GUEST[1], {"name": "veth0", "ip-addresses": more}]


@pytest.mark.parametrize(
    ("make", "limit", "named"),
    [
        (of_size, MAX_SIZE, "16 MiB"),
        (of_depth, 64, "64"),
        (with_interfaces, 10_000, "10000"),
        (with_addresses, 100_000, "100000"),
    ],
)
def test_limits_of_a_reply(check, make, limit, named):
    assert check(make(limit)).stdout == "10.0.0.2\n"
    vm = assert_unready(check(make(limit + 1), "--format=json"), "failed", "bad-reply")
    assert named in vm["message"].replace(",", "")


def test_limits_of_a_condition(check):
    reply = [interface("ens3", MAC, *(f"10.0.0.{n}" for n in range(65)))]
    assert len(check(reply, *["-4"] * 64).stdout.split()) == 64
    assert check(reply, "--ipv4", ",".join(["private"] * 256)).returncode == 0

    for options, named in (["-4"] * 65, "64"), (["--ipv4", ",".join(["any"] * 257)], "256"):
        result = check(reply, *options)
        assert result.returncode == 2 and named in result.stderr


def test_an_endless_file_is_refused(guestip):
    result = guestip("check", "/dev/zero")
    assert result.returncode == 1 and "16 MiB" in result.stderr


def test_a_file_is_called_by_its_name(guestip, tmp_path):
    name = b"-caf\xe9.json"
    (tmp_path / os.fsdecode(name)).write_text(TEXT)
    result = guestip("check", "--format=json", "--", name, cwd=tmp_path)
    assert assert_ready(result, "10.0.0.2")["vm"] == "-caf\ufffd.json"


@pytest.mark.parametrize(("name", "cause"), [("missing", "No such file"), (".", "directory")])
def test_a_file_that_cannot_be_read_is_a_usage_error(guestip, tmp_path, name, cause):
    result = guestip("check", name, cwd=tmp_path)
    assert (result.returncode, result.stdout) == (2, "")
    assert f"'{name}'" in result.stderr and cause in result.stderr


def test_the_time_out_covers_a_writer_that_never_comes(guestip, tmp_path):
    os.mkfifo(tmp_path / "fifo")
    assert guestip("check", "-t", "50ms", tmp_path / "fifo").returncode == 124
