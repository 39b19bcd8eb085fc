# dmacvicar/libvirt 0.8 makes the VM, and guestip finds its address.

terraform {
  required_providers {
    guestip = { source = "terraform.local/guestip/guestip" }
    libvirt = { source = "dmacvicar/libvirt", version = "~> 0.8.0" }
  }
}

variable "uri" {
  default = "qemu:///system"
}

variable "image" {
  description = "The path or URL of a qcow2 image that asks for an address by DHCP."
  type        = string
}

provider "libvirt" {
  uri = var.uri
}

provider "guestip" {
  uri = var.uri
}

resource "libvirt_volume" "web" {
  name   = "web.qcow2"
  source = var.image
}

resource "libvirt_domain" "web" {
  name = "web"

  disk {
    volume_id = libvirt_volume.web.id
  }

  network_interface {
    network_name   = "default"
    wait_for_lease = false # the provider's own wait
  }

  console {
    type        = "pty"
    target_port = "0"
  }

  graphics {
    type = "vnc"
  }
}

resource "guestip_wait" "web" {
  vm = libvirt_domain.web.id

  lifecycle {
    replace_triggered_by = [libvirt_domain.web]
  }
}

output "address" {
  value = guestip_wait.web.address
}
