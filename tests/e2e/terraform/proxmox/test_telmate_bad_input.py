"""Odd and wrong input to our provider for Telmate's schema.

A user's text must reach Proxmox unchanged, and each error must point at the line that caused it.
"""

import json
import urllib.parse

from support.proxmox_site import (
    CLOUD_INIT_DRIVE,
    PUBLIC_KEY,
    TELMATE,
    block,
    telmate,
    telmate_disk,
)
from support.terraform import flowed

TEXT = "a,b=c&onboot=1;x\nlock: backup\n[PENDING]\né 日本 %41 + \"q\" 'r'"
KEY = PUBLIC_KEY + " é,x=1&y+z"


def lines_at_fault(project, diagnostics):
    """The configuration's line that each error points to, with that error's text."""
    lines = (project.folder / "main.tf").read_text().split("\n")
    errors = (found for found in diagnostics if found["severity"] == "error")
    return {
        " ".join(lines[error["range"]["start"]["line"] - 1].split()): error["detail"]
        for error in errors
    }


def assert_faults(project, diagnostics, expected):
    found = lines_at_fault(project, diagnostics)
    assert found.keys() == expected.keys(), json.dumps(found, indent=1)
    for line, words in expected.items():
        assert words in found[line]


def apply_diagnostics(project, **options):
    events = project.apply("-json", "-parallelism=20", status=1, **options).json_lines()
    return [event["diagnostic"] for event in events if event["type"] == "diagnostic"]


def test_text_reaches_the_server_as_written_and_adds_no_option(tofu, pve):
    text, keys = json.dumps(TEXT), json.dumps(f"\ufeff{KEY}\r\n\r\n{PUBLIC_KEY}\r\n")

    drives = telmate_disk() + CLOUD_INIT_DRIVE
    tofu.write(
        telmate("b", f"description = {text}\ncipassword = {text}\nsshkeys = {keys}", drives)
        + telmate("bplain", f'cipassword = "x"\nsshkeys = "{PUBLIC_KEY}"', drives)
    ).apply()

    vm = pve.vm("b")
    assert vm.config["description"].rstrip("\n") == TEXT
    assert vm.cloud_init_password == TEXT
    assert urllib.parse.unquote(vm.config["sshkeys"]).split("\n") == [KEY, PUBLIC_KEY]
    assert vm.config.keys() == pve.vm("bplain").config.keys()
    tofu.assert_no_changes()


def test_what_cannot_work_is_refused_by_validate_at_its_line(tofu):
    tofu.write(
        telmate("slot", drives=telmate_disk("scsi31"))
        + telmate("rule", nic='wait_for_ipv4 = [["fd00::/8"]]')
        + telmate("size", drives=telmate_disk(size="big"))
        + telmate("serial", drives=telmate_disk(serial="a,ro=1"))
        + telmate("mac", nic='macaddr = "zz"')
        + telmate("skips", "skip_ipv4 = true\nskip_ipv6 = true")
        + telmate("forward", 'ssh_forward_ip = "10.0.0.1"')
        + telmate("pci", block("pci", id=0, raw_id="0000:01:00"))
        + telmate("fine", 'os_network_config = ""\nclone_wait = 99')
    )

    assert_faults(
        tofu,
        tofu.diagnostics(),
        {
            'slot = "scsi31"': "scsi0-30",
            'wait_for_ipv4 = [["fd00::/8"]]': "fd00::/8",
            'size = "big"': "big",
            'serial = "a,ro=1"': "comma",
            'macaddr = "zz"': "zz",
            "skip_ipv6 = true": "define_connection_info",
            'ssh_forward_ip = "10.0.0.1"': "ssh_forward_ip",
            f'resource "{TELMATE}" "pci" {{': "does not implement pci",
        },
    )


def test_each_refusal_of_the_server_is_shown_at_its_attribute(tofu, pve):
    tofu.write(
        telmate("machine", 'machine = "abacus"')
        + telmate("vlan", nic="queues = 99", source=None)
        + telmate("storage", drives=telmate_disk() + telmate_disk("scsi1", storage="nowhere"))
        + telmate("moved", drives=telmate_disk(storage="elsewhere"))
        + telmate("root", 'args = "-S"')
        + telmate("address", 'ipconfig0 = "ip=10.0.0.999/8"')
        + telmate("pool", 'pool = "puddle"')
        + telmate("node", source=None, node="pve9")
        + telmate("source", "clone_id = 4242", source=None)
        + telmate("bad_name")
        + telmate("keys", 'sshkeys = "not a key"')
        + telmate("nameless", source="missing")
    )

    assert_faults(
        tofu,
        apply_diagnostics(tofu),
        {
            'machine = "abacus"': "machine",
            "queues = 99": "maximum",
            'storage = "nowhere"': "nowhere",
            'storage = "elsewhere"': "elsewhere",
            'args = "-S"': "only root",
            'ipconfig0 = "ip=10.0.0.999/8"': "ipconfig0",
            'pool = "puddle"': "puddle",
            'target_node = "pve9"': "pve9",
            "clone_id = 4242": "There is no VM 4242",
            'name = "bad_name"': "DNS name",
            'sshkeys = "not a key"': "SSH public key",
            'clone = "missing"': "no VM or template named",
        },
    )


def test_a_missing_privilege_is_shown_at_the_attribute_that_needs_it(tofu, pve):
    privileges = set(pve.access.all_privileges) - {"VM.Config.Memory"}
    token = pve.access.add_token("modest@pve!t", privileges)
    tofu.write(telmate("a", "memory = 4096\nballoon = 4096"))

    diagnostics = apply_diagnostics(tofu, env={"PROXMOX_VE_API_TOKEN": token})

    assert_faults(tofu, diagnostics, {"balloon = 4096": "VM.Config.Memory"})


def test_a_drive_setting_that_can_have_no_effect_is_warned_of(tofu):
    tofu.write(
        telmate("a", drives=telmate_disk("virtio0", emulatessd=True, iothread=True))
        + telmate("b", drives=telmate_disk("sata0", iothread=True, iso="local:iso/a.iso"))
    )

    assert {(found["severity"], found["detail"]) for found in tofu.diagnostics()} == {
        ("warning", "Proxmox has no emulatessd for a disk in virtio0."),
        ("warning", "Proxmox has no iothread for a disk in sata0."),
        ("warning", "Only a cdrom drive takes iso."),
    }


def test_a_demand_for_tls_1_3_is_refused_before_any_request(tofu, pve):
    tofu.write(telmate("a"))
    by_variable = tofu.run("plan", status=1, env={"PROXMOX_VE_MIN_TLS": "1.3"})
    by_argument = tofu.write('provider "proxmox" { min_tls = "1.3" }' + telmate("a")).run(
        "plan", status=1
    )

    assert "TLS 1.3 cannot be demanded" in flowed(by_variable)
    assert "TLS 1.3 cannot be demanded" in flowed(by_argument)
    assert not pve.requests
