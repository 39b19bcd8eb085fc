# What terraform.tfstate was written for, and vms.json shows. None of the three may ever be edited.

provider "proxmox" {}

resource "proxmox_download_file" "image" {
  content_type = "import"
  datastore_id = "local"
  node_name    = "pve1"
  file_name    = "cloud.qcow2"
  url          = "https://images.example/cloud.img"
}

resource "proxmox_virtual_environment_download_file" "image" {
  content_type = "iso"
  datastore_id = "local"
  node_name    = "pve1"
  url          = "https://images.example/cloud.img"
}

resource "proxmox_virtual_environment_file" "tools" {
  datastore_id = "local"
  node_name    = "pve1"
  source_raw {
    file_name = "tools.iso"
    data      = "not much of an ISO"
  }
}

resource "proxmox_virtual_environment_vm" "web" {
  vm_id     = 101
  name      = "web"
  node_name = "pve1"
  tags      = ["b", "a"]

  agent { enabled = true }
  cpu { cores = 2 }
  cdrom { file_id = proxmox_virtual_environment_file.tools.id }
  disk {
    interface   = "scsi0"
    size        = 4
    import_from = proxmox_download_file.image.id
  }
  network_device {
    wait_for_ipv4 = [["private"]]
    wait_for_ipv6 = [["link"]]
  }
  network_device {
    vlan_id     = 7
    wait_for_ip = [["!link"]]
  }
  initialization {
    ip_config {
      ipv4 { address = "dhcp" }
    }
    user_account {
      username = "web"
      password = "not a secret"
    }
  }
}

resource "proxmox_cloud_init_disk" "db" {
  name      = "db"
  pve_node  = "pve1"
  storage   = "local"
  user_data = "#cloud-config\n"
}

resource "proxmox_vm_qemu" "db" {
  vmid        = 102
  name        = "db"
  target_node = "pve1"
  clone       = "base"
  agent       = 1

  cpu { cores = 2 }
  disk {
    slot    = "scsi0"
    size    = "4G"
    storage = "local-lvm"
  }
  disk {
    slot = "ide2"
    type = "cdrom"
    iso  = proxmox_cloud_init_disk.db.id
  }
  network {
    id            = 0
    model         = "virtio"
    bridge        = "vmbr0"
    wait_for_ipv4 = [["private"]]
    wait_for_ipv6 = [["link"]]
  }
}
