"""Runs examples/terraform.

bpg/proxmox is the real one. Our own providers stand in for the other two, except in the long tests,
which run the programs that GUESTIP_PEER_LIBVIRT and GUESTIP_PEER_TELMATE name.
"""

import re

import pytest

from sim.network import interface, linux
from sim.proxmox import Boot, Proxmox
from support.paths import ROOT
from support.upstream import upstream_provider

EXAMPLES = ROOT / "examples/terraform"
WITH_AND_WITHOUT_PEER = pytest.mark.parametrize(
    "real", [False, pytest.param(True, marks=pytest.mark.long)], ids=["ours", "peer"]
)


def load_beside(project, peer, real):
    """Loads the example in which guestip_wait stands beside the provider `peer`.

    That provider comes from the project's mirror: the real one if `real` is true, or else ours.
    """
    text = (EXAMPLES / f"beside-{peer}/main.tf").read_text()
    source = re.search(r'source = "\w+/(\w+)".*}', text)
    name = source[1]
    project.write(text.replace(source[0], f'source = "terraform.local/guestip/{name}" }}'))
    if real:
        program = upstream_provider(peer)
        for launcher in list(project.mirror.glob(f"**/terraform-provider-{name}")):
            launcher.unlink()
            launcher.symlink_to(program)


def test_socket(project, listen):
    addresses = ["10.0.0.5/24", "fe80::5/64", "fd00::5/64", "2001:db8::5/64"]
    agent = listen(interfaces=linux(interface("eth0", "52:54:00:2e:06:6f", *addresses)))
    project.write((EXAMPLES / "socket/main.tf").read_text()).apply(f"-var=socket={agent.path}")
    assert project.outputs() == {
        "address": "10.0.0.5",
        "global_ipv6": "2001:db8::5",
        "private_addresses": ["10.0.0.5", "fd00::5"],
    }


@WITH_AND_WITHOUT_PEER
def test_beside_libvirt(lab, tofu, real):
    load_beside(tofu, "libvirt", real)
    tofu.environment |= {
        "TF_VAR_uri": lab.uri,
        "TF_VAR_image": str(lab.disk_image()),
        "TERRAFORM_LIBVIRT_TEST_DOMAIN_TYPE": "qemu",
    }
    tofu.apply()
    assert f" {tofu.outputs()['address']}/" in lab.virsh("domifaddr", "web")
    tofu.assert_no_changes()

    if not real:
        tofu.write('resource "libvirt_domain" "web" { running = false }', "off_override.tf").apply()
        assert lab.virsh("domstate", "web") == "shut off"
        assert tofu.outputs().get("address") is None
        tofu.assert_no_changes()
    tofu.destroy()


@pytest.mark.parametrize(
    ("peer", "real"),
    [("bpg", True), ("telmate", False), pytest.param("telmate", True, marks=pytest.mark.long)],
)
def test_beside_proxmox(tofu, peer, real):
    load_beside(tofu, peer, real)
    with Proxmox(time_scale=0.01) as pve:
        pve.add_template(9000, "debian", guest=Boot(ipv4_after=0.3))
        origin = f"https://127.0.0.1:{pve.port}"
        token_id, _, secret = pve.token.partition("=")
        tofu.environment |= {
            "bpg": {"PROXMOX_VE_ENDPOINT": origin, "PROXMOX_VE_API_TOKEN": pve.token},
            "telmate": {
                "PM_API_URL": f"{origin}/api2/json",
                "PM_API_TOKEN_ID": token_id,
                "PM_API_TOKEN_SECRET": secret,
            },
        }[peer] | {"SSL_CERT_FILE": pve.ca_file}
        if not real:
            tofu.write(f'provider "proxmox" {{ ca_file = "{pve.ca_file}" }}', "trust.tf")

        tofu.apply()
        first = pve.vm("web")
        assert tofu.outputs() == {"address": first.dhcp_address()}

        # The new VM takes the same id, so only replace_triggered_by makes the wait run again.
        (vm,) = set(tofu.instances()) - {"guestip_wait.web"}
        tofu.apply(f"-replace={vm}")
        seen = tofu.attributes("guestip_wait.web")["interfaces"][1]["mac"]
        assert seen == pve.vm("web").mac().lower() != first.mac().lower()
        tofu.destroy()
