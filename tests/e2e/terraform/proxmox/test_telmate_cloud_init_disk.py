"""The resource proxmox_cloud_init_disk of our provider for Telmate's schema."""

import hashlib

from support.proxmox_site import block
from support.terraform import flowed


def test_a_cloud_init_disk_is_a_cidata_image(tofu, pve):
    contents = {"user_data": "#cloud-config\nhostname: é\n", "network_config": "version: 2\n"}
    disk = 'resource "proxmox_cloud_init_disk" "a"'
    tofu.write(block(disk, name="a", pve_node="pve1", storage="local", **contents)).apply()

    image = pve.file("local:iso/tf-ci-a.iso").read_bytes()
    assert image[0x8028:0x802E].lower() == b"cidata"
    assert all(text.encode() in image for text in contents.values())
    assert b"meta-data" in image
    sha256 = tofu.attributes("proxmox_cloud_init_disk.a")["sha256"]
    assert sha256 == hashlib.sha256(image).hexdigest()


def test_a_name_that_proxmox_would_change_is_refused(tofu, pve):
    disk = 'resource "proxmox_cloud_init_disk" "a"'
    tofu.write(block(disk, name="a b", pve_node="pve1", storage="local"))

    assert "Proxmox would rename" in flowed(tofu.apply(status=1))
    assert not pve.requests_for("^POST .*/upload")
