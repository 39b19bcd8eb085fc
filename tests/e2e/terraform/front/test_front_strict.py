"""The front before small providers that make no VM, and report a real guest of the lab as theirs.

Most tests use the provider "strict", which has a schema like that of dmacvicar/libvirt 0.9.
"""

import pytest

from sim.proxmox import Proxmox
from support.front import configure
from support.proxmox_site import SILENT, TELMATE
from support.terraform import flowed

DOMAIN = "libvirt_domain.web"


@pytest.fixture(scope="module")
def guest(module_lab):
    return module_lab.guest("web", nics=["network", "bridge"])


def domain(uuid, interfaces, more="", kind="libvirt_domain"):
    return f"""
        resource "{kind}" "web" {{
          uuid     = "{uuid}"
          running  = true
          anything = {{ text = "a\\u0000b", numbers = [0.1, 18446744073709551617] }}
          devices  = {{ interfaces = {interfaces} }}
          {more}
        }}
    """


def test_a_domains_life(project, guest, use_small):
    calls = use_small(project, "libvirt", "strict")
    own_wait = '{ wait_for_ip = { source = "agent", timeout = 200 } }'

    def apply(interfaces, more=""):
        configure(project, domain(guest.uuid, interfaces, more)).apply()
        return project.attributes(DOMAIN)

    created = apply(f"[{own_wait}, {{}}]")
    assert created["addresses"] == [guest.ipv4()]
    assert created["devices"]["interfaces"][0]["wait_for_ip"] == {"source": "agent", "timeout": 200}
    assert created["anything"]["value"] == {"text": "a\0b", "numbers": [0.1, 2**64 + 1]}
    assert "agent" not in calls("create")[0]["plan"]

    ruled = f'[{own_wait}, {{ wait_for_ipv6 = [["2001:db8::/32"]] }}]'
    assert apply(ruled, 'ready { settle = "10ms" }')["waited_for_ipv6"] == [
        [],
        [guest.ipv6("eth1")],
    ]
    assert not calls("update")

    updated = apply('[{}, { wait_for_ipv4 = [["!link"]] }]')
    assert (updated["id"], updated["addresses"]) == (2, [guest.ipv4("eth1")])
    project.assert_no_changes()
    assert {call["private"] for call in calls("read")} == {'"by create"'}
    project.destroy()


def test_a_domain_that_moves_in_from_another_type_gets_its_results(tofu, guest, use_small):
    calls = use_small(tofu, "libvirt", "strict")
    interfaces = "[{ wait_for_ip = {} }]"
    configure(tofu, domain(guest.uuid, interfaces, kind="libvirt_twin")).apply()
    assert "address" not in tofu.attributes("libvirt_twin.web")
    guest.ipv4()
    guest.wait_for_agent()

    moved = f"moved {{\nfrom = libvirt_twin.web\nto = {DOMAIN}\n}}"
    configure(tofu, domain(guest.uuid, interfaces) + moved).apply()
    assert tofu.attributes(DOMAIN)["address"] == guest.ipv4()
    assert len(calls("create", "update", "delete")) == 1


def test_rules_that_only_apply_knows_are_checked_and_waited_for(tofu, guest, use_small):
    use_small(tofu, "libvirt", "strict")

    def with_rule(block):
        rule = f'resource "terraform_data" "rule" {{ input = [["{block}"]] }}'
        interfaces = "[{ wait_for_ipv4 = terraform_data.rule.output }]"
        return configure(tofu, rule + domain(guest.uuid, interfaces))

    assert "no-such-block" in flowed(with_rule("no-such-block").apply(status=1))
    assert DOMAIN not in tofu.instances()
    with_rule("private").apply()
    assert tofu.attributes(DOMAIN)["waited_for_ipv4"] == [[guest.ipv4()]]


def test_a_proxmox_vm_that_answers_arp_still_has_to_be_heard_through_its_agent(
    tofu, guest, use_small
):
    use_small(tofu, "telmate", "telmate-3")
    address = guest.ipv4("eth1")
    with Proxmox(time_scale=0.01) as pve:
        nic = f"virtio={guest.macs[1].upper()},bridge=vmbr0"
        drive = "local-lvm:vm-100-cloudinit,media=cdrom"
        pve.add_vm(100, "web", guest=SILENT, net0=nic, ide2=drive, ipconfig0=f"ip={address}/24")
        token_id, _, secret = pve.token.partition("=")
        tofu.environment |= {"PM_API_URL": pve.url, "SSL_CERT_FILE": pve.ca_file}
        tofu.environment |= {"PM_API_TOKEN_ID": token_id, "PM_API_TOKEN_SECRET": secret}
        body = "vmid = 100\nagent = 1\nagent_timeout = 3\nnetwork { id = 0 }"

        said = flowed(configure(tofu, f'resource "{TELMATE}" "web" {{\n{body}\n}}').apply())

    assert "Timed out waiting for an address" in said
    assert tofu.attributes(f"{TELMATE}.web")["address"] is None
