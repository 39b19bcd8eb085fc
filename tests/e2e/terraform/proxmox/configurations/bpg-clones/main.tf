# Each kind of clone. Step 1 changes them in place.
terraform {
  required_providers {
    proxmox = { source = "terraform.local/guestip/proxmox" }
    bpg     = { source = "bpg/proxmox" }
  }
}

variable "public_key" {}
variable "step" { type = number }

resource "proxmox_virtual_environment_vm" "changed" {
  vm_id     = 101
  name      = "changed"
  node_name = "pve1"
  pool_id   = "prod"
  clone {
    vm_id        = 9000
    datastore_id = "shared"
    retries      = 2
  }
  agent { enabled = true }
  cpu { cores = 2 + var.step }
  memory { dedicated = 1024 }
  disk {
    datastore_id = "shared"
    interface    = "scsi0"
    size         = 10 + var.step
  }
  disk {
    interface = "scsi1"
    size      = 1
  }
  network_device { vlan_id = 10 + var.step }
  network_device {}
  initialization {
    ip_config {
      ipv4 { address = "dhcp" }
    }
    user_account { keys = [var.public_key] }
  }
}

resource "proxmox_virtual_environment_vm" "linked" {
  vm_id     = 102
  name      = "linked"
  node_name = "pve2"
  tags      = var.step == 0 ? null : ["late"]
  clone {
    vm_id     = 9001
    node_name = "pve1"
    full      = false
  }
}

resource "proxmox_virtual_environment_vm" "far" {
  vm_id     = 103
  name      = "far"
  node_name = var.step == 0 ? "pve2" : "pve1"
  migrate   = true
  clone {
    vm_id     = 9000
    node_name = "pve1"
  }
}
