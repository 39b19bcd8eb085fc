"""Which address the rules and selectors choose, seen through `check`."""

import shlex

import pytest

from sim.network import interface, linux, slaac, windows
from support.outcomes import assert_ready, assert_unready

pytestmark = pytest.mark.both_builds

FRONT, BACK, OTHER = "52:54:00:10:00:01", "52:54:00:10:00:02", "06:00:00:10:00:03"
LINK = "fe80::5054:ff:fe10:1"
EUI64 = "2001:db8::5054:ff:fe10:1"
TEMPORARY = "2001:db8::11aa:22bb:33cc:44dd"
DOCKER = interface("docker0", "02:42:9d:00:00:01", "172.17.0.1/16")


def one(*addresses):
    return linux(interface("ens3", FRONT, *addresses))


PAIR = linux(
    interface("ens3", FRONT, "192.168.4.9", slaac(FRONT)),
    interface("ens4", BACK, "203.0.113.9", "2001:db8::9"),
    DOCKER,
)
IPV6 = one(LINK, "fd12::9", "2001:db8::9")

# Each case is the agent's reply, the options, and the expected addresses or reason.
CASES = {
    "usual": (one(LINK, "192.168.4.9"), "", "192.168.4.9"),
    "nothing-yet": (one(), "", "no-address"),
    "link-local-alone": (one(LINK, "169.254.9.9/16"), "", "rules-unmet"),
    "container-bridge": ([DOCKER, *one(LINK)], "", "rules-unmet"),
    "never-usable": (
        one(
            "0.1.2.3",
            "127.0.0.2",
            "239.1.1.1",
            "255.255.255.255",
            "::",
            "::ffff:1.2.3.4",
            "ff05::2",
        ),
        "--ip ''",
        "no-address",
    ),
    "ignored": (
        one("10.1.1.1", "10.2.2.2", "203.0.113.9"),
        "--ignore 10.1.0.0/16 --ignore 10.2.2.2",
        "203.0.113.9",
    ),
    "ignored-word": (one("10.1.1.1", "fd12::9"), "--ip '' --ignore private", "no-address"),
    "rank/as-reported": (one("10.0.0.200", "10.0.0.100"), "", "10.0.0.200"),
    "rank/floating-last": (one("10.0.0.1/32", "10.0.0.2"), "", "10.0.0.2"),
    "rank/ipv4-first": (one("2001:db8::9", "10.0.0.2"), "--ip any", "10.0.0.2"),
    "rank/link-local-last": (one("169.254.9.9/16", "fd12::9"), "--ip any", "fd12::9"),
    "rank/global-first": (IPV6, "-6", "2001:db8::9"),
    "rank/stable-first": (one(TEMPORARY, EUI64), "-6", EUI64),
    "rank/lowest": (one("2001:db8::b", "2001:db8::a"), "-6", "2001:db8::a"),
    "canonical": (one("2001:DB8:0000:0:1:0:0:1%7"), "-6", "2001:db8::1:0:0:1"),
    "entry-skipped": (one("300.1.1.1", "10.0.0.2"), "", "10.0.0.2"),
    "rule/empty": (one(LINK), "--ipv6 ''", LINK),
    "rule/order-of-rules": (one("10.0.0.2", "fd12::9"), "-6 -4", "fd12::9 10.0.0.2"),
    "rule/half-met": (one("10.0.0.2", LINK), "-4 -6", "rules-unmet"),
    "rule/rest": (IPV6, "--ipv6 private --ipv6 link --ipv6 '!*'", f"fd12::9 {LINK} 2001:db8::9"),
    "rule/each-its-own": (one("10.0.0.2", "10.0.0.2"), "-4 -4", "rules-unmet"),
    "rule/leaves-room": (one("10.0.0.2", "10.0.0.3"), "-4 --ipv4 10.0.0.2", "10.0.0.3 10.0.0.2"),
    "rule/reject-first": (one("10.0.0.2", "10.0.0.3"), "--ipv4 '!10.0.0.2,private'", "10.0.0.3"),
    "rule/spelling": (one("10.0.0.2"), "--ipv4 ' Private , 10.9.9.9/8'", "10.0.0.2"),
    "rule/zeros-are-one-family": (one("10.0.0.2", "fd12::9"), "--ip ::", "fd12::9"),
    "rule/pigeonhole": (one(*(f"10.0.1.{n}" for n in range(63))), "-4 " * 64, "rules-unmet"),
    "nic/lowest": (PAIR, "", "192.168.4.9"),
    "nic/rules-share-one": (PAIR, "-4 -6", "203.0.113.9 2001:db8::9"),
    "nic/independent": (PAIR, "-4 --nic any -6 --nic 0", "192.168.4.9 2001:db8::9 192.168.4.9"),
    "nic/all": (PAIR, "--nic all", "192.168.4.9 203.0.113.9"),
    "nic/all-unmet": (PAIR, "--nic all -6", "rules-unmet"),
    "nic/index": (PAIR, "--nic=1", "203.0.113.9"),
    "nic/mac": (PAIR, "--nic 52-54-0-10-0-2", "203.0.113.9"),
    "nic/name": (PAIR, "--nic docker0", "172.17.0.1"),
    "nic/missing-name": (PAIR, "--nic ens9", "no-such-nic"),
    "nic/listed": (PAIR, f"--mac {BACK} --mac {FRONT} --nic all", "203.0.113.9 192.168.4.9"),
    "nic/unlisted": (PAIR, f"--mac {FRONT} -6", "rules-unmet"),
    "nic/bond": ([*one(), interface("bond0", FRONT, "10.0.0.2")], "", "10.0.0.2"),
    "nic/alias": ([*one(), interface("ens3:web", None, "10.0.0.2")], "--nic ens3", "10.0.0.2"),
    "nic/bridge-names": (
        [interface("br-00112233aabb", OTHER, "172.19.0.1"), interface("br-ex", FRONT, "10.0.0.2")],
        "",
        "10.0.0.2",
    ),
    "nic/windows": (
        windows(interface("Wi-Fi 3", FRONT, "fe80::9%11", "10.0.0.2/255")),
        "--nic 'Wi-Fi 3'",
        "10.0.0.2",
    ),
}


