"""The formats that other programs read, and the table of `list`."""

import json
import shutil
import subprocess

import pytest

from sim.proxmox import Boot

pytestmark = pytest.mark.both_builds


@pytest.fixture
def get(guestip, guest):
    """Gets VMs of these names, whose addresses are 10.0.0.1, 10.0.0.2 and so on."""

    def run(form, *names):
        targets = [guest(f"10.0.0.{n}").uri(name) for n, name in enumerate(names, 1)]
        return guestip("get", "--format", form, *targets)

    return run


def test_hosts_are_the_ready_vms_in_the_order_of_the_targets(guestip, guest):
    slow = guest("10.0.0.1", "fd00::1", delay=0.05)
    targets = [slow.uri("web"), guest().uri("unready"), guest("10.0.0.2", "fd00::2").uri("db")]
    result = guestip("get", "--format=hosts", "-4", "-6", "--nic=0", *targets)
    assert result.stdout == "10.0.0.1\tweb\nfd00::1\tweb\n10.0.0.2\tdb\nfd00::2\tdb\n"
    assert result.returncode == 3 and "unready" in result.stderr


def test_ansible(get):
    assert json.loads(get("ansible", "web", "db").stdout) == {
        "guestip": {"hosts": ["web", "db"]},
        "_meta": {
            "hostvars": {"web": {"ansible_host": "10.0.0.1"}, "db": {"ansible_host": "10.0.0.2"}}
        },
    }


def test_an_inventory_with_no_ready_vm_is_still_one(guestip, guest):
    result = guestip("get", "--format=ansible", guest().uri())
    assert json.loads(result.stdout) == {"guestip": {"hosts": []}, "_meta": {"hostvars": {}}}


@pytest.mark.skipif(not shutil.which("ssh"), reason="needs ssh")
def test_ssh_reads_the_config_and_no_name_captures_another_host(get, tmp_path):
    config = tmp_path / "config"
    config.write_text(get("ssh-config", "*", "x bank", "y\nHost bank", "web").stdout)

    def host_name(host):
        settings = subprocess.check_output(["ssh", "-F", config, "-TG", host], text=True)
        return dict(line.split(" ", 1) for line in settings.splitlines())["hostname"]

    assert [host_name(host) for host in ("web", "x_bank", "bank")] == [
        "10.0.0.4",
        "10.0.0.2",
        "bank",
    ]


@pytest.mark.parametrize(
    ("names", "written"),
    [
        (["a b\tc\n1.2.3.4 d", "-o", "#", "é.lan"], ["a_b_c_1.2.3.4_d", "_o", "_", "é.lan"]),
        (["web", "WEB", "web", "web-2"], ["web", "WEB-3", "web-4", "web-2"]),
        (["a b", "a_b"], ["a_b-2", "a_b"]),
    ],
    ids=["unsafe", "repeated", "a-real-name-comes-first"],
)
def test_names_in_a_hosts_file(get, names, written):
    result = get("hosts", *names)
    assert result.stdout == "".join(f"10.0.0.{n}\t{name}\n" for n, name in enumerate(written, 1))
    changed = sum(name != other for name, other in zip(names, written, strict=True))
    assert (result.returncode, len(result.stderr.splitlines())) == (0, changed)


def test_names_in_an_inventory(get):
    inventory = json.loads(get("ansible", "{{ 1 }}", 'a "b"', "web", "web", "x\ny").stdout)
    names = ["__ 1 __", 'a "b"', "web", "web-2", "x_y"]
    assert inventory["guestip"]["hosts"] == list(inventory["_meta"]["hostvars"]) == names


def test_names_in_plain_output(get):
    lines = get("plain", "a\tb\nc\x1b", "d").stdout.splitlines()
    assert sorted(lines) == ["a\\x09b\\x0ac\\x1b\t10.0.0.1", "d\t10.0.0.2"]


def test_a_pattern_is_named_even_if_it_matches_one_vm(guestip, pve):
    address = pve.add_vm(100, "web").dhcp_address()
    assert guestip("get", *pve.trust, "web").stdout == f"{address}\n"
    assert guestip("get", *pve.trust, "w*").stdout == f"web\t{address}\n"


def test_list(guestip, pve):
    ten, two = pve.add_vm(100, "web-10"), pve.add_vm(101, "web-2")
    pve.add_vm(102, "db", running=False)
    pve.add_vm(103, "new", guest=Boot(ipv4_after=None))
    result = guestip("list", *pve.trust)
    assert (result.returncode, result.stderr) == (0, "")
    rows = [line.split() for line in result.stdout.splitlines()]
    assert rows[:2] == [
        ["NAME", "STATE", "ADDRESS", "SOURCE/REASON"],
        ["db", "off", "-", "not-running"],
    ]
    assert rows[2][:3] == ["new", "running", "-"]
    assert rows[3:] == [
        ["web-2", "running", two.dhcp_address(), "agent"],
        ["web-10", "running", ten.dhcp_address(), "agent"],
    ]

    result = guestip("list", "--format=json", "--fingerprint", pve.fingerprint, "[dn]*")
    assert (result.returncode, [vm["vm"] for vm in result.json_lines()]) == (0, ["db", "new"])


def test_list_and_get_show_a_second_best(guestip, guest):
    uri = guest("fd00::2").uri("web")
    row = guestip("list", uri).stdout.splitlines()[1]
    assert row.split() == ["web", "running", "(fd00::2)", "rules-unmet", "(second", "best)"]

    result = guestip("get", uri)
    assert (result.returncode, result.stdout) == (3, "")
    assert "fd00::2 is a second best" in result.stderr
    assert guestip("get", "--format=json", uri).json()["second_best"] == "fd00::2"


def test_an_empty_list_is_an_answer(guestip, pve):
    result = guestip("list", "--insecure")
    assert (result.returncode, len(result.stdout.splitlines()), result.stderr) == (0, 1, "")


def test_list_fails_if_it_cannot_ask(guestip, pve, sockets):
    for words, reason in ([], "untrusted"), ([f"qga://{sockets}/none"], "unreachable"):
        result = guestip("list", *words)
        assert (result.returncode, result.stdout) == (1, "") and reason in result.stderr


def test_watch_fails_if_it_is_refused(guestip, pve):
    result = guestip("watch", "web")
    assert (result.returncode, result.json()["reason"]) == (1, "untrusted")


def test_the_option_outranks_the_environment(guestip, pve, sockets):
    pve.add_vm(100, "web")
    elsewhere = {"GUESTIP_URI": f"qga://{sockets}/none"}
    assert guestip("get", *pve.trust, "-c", pve.uri, "web", env=elsewhere).returncode == 0
