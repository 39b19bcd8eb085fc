# Every attribute that a VM made from nothing can have. Step 1 changes most of them.
terraform {
  required_providers {
    proxmox = { source = "terraform.local/guestip/proxmox" }
    bpg     = { source = "bpg/proxmox" }
  }
}

variable "public_key" {}
variable "step" { type = number }

resource "proxmox_download_file" "image" {
  content_type = "import"
  datastore_id = "local"
  node_name    = "pve1"
  file_name    = "cloud.qcow2"
  url          = "https://images.example/cloud.img"
}

resource "proxmox_virtual_environment_file" "iso" {
  datastore_id = "local"
  node_name    = "pve1"
  source_raw {
    file_name = "tools.iso"
    data      = "not much of an ISO"
  }
}

resource "proxmox_virtual_environment_file" "vendor" {
  datastore_id = "local"
  node_name    = "pve1"
  source_raw {
    file_name = "vendor.yaml"
    data      = "#cloud-config\n"
  }
}

resource "proxmox_virtual_environment_vm" "full" {
  vm_id           = 101
  name            = "full-${var.step}"
  node_name       = "pve1"
  description     = "a, b=c\né ${var.step}\n"
  tags            = ["b", "a", "step${var.step}"]
  pool_id         = "prod"
  bios            = "ovmf"
  machine         = "q35"
  scsi_hardware   = "virtio-scsi-single"
  boot_order      = var.step == 0 ? ["scsi0", "net0"] : ["scsi0"]
  keyboard_layout = "de"
  tablet_device   = false
  acpi            = true
  on_boot         = var.step == 1
  hotplug         = "network,disk"
  kvm_arguments   = "-cpu host,kvm=off"
  stop_on_destroy = true

  agent {
    enabled = true
    trim    = true
    timeout = "2m"
  }
  cpu {
    cores        = 2 + var.step
    sockets      = 2
    type         = "x86-64-v2-AES"
    flags        = ["+aes", "-pcid"]
    hotplugged   = 2
    limit        = 1.5
    units        = 200
    numa         = true
    architecture = "x86_64"
    affinity     = "0-1,3"
  }
  memory {
    dedicated      = 4096 + var.step * 1024
    floating       = 1024
    shared         = 16
    hugepages      = "2"
    keep_hugepages = true
  }
  operating_system { type = "l26" }
  efi_disk {
    type              = "4m"
    pre_enrolled_keys = true
  }
  tpm_state {}
  vga {
    type   = "qxl"
    memory = 32
  }
  startup {
    order    = 3
    up_delay = 10 + var.step
  }
  rng { source = "/dev/urandom" }
  serial_device {}
  usb {
    host = "1234:abcd"
    usb3 = true
  }
  hostpci {
    device = "hostpci1"
    id     = "0000:01:00.0"
    pcie   = true
    rombar = true
  }
  cdrom { file_id = var.step == 0 ? proxmox_virtual_environment_file.iso.id : "none" }

  disk {
    interface   = "scsi0"
    import_from = proxmox_download_file.image.id
    size        = 8 + var.step * 2
    ssd         = true
    iothread    = true
    discard     = "on"
    serial      = "boot"
  }
  disk {
    interface    = "virtio1"
    datastore_id = var.step == 0 ? "local-lvm" : "shared"
    file_format  = "raw"
    size         = 2
    aio          = "threads"
    cache        = "writeback"
    backup       = false
    replicate    = false
    speed {
      read       = 100
      iops_write = 500
    }
  }

  network_device {
    mac_address = "BC:24:11:AA:BB:CC"
    vlan_id     = 10 + var.step
    firewall    = true
    mtu         = 1400
    queues      = 2
    rate_limit  = 12.5
  }
  dynamic "network_device" {
    for_each = range(1 + var.step)
    content {
      model        = "e1000"
      trunks       = "20;30"
      disconnected = true
    }
  }

  initialization {
    interface           = "ide0"
    type                = "nocloud"
    upgrade             = false
    vendor_data_file_id = proxmox_virtual_environment_file.vendor.id
    dns {
      domain  = "example.org"
      servers = ["10.0.0.1", "10.0.0.2"]
    }
    ip_config {
      ipv4 {
        address = "10.0.0.${5 + var.step}/24"
        gateway = "10.0.0.1"
      }
      ipv6 { address = "auto" }
    }
    user_account {
      username = "me"
      password = "a,b=c"
      keys     = [var.public_key]
    }
  }
}

resource "proxmox_virtual_environment_vm" "bare" {
  vm_id      = 102
  node_name  = "pve2"
  started    = var.step == 1
  protection = false
  network_device {}
}

resource "proxmox_virtual_environment_vm" "template" {
  vm_id     = 103
  name      = "made"
  node_name = "pve1"
  template  = true
  disk { interface = "scsi0" }
  network_device {}
}
