# Every attribute that a VM made from nothing can have. Step 1 changes most of them.
terraform {
  required_providers {
    proxmox = { source = "terraform.local/guestip/proxmox" }
  }
}

variable "public_key" {}
variable "step" { type = number }

resource "proxmox_cloud_init_disk" "seed" {
  name      = "full"
  pve_node  = "pve1"
  storage   = "local"
  meta_data = "instance-id: a\n"
  user_data = "#cloud-config\n"
}

resource "proxmox_vm_qemu" "full" {
  vmid               = 101
  name               = "full"
  target_node        = "pve1"
  description        = "a, b=c\né ${var.step}"
  tags               = "b,a"
  pool               = "prod"
  agent              = 1
  bios               = "ovmf"
  machine            = "q35"
  qemu_os            = "l26"
  scsihw             = "virtio-scsi-single"
  boot               = "order=scsi0;net1"
  memory             = 2048 + var.step * 1024
  balloon            = 1024
  tablet             = false
  hotplug            = "network,disk"
  start_at_node_boot = true
  skip_ipv6          = true
  additional_wait    = 1
  # Telmate/proxmox 3.0.2-rc09 starts a new VM that is no clone twice, and fails.
  power_state = var.step == 0 ? "stopped" : "running"

  cpu {
    cores   = 2 + var.step
    sockets = 2
    numa    = true
    vcores  = 2
    limit   = 2
    units   = 200
  }
  startup_shutdown {
    order         = 2
    startup_delay = 5
  }
  efidisk { storage = "local-lvm" }
  tpm_state { storage = "local-lvm" }
  vga { type = "serial0" }
  serial { id = 0 }
  usb {
    id        = 1
    device_id = "1234:abcd"
    usb3      = true
  }
  network {
    id       = 1
    model    = "virtio"
    bridge   = "vmbr0"
    macaddr  = "bc:24:11:aa:bb:cc"
    tag      = 10 + var.step
    firewall = true
    mtu      = 1400
    queues   = 2
    rate     = 50
  }
  network {
    id        = 3
    model     = "e1000"
    bridge    = "vmbr0"
    link_down = true
  }
  disks {
    ide {
      ide2 {
        cdrom { iso = proxmox_cloud_init_disk.seed.id }
      }
    }
    scsi {
      scsi0 {
        disk {
          size       = "${8 + var.step}G"
          storage    = "local-lvm"
          cache      = "writeback"
          discard    = true
          iothread   = true
          emulatessd = true
          replicate  = true
          backup     = false
        }
      }
    }
    virtio {
      virtio1 {
        disk {
          size              = "1536M"
          storage           = "shared"
          format            = "qcow2"
          asyncio           = "threads"
          serial            = "data"
          mbps_r_concurrent = 10.5
          iops_wr_burst     = 100
        }
      }
    }
  }
  timeouts { create = "5m" }
}
