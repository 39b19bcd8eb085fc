# A router with two NICs, and a rule for each address that the rest of a configuration needs.
# The server and the credentials come from PROXMOX_VE_ENDPOINT and PROXMOX_VE_API_TOKEN.
terraform {
  required_providers {
    proxmox = { source = "terraform.local/guestip/proxmox" }
    bpg     = { source = "bpg/proxmox" }
  }
}

variable "node" { default = "pve1" }
variable "template_id" { default = 9000 }

resource "proxmox_virtual_environment_vm" "router" {
  name      = "router"
  node_name = var.node

  clone { vm_id = var.template_id }
  agent { enabled = true }

  network_device {
    wait_for_ipv4 = [["!link"]]
    wait_for_ipv6 = [["link"], ["!private", "!*"]]
  }
  network_device {
    vlan_id       = 20
    wait_for_ipv4 = [["192.168.20.1"]]
  }

  initialization {
    ip_config {
      ipv4 { address = "dhcp" }
      ipv6 { address = "auto" }
    }
    ip_config {
      ipv4 { address = "192.168.20.1/24" }
    }
  }
}

output "address" { value = proxmox_virtual_environment_vm.router.address }
output "global_ipv6" { value = proxmox_virtual_environment_vm.router.waited_for_ipv6[0][1] }
output "inside" { value = proxmox_virtual_environment_vm.router.waited_for_ipv4[1][0] }
