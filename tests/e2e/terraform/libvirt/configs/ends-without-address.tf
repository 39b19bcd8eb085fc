# The agent answers while the NIC has no address yet, and an output needs the first one.

variable "image" {}

resource "libvirt_volume" "rocky" {
  name   = "rocky"
  source = var.image
}

resource "libvirt_domain" "rocky-kvm" {
  count      = 1
  name       = "rocky-${count.index}"
  memory     = 256
  qemu_agent = true

  cpu {
    mode = "host-passthrough"
  }
  disk {
    volume_id = libvirt_volume.rocky.id
  }
  network_interface {
    network_name   = "default"
    wait_for_lease = true
  }
}

output "rocky_hosts" {
  value = libvirt_domain.rocky-kvm.*.network_interface.0.addresses.0
}
