# Makes a VM from a cloud image, with a snippet that installs the guest agent. The snippet and the
# image's import go by SSH; the rest comes from PROXMOX_VE_ENDPOINT and PROXMOX_VE_API_TOKEN.
terraform {
  required_providers {
    proxmox = { source = "terraform.local/guestip/proxmox" }
    bpg     = { source = "bpg/proxmox" }
  }
}

provider "proxmox" {
  ssh {
    username = "root"
    agent    = true
  }
}

variable "node" { default = "pve1" }
variable "public_key" { type = string }
variable "image_url" {
  default = "https://cloud-images.ubuntu.com/noble/current/noble-server-cloudimg-amd64.img"
}

resource "proxmox_virtual_environment_download_file" "image" {
  node_name    = var.node
  datastore_id = "local"
  content_type = "iso"
  url          = var.image_url
}

resource "proxmox_virtual_environment_file" "user_data" {
  node_name    = var.node
  datastore_id = "local"
  content_type = "snippets"

  source_raw {
    file_name = "agent.yaml"
    data      = <<-END
      #cloud-config
      ssh_authorized_keys: [${jsonencode(var.public_key)}]
      packages: [qemu-guest-agent]
      runcmd: [systemctl start qemu-guest-agent]
    END
  }
}

resource "proxmox_virtual_environment_vm" "web" {
  name      = "web"
  node_name = var.node

  agent { enabled = true }
  memory { dedicated = 2048 }
  operating_system { type = "l26" }
  serial_device {}
  network_device {}

  disk {
    interface = "virtio0"
    file_id   = proxmox_virtual_environment_download_file.image.id
    size      = 20
  }

  initialization {
    user_data_file_id = proxmox_virtual_environment_file.user_data.id
    ip_config {
      ipv4 { address = "dhcp" }
    }
  }
}

output "address" { value = proxmox_virtual_environment_vm.web.ipv4_addresses[1][0] }
