# qemu_agent is set, and the agent is not connected for the first part of the wait.

variable "image" {}

resource "libvirt_volume" "example" {
  name   = "example"
  source = var.image
}

resource "libvirt_domain" "example" {
  name       = "example"
  memory     = 256
  qemu_agent = true

  disk {
    volume_id = libvirt_volume.example.id
  }
  network_interface {
    network_name   = "default"
    wait_for_lease = true
  }
}

output "ip" {
  value = libvirt_domain.example.network_interface[0].addresses[0]
}
