"""Whole projects for the real bpg/proxmox, with guestip in front of it.

A project gets there either by naming guestip's provider in required_providers, or through
`guestip terraform use`.
"""

import ipaddress
import shutil

import pytest

from support.proxmox_site import BPG, EXAMPLES, Site, block, bpg
from support.terraform import flowed
from support.upstream import PLATFORM, add_to_mirror, upstream_provider

REAL_SOURCE = 'terraform {\n required_providers {\n proxmox = { source = "bpg/proxmox" }\n }\n}\n'


def apply_example(site, name):
    site.offer_bpg()
    site.project.write((EXAMPLES / name / "main.tf").read_text()).apply()
    site.project.assert_no_changes()
    return site.project.outputs()


def test_the_example_of_a_clone(site):
    assert apply_example(site, "bpg-clone") == {"address": site.pve.vm("web").dhcp_address()}


def test_the_example_of_an_image(site):
    site.log_in_as_root("bpg")
    site.serve_ssh()
    assert apply_example(site, "bpg-image") == {"address": site.pve.vm("web").dhcp_address()}


def test_the_example_of_rules(site):
    outputs = apply_example(site, "address-rules")

    assert outputs["address"] == site.pve.vm("router").dhcp_address()
    assert ipaddress.ip_address(outputs["global_ipv6"]) in ipaddress.ip_network("2001:db8:1::/64")
    assert outputs["inside"] == "192.168.20.1"


@pytest.mark.parametrize("place", ["main.tf", "vm/main.tofu"])
def test_without_the_real_provider_the_error_gives_the_line_to_add(tofu, place):
    requirement = REAL_SOURCE.replace("bpg/", "terraform.local/guestip/")
    tofu.write(requirement + 'module "vm" { source = "./vm" }').write("", "vm/empty.tf")
    tofu.write(requirement + bpg("a"), place)

    assert 'bpg = { source = "bpg/proxmox" }' in flowed(tofu.run("validate", status=1))


def test_two_real_providers_are_refused_with_the_way_forward(tofu):
    entries = 'proxmox = { source = "terraform.local/guestip/proxmox" }\n'
    # Both must be able to start, or Terraform may report that failure in place of ours.
    for name in "bpg", "telmate":
        add_to_mirror(tofu.mirror, f"{name}/proxmox", "1.0.0", upstream_provider("bpg"))
        entries += f'{name} = {{ source = "{name}/proxmox" }}\n'
    tofu.write(f"terraform {{\nrequired_providers {{\n{entries}}}\n}}\n" + bpg("a"))

    assert "cannot stand in front of both" in flowed(tofu.run("validate", status=1))


def test_the_locked_release_runs_and_no_other_that_is_installed(tofu, site):
    site.require_bpg()
    tofu.environment["TF_DATA_DIR"] = "my data"
    tofu.write(bpg("a")).run("init")
    (release,) = tofu.folder.glob("my data/providers/*/bpg/proxmox/*")
    for version in "0.1.0", "9.0.0":
        stale = release.with_name(version) / PLATFORM / f"terraform-provider-proxmox_v{version}"
        stale.parent.mkdir(parents=True)
        shutil.copy("/bin/false", stale)

    tofu.run("validate")


@pytest.mark.parametrize("name", ["fingerprint", "ca_file"])
def test_arguments_that_only_our_old_provider_had_are_refused_with_the_way_forward(
    tofu, site, name
):
    site.require_bpg()
    tofu.write(block('provider "proxmox"', **{name: "x"}) + bpg("a"))

    said = flowed(tofu.run("plan", status=1))

    assert name in said and "SSL_CERT_FILE" in said
    assert not site.pve.requests


def test_use_and_a_teammate_without_guestip(project, guestip):
    def use(*options):
        result = guestip("terraform", "use", *options, cwd=project.folder, env=project.environment)
        assert result.returncode == 0, result

    with Site(project) as site:
        site.offer_bpg()
        pool = block('resource "proxmox_virtual_environment_pool" "a"', pool_id="never-cloned")
        project.write(REAL_SOURCE + pool + bpg("a")).run("init")
        use()
        project.apply()
        assert project.attributes(f"{BPG}.a")["address"] == site.pve.vm("a").dhcp_address()

        shutil.rmtree(project.folder / ".terraform")
        project.run("init", "-lockfile=readonly")
        project.assert_no_changes()
        project.write(REAL_SOURCE + pool + bpg("a", 'description = "by a teammate"')).apply()
        assert "address" not in project.attributes(f"{BPG}.a")

        use()
        project.assert_no_changes()
        use("--undo")
        project.destroy()
        assert site.vms() == []
