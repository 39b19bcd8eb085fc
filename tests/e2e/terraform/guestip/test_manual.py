"""Runs the examples of docs/terraform/. The first one of use.md is in test_front_bpg_life.py."""

from sim.proxmox import Proxmox
from support.manual import blocks
from support.paths import ROOT

FIRST_WAIT, WITH_RULES = blocks(ROOT / "docs/terraform/wait.md", "hcl")


def test_the_first_wait_gives_the_address(tofu):
    with Proxmox(time_scale=0.01) as pve:
        pve.add_vm(100, "web")
        tofu.environment |= {"PROXMOX_VE_API_TOKEN": pve.token, "SSL_CERT_FILE": pve.ca_file}
        tofu.write(FIRST_WAIT.text.replace("pve.lan", f"127.0.0.1:{pve.port}")).apply()
        assert tofu.outputs() == {"address": pve.vm("web").dhcp_address()}


def test_the_wait_with_rules_can_be_planned(tofu):
    assert tofu.write(WITH_RULES.text).plan() == {"guestip_wait.db": ["create"]}


def test_a_new_proxmox_project_starts_as_the_example_does():
    quoted = blocks(ROOT / "docs/terraform/use.md", "hcl")[-1]
    assert quoted.text in (ROOT / "examples/proxmox/bpg-clone/main.tf").read_text()
