# A bridge that libvirt does not manage, wait_for_lease, and no qemu_agent.

variable "image" {}

provider "libvirt" {
  uri = "qemu:///system"
}

resource "libvirt_volume" "my-vm-disk-os-qcow2" {
  name   = "my-vm-disk-os-qcow2"
  pool   = "vms"
  source = var.image
}

resource "libvirt_volume" "my-vm-disk-data-qcow2" {
  name   = "my-vm-disk-data-qcow2"
  pool   = "vms"
  size   = "20971520"
  format = "qcow2"

  lifecycle {
    prevent_destroy = false
  }
}

resource "libvirt_domain" "my-vm" {
  name   = "my-vm"
  memory = "256"
  vcpu   = 1

  disk { volume_id = libvirt_volume.my-vm-disk-os-qcow2.id }
  disk { volume_id = libvirt_volume.my-vm-disk-data-qcow2.id }

  network_interface {
    bridge         = "br0"
    hostname       = "principal"
    wait_for_lease = true
  }

  console {
    type        = "pty"
    target_port = "0"
    target_type = "serial"
  }

  graphics {
    type        = "vnc"
    listen_type = "address"
  }
}

output "ip" {
  value = libvirt_domain.my-vm.network_interface[0]
}
