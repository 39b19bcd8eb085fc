"""The rule lists of guestip_wait, its refusal of bad arguments, and the provider's functions."""

import json

from sim.network import interface, linux
from support.terraform import flowed

LINK, PRIVATE, OTHER_PRIVATE, GLOBAL = (
    "fe80::1",
    "fdf2:f3bf:406c::1",
    "fd8e:eb98:4b15::2",
    "2001:db8::1",
)
ROUTERS = ["fdf2:f3bf:406c::/48", "fd8e:eb98:4b15::/48", "fd00:83ec:7b96::/48"]
IPV4 = ["169.254.0.9", "192.168.0.1", "192.168.0.2", "203.0.113.7"]
IPV6 = [LINK, PRIVATE, OTHER_PRIVATE, GLOBAL]

# The rules, and the address that meets each, for a NIC with all the addresses above.
IPV4_CASES = [
    ([], []),
    ([[]], ["192.168.0.1"]),
    ([["192.168.0.2"]], ["192.168.0.2"]),
    ([["192.168.0.0/16"]], ["192.168.0.1"]),
    ([["169.254.0.0/16"]], ["169.254.0.9"]),
    ([["0.0.0.0/0"]], ["192.168.0.1"]),
    ([["any"]], ["192.168.0.1"]),
    ([["private"]], ["192.168.0.1"]),
    ([["link"]], ["169.254.0.9"]),
    ([["!link"]], ["192.168.0.1"]),
    ([["!192.168.0.1"]], ["192.168.0.2"]),
    ([["!192.168.0.0/16"]], ["203.0.113.7"]),
    ([["!private"]], ["203.0.113.7"]),
]
IPV6_CASES = [
    ([], []),
    ([[PRIVATE]], [PRIVATE]),
    ([["fdf2:f3bf:406c::/64"]], [PRIVATE]),
    ([["fe80::/64"]], [LINK]),
    ([["fc00::/7"]], [OTHER_PRIVATE]),
    ([["::"]], [GLOBAL]),
    ([["any"]], [GLOBAL]),
    ([["!link"]], [GLOBAL]),
    ([["private"]], [OTHER_PRIVATE]),
    ([["!link", "!private"]], [GLOBAL]),
    ([["link"], ["!private", "!*"]], [LINK, GLOBAL]),
    ([["private"], ["private"]], [OTHER_PRIVATE, PRIVATE]),
    ([ROUTERS, ROUTERS, ["!link", "!*"]], [OTHER_PRIVATE, PRIVATE, GLOBAL]),
    ([["link"], ["private"], ["!*"]], [LINK, OTHER_PRIVATE, GLOBAL]),
]


def nic(index, *addresses):
    cidrs = [address + ("/64" if ":" in address else "/16") for address in addresses]
    return interface(f"eth{index}", f"52:54:00:00:00:0{index}", *cidrs)


def write_waits(project, uri, **waits):
    resources = {name: {"uri": uri, **arguments} for name, arguments in waits.items()}
    project.require("guestip")
    project.write(json.dumps({"resource": {"guestip_wait": resources}}), "main.tf.json")


def test_each_rule_gets_its_address(project, listen):
    agent = listen(interfaces=linux(nic(0, *IPV4, *IPV6)))
    cases = {f"ipv4_{n}": case for n, case in enumerate(IPV4_CASES)}
    cases |= {f"ipv6_{n}": case for n, case in enumerate(IPV6_CASES)}
    waits = {
        name: {"network_device": [{f"wait_for_{name[:4]}": rules}]}
        for name, (rules, _) in cases.items()
    }
    write_waits(project, agent.uri, **waits)
    project.apply()

    for name, (rules, expected) in cases.items():
        result = project.attributes(f"guestip_wait.{name}")
        assert result[f"waited_for_{name[:4]}"] == [expected], rules
        assert result["addresses"] == expected, rules
    project.assert_no_changes()


def test_the_wait_lasts_until_both_families_have_come(tofu, listen):
    agent = listen(interfaces=linux(nic(0, LINK)))
    agent.when_asked(2, interfaces=linux(nic(0, LINK, "10.0.0.5")))
    agent.when_asked(4, interfaces=linux(nic(0, LINK, "10.0.0.5", GLOBAL)))
    both = {"wait_for_ipv4": [["!link"]], "wait_for_ipv6": [["link"], ["!link"]]}
    write_waits(tofu, agent.uri, web={"network_device": [both]})
    tofu.apply()

    web = tofu.attributes("guestip_wait.web")
    assert web["addresses"] == ["10.0.0.5", LINK, GLOBAL]
    assert (web["ipv4_address"], web["ipv6_address"]) == ("10.0.0.5", GLOBAL)


