# Each kind of clone, in old and new spellings. Step 1 changes them in place.
terraform {
  required_providers {
    proxmox = { source = "terraform.local/guestip/proxmox" }
  }
}

variable "public_key" {}
variable "step" { type = number }

resource "proxmox_vm_qemu" "old" {
  vmid            = 101
  name            = "old"
  target_node     = "pve1"
  clone           = "base"
  desc            = "step ${var.step}"
  onboot          = true
  startup         = "order=4"
  vm_state        = "running"
  cores           = 2 + var.step
  sockets         = 1
  os_type         = "cloud-init"
  boot            = "order=scsi0"
  bootdisk        = "scsi0"
  ipconfig0       = "gw=10.0.0.1,ip=10.0.0.${5 + var.step}/24"
  ipconfig1       = "ip=dhcp"
  ciuser          = "me"
  cipassword      = "a,b=c"
  ciupgrade       = true
  cicustom        = "vendor=local:snippets/site.yaml"
  nameserver      = "10.0.0.1 10.0.0.2"
  searchdomain    = "example.org"
  sshkeys         = "${var.public_key}\n"
  ssh_user        = "me"
  clone_wait      = 0
  additional_wait = 1
  ci_wait         = 20
  network {
    id     = 0
    model  = "virtio"
    bridge = "vmbr0"
  }
  disk {
    slot    = "scsi0"
    size    = 10 + var.step
    storage = "local-lvm"
  }
  disk {
    slot    = "ide1"
    type    = "cloudinit"
    storage = "local-lvm"
  }
}

resource "proxmox_vm_qemu" "linked" {
  vmid            = 102
  name            = "linked"
  target_node     = "pve2"
  clone_id        = 9001
  full_clone      = false
  agent           = 1
  agent_timeout   = 60
  skip_ipv6       = true
  hastate         = "started"
  tags            = "step${var.step}"
  clone_wait      = 0
  additional_wait = 1
  network {
    id     = 0
    model  = "virtio"
    bridge = "vmbr0"
  }
  disks {
    scsi {
      scsi0 { ignore = true }
    }
  }
}
