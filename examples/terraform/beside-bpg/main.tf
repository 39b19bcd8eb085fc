# bpg/proxmox clones the VM, and guestip finds its address. Both read PROXMOX_VE_ENDPOINT and
# PROXMOX_VE_API_TOKEN.

terraform {
  required_providers {
    guestip = { source = "terraform.local/guestip/guestip" }
    proxmox = { source = "bpg/proxmox" }
  }
}

variable "node" {
  default = "pve1"
}

variable "template_id" {
  default = 9000
}

provider "guestip" {
  uri = "proxmox://"
}

resource "proxmox_virtual_environment_vm" "web" {
  name      = "web"
  node_name = var.node

  clone {
    vm_id = var.template_id
  }

  agent {
    enabled = true
    wait_for_ip {
      disabled = true # the provider's own wait
    }
  }

  network_device {
    bridge = "vmbr0"
  }
}

resource "guestip_wait" "web" {
  vm = proxmox_virtual_environment_vm.web.vm_id

  lifecycle {
    replace_triggered_by = [proxmox_virtual_environment_vm.web]
  }
}

output "address" {
  value = guestip_wait.web.address
}