@pytest.mark.parametrize(("reply", "options", "expected"), CASES.values(), ids=CASES)
def test_case(check, reply, options, expected):
    result = check(reply, "--format=json", *shlex.split(options))
    if expected in ("no-address", "rules-unmet", "no-such-nic"):
        assert_unready(result, "not-ready", expected)
    else:
        assert_ready(result, *expected.split())


def test_an_index_that_the_list_lacks_fails(check):
    assert_unready(check(PAIR, "--format=json", "--mac", FRONT, "--nic=1"), "failed", "no-such-nic")


def test_plain_is_one_line_and_nothing_else(check):
    result = check(PAIR, "-4", "-6")
    assert (result.returncode, result.stdout, result.stderr) == (0, "203.0.113.9 2001:db8::9\n", "")


def test_plain_explains_on_standard_error(check):
    result = check([*one(LINK), DOCKER])
    assert (result.returncode, result.stdout) == (3, "")
    assert result.stderr.startswith("guestip: stdin: ")
    assert all(word in result.stderr for word in ("rules-unmet", LINK, "172.17.0.1"))


def test_json_has_every_member(check):
    reply = [interface("ens3", FRONT, LINK, "10.0.0.2/99"), {}]
    assert check(reply, "--format=json", "--ipv6=link", "-4").json() == {
        "vm": "stdin",
        "status": "ready",
        "reason": None,
        "message": None,
        "warnings": [],
        "address": "10.0.0.2",
        "addresses": [LINK, "10.0.0.2"],
        "source": "agent",
        "confirmed": True,
        "second_best": None,
        "matches": [
            {"nic": 0, "interface": "ens3", "mac": FRONT, "address": LINK, "prefix": 64},
            {"nic": 0, "interface": "ens3", "mac": FRONT, "address": "10.0.0.2", "prefix": None},
        ],
        "interfaces": [
            {
                "name": "ens3",
                "mac": FRONT,
                "nic": 0,
                "addresses": [
                    {"address": LINK, "prefix": 64},
                    {"address": "10.0.0.2", "prefix": None},
                ],
            },
            {"name": None, "mac": None, "nic": None, "addresses": []},
        ],
    }


@pytest.mark.parametrize("form", ["plain", "json"])
def test_a_guests_text_stays_text(check, form):
    name = 'é"\\\x1b]0;x\x07\r\nforged\x7f\x9b\u2028\u202e\U000e0041'
    result = check([interface(name, FRONT, LINK)], "--format", form)
    shown = result.stdout + result.stderr
    assert shown.replace("\n", "").isprintable() and "\nforged" not in shown
    if form == "json":
        assert result.json()["interfaces"][0]["name"] == name


@pytest.mark.parametrize("option", ["--routable", "--cloud-init"])
def test_what_a_saved_reply_cannot_tell(check, option):
    assert_unready(check(PAIR, "--format=json", option), "failed", "unsupported")


def test_low_ipv6_addresses_are_not_written_as_ipv4(check):
    reply = [interface("ens3", "52:54:00:00:00:01", "::1:2/64")]
    assert check(reply, "-6").stdout == "::1:2\n"


def test_a_mac_listed_twice_is_one_nic(check):
    reply = [interface("ens3", "52:54:00:00:00:01", "10.0.0.5/24")]
    macs = ["--mac=52:54:00:00:00:01", "--mac=52-54-0-0-0-1"]
    assert check(reply, "--nic=all", *macs).stdout == "10.0.0.5\n"