def test_blocks_stand_for_nics_and_results_keep_their_places(tofu, listen):
    agent = listen(interfaces=linux(nic(0, "10.0.0.1", "10.0.0.2"), nic(1, "10.1.0.1", GLOBAL)))
    blocks = [{"wait_for_ipv4": []}, {}, {"nic": "eth1", "wait_for_ip": [["::"]]}, {"nic": "all"}]
    write_waits(tofu, agent.uri, web={"network_device": blocks, "ignored_ips": ["10.0.0.1"]})
    tofu.apply()

    web = tofu.attributes("guestip_wait.web")
    assert web["waited_for_ipv4"] == [[], ["10.1.0.1"], [], ["10.0.0.2", "10.1.0.1"]]
    assert web["waited_for_ipv6"] == [[], [], [], []]
    assert web["waited_for_ip"] == [[], [], [GLOBAL], []]


def in_block(argument):
    return f"network_device {{\n  {argument} # here\n}}"


BAD_ARGUMENTS = [
    (in_block('wait_for_ipv4 = [["private"], ["10.0.0.300"]]'), "10.0.0.300"),
    (in_block('wait_for_ipv4 = [["fd00::/8"]]'), "fd00::/8"),
    (in_block('wait_for_ipv6 = [["!!link"]]'), "!!link"),
    (in_block('wait_for_ip = [["private,link"]]'), "not one block"),
    (in_block('wait_for_ip = [[""]]'), "not one block"),
    (in_block("wait_for_ip = [[null]]"), "can be null"),
    (in_block("wait_for_ip = [for n in range(65) : []]"), "at most 64 rules"),
    (in_block('wait_for_ip = [[for n in range(257) : "any"]]'), "at most 256 blocks"),
    (in_block('nic = ""'), "an index, a MAC"),
    ('timeout = "soon" # here', "soon"),
    ('settle = "-1s" # here', "-1s"),
    ('settle = "5m" # here', "shorter than the time limit, which is 300 s"),
    ('settle = "3s" # here\ntimeout = 2', "shorter than the time limit, which is 2 s"),
    ("port = 65536 # here", "from 1 to 65535"),
    ("port = 22.1 # here", "whole number"),
    ('ignored_ips = ["docker0"] # here', "docker0"),
    ("ssh = true # here\nnetwork_device { wait_for_ipv4 = [] }", "every rule list is []"),
]


def test_validate_points_at_the_line_of_each_bad_argument(project):
    text = "".join(
        f'resource "guestip_wait" "bad{n}" {{\nvm = "web"\n{argument}\n}}\n'
        for n, (argument, _) in enumerate(BAD_ARGUMENTS)
    )
    lines = [number for number, line in enumerate(text.split("\n"), 1) if "# here" in line]
    said = {d["range"]["start"]["line"]: d["detail"] for d in project.write(text).diagnostics()}

    assert sorted(said) == lines
    for line, (argument, expected) in zip(lines, BAD_ARGUMENTS, strict=True):
        assert expected in said[line], argument


def test_settle_may_be_just_under_the_timeout_or_have_none(tofu):
    timeouts = ['"10m1s"', "0", "var.late"]
    waits = "".join(
        f'resource "guestip_wait" "w{n}" {{\nvm = "web"\nsettle = "10m"\ntimeout = {timeout}\n}}\n'
        for n, timeout in enumerate(timeouts)
    )
    assert tofu.write(waits + 'variable "late" {}').diagnostics() == []


def test_a_wait_needs_a_vm_and_a_rule_is_checked_once_it_is_known(tofu):
    (diagnostic,) = tofu.write('resource "guestip_wait" "web" {}').diagnostics()
    assert "VM" in diagnostic["detail"]

    tofu.write("""
        resource "terraform_data" "late" { input = "privat" }
        resource "guestip_wait" "web" {
          vm = "web"
          network_device { wait_for_ipv4 = [[terraform_data.late.output]] }
        }
    """)
    assert tofu.diagnostics() == []
    assert "Invalid value for wait_for_ipv4" in flowed(tofu.apply(status=1))


def test_functions(project):
    project.write("""
        locals {
          nested = [["127.0.0.1", "::1"], ["fe80::1%2", "FD00::0:1/64", null], [], ["10.0.0.5"]]
        }
        output "all" { value = provider::guestip::filter(local.nested, "") }
        output "ipv6" { value = provider::guestip::pick(local.nested, ["::", "!link"]) }
        output "set" { value = provider::guestip::pick(toset(["x", "10.0.0.5"]), "private,!link") }
        output "none" { value = provider::guestip::pick([], "any") == null }
    """).apply()
    assert project.outputs() == {
        "all": ["10.0.0.5", "fd00::1", "fe80::1"],
        "ipv6": "fd00::1",
        "set": "10.0.0.5",
        "none": True,
    }

    project.write("""
        output "rule" { value = provider::guestip::pick([], "privat") }
        output "addresses" { value = provider::guestip::filter({ a = "10.0.0.5" }, "") }
    """)
    said = flowed(project.apply(status=1))
    assert 'Invalid value for "rule" parameter' in said
    assert "privat" in said
    assert '"addresses" parameter: it must be a string or a list' in said
