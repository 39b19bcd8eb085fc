# macvtap, where the host sees no lease, and an agent that cloud-init starts late.

variable "image" {}
variable "hostname" { default = "runner" }
variable "memoryMB" { default = 256 }
variable "cpu" { default = 1 }
variable "user_data" { default = "#cloud-config\nhostname: from-the-disk\n# lab_agent=3\n" }

resource "libvirt_volume" "os_image" {
  name   = "os_image"
  source = var.image
}

resource "libvirt_volume" "os_image_resized" {
  name           = "os_image_resized"
  base_volume_id = libvirt_volume.os_image.id
  size           = 128 * 1024 * 1024
}

resource "libvirt_cloudinit_disk" "commoninit" {
  name      = "commoninit.iso"
  user_data = var.user_data
}

resource "libvirt_domain" "domain-ubuntu" {
  name   = var.hostname
  memory = var.memoryMB
  vcpu   = var.cpu

  disk {
    volume_id = libvirt_volume.os_image_resized.id
  }
  network_interface {
    vepa           = "uplink0"
    wait_for_lease = true
  }

  cloudinit = libvirt_cloudinit_disk.commoninit.id

  console {
    type        = "pty"
    target_port = "0"
    target_type = "serial"
  }

  graphics {
    type        = "spice"
    listen_type = "address"
    autoport    = "true"
  }
}

output "ip" {
  value = libvirt_domain.domain-ubuntu.network_interface[0].addresses[0]
}
