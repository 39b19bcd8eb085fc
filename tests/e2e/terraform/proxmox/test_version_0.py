"""States that guestip 0.1.0 wrote. Every later release has to read version-0/ as it is.

Each NAME.json there has the state and the VMs that 0.1.0 made of the configuration of that name.
"""

import json
import re
from pathlib import Path

import pytest

from support.proxmox_site import EXAMPLES

HERE = Path(__file__).parent
KEPT = HERE / "version-0"
NAMES = sorted(path.stem for path in KEPT.glob("*-*.json"))
WRITES = r"^(PUT|DELETE) |^POST .*/(config|status|clone|upload|download-url)"

# bpg sorts tags, trims a description, masks a password, and gives this data source a random id.
RESPELT_BY_BPG = {
    "tags",
    "description",
    "password",
    "data.proxmox_virtual_environment_vms.template",
}


def configuration(name):
    folder = EXAMPLES / name if (EXAMPLES / name).exists() else HERE / "configurations" / name
    return (folder / "main.tf").read_text()


@pytest.mark.parametrize("name", NAMES)
def test_a_state_loses_no_value_and_gives_an_empty_plan(site, name):
    kept = json.loads((KEPT / f"{name}.json").read_text())
    family = "telmate" if name.startswith("telmate") else "bpg"
    site.restore(kept["vms"][0], kept["state"])
    site.pve.file("local:snippets/site.yaml").write_text("#cloud-config\n")
    site.log_in_as_root(family)
    site.project.environment["TF_VAR_step"] = "0"
    if family == "bpg":
        site.offer_bpg()

    site.project.write(configuration(name)).write(json.dumps(kept["state"]), "terraform.tfstate")
    site.project.run("show", "-json")
    may_change = RESPELT_BY_BPG if family == "bpg" else ()
    site.project.assert_reads(json.dumps(kept["state"]), may_change)
    assert not site.pve.requests_for(WRITES)


def test_a_state_with_both_schemas_opens_once_telmates_resources_name_their_provider(site):
    state = (KEPT / "terraform.tfstate").read_text()
    site.restore(json.loads((KEPT / "vms.json").read_text()), json.loads(state))
    site.offer_bpg()
    providers = """
        terraform {
          required_providers {
            proxmox = { source = "terraform.local/guestip/proxmox" }
            bpg     = { source = "bpg/proxmox" }
            telmate = { source = "terraform.local/guestip/telmate" }
          }
        }"""
    telmates = r'resource "proxmox_(vm_qemu|cloud_init_disk)".*\n'
    text = re.sub(telmates, r"\g<0>provider = telmate\n", (KEPT / "main.tf").read_text())

    site.project.write(text + providers).assert_reads(state, RESPELT_BY_BPG)

    assert not site.pve.requests_for(WRITES)
    site.project.destroy()
    assert site.vms() == []
