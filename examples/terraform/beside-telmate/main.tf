# Telmate/proxmox 3 clones the VM, and guestip finds its address. Both read PM_API_URL,
# PM_API_TOKEN_ID and PM_API_TOKEN_SECRET.

terraform {
  required_providers {
    guestip = { source = "terraform.local/guestip/guestip" }
    proxmox = { source = "Telmate/proxmox", version = "3.0.2-rc09" }
  }
}

variable "node" {
  default = "pve1"
}

variable "template" {
  default = "debian"
}

provider "guestip" {
  uri = "proxmox://"
}

resource "proxmox_vm_qemu" "web" {
  name        = "web"
  target_node = var.node
  clone       = var.template
  scsihw      = "virtio-scsi-pci"
  agent       = 1

  define_connection_info = false # the provider's own wait

  disk {
    slot    = "scsi0"
    size    = "16G"
    storage = "local-lvm"
  }

  network {
    id     = 0
    model  = "virtio"
    bridge = "vmbr0"
  }
}

resource "guestip_wait" "web" {
  vm = proxmox_vm_qemu.web.vmid

  lifecycle {
    replace_triggered_by = [proxmox_vm_qemu.web]
  }
}

output "address" {
  value = guestip_wait.web.address
}
