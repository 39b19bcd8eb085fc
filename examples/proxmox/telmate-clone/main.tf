# Clones a cloud-init template with Telmate's schema, and gives the clone's address.
# The server and the credentials come from PM_API_URL, PM_API_TOKEN_ID and PM_API_TOKEN_SECRET.
terraform {
  required_providers {
    proxmox = { source = "terraform.local/guestip/proxmox" }
  }
}

variable "node" { default = "pve1" }
variable "template" { default = "base" }
variable "public_key" { type = string }

resource "proxmox_vm_qemu" "web" {
  name        = "web"
  target_node = var.node
  clone       = var.template
  agent       = 1
  memory      = 2048
  scsihw      = "virtio-scsi-pci"
  ipconfig0   = "ip=dhcp"
  ciuser      = "admin"
  sshkeys     = var.public_key
  skip_ipv6   = true

  cpu { cores = 2 }

  network {
    id     = 0
    model  = "virtio"
    bridge = "vmbr0"
  }

  # A clone keeps only the drives that are declared.
  disks {
    ide {
      ide2 {
        cloudinit { storage = "local-lvm" }
      }
    }
    scsi {
      scsi0 {
        disk {
          size    = "20G"
          storage = "local-lvm"
        }
      }
    }
  }
}

output "address" { value = proxmox_vm_qemu.web.default_ipv4_address }
