# Clones a cloud-init template, and gives the address that DHCP hands the clone.
# The server and the credentials come from PROXMOX_VE_ENDPOINT and PROXMOX_VE_API_TOKEN.
terraform {
  required_providers {
    proxmox = { source = "terraform.local/guestip/proxmox" }
    bpg     = { source = "bpg/proxmox" }
  }
}

variable "node" { default = "pve1" }
variable "template" { default = "base" }
variable "public_key" { type = string }

data "proxmox_virtual_environment_vms" "template" {
  filter {
    name   = "name"
    values = [var.template]
  }
}

resource "proxmox_virtual_environment_vm" "web" {
  name      = "web"
  node_name = var.node
  tags      = ["web", "example"]

  clone { vm_id = data.proxmox_virtual_environment_vms.template.vms[0].vm_id }
  agent { enabled = true }
  memory { dedicated = 2048 }
  network_device { bridge = "vmbr0" }

  cpu {
    cores = 2
    type  = "host"
  }

  disk {
    interface = "scsi0"
    size      = 20
    discard   = "on"
  }

  initialization {
    ip_config {
      ipv4 { address = "dhcp" }
    }
    user_account {
      username = "admin"
      keys     = [var.public_key]
    }
  }
}

# Entry 0 is the guest's loopback interface. `address` would need no index.
output "address" { value = proxmox_virtual_environment_vm.web.ipv4_addresses[1][0] }
