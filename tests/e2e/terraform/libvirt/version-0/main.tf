# What terraform.tfstate was written for. Neither file may ever be edited.

variable "waits" { default = true }

resource "libvirt_pool" "kept" {
  name = "kept"
  type = "dir"
  target { path = "/var/lib/libvirt/kept" }
}

resource "libvirt_volume" "base" {
  name   = "base.raw"
  pool   = libvirt_pool.kept.name
  source = "base.raw"
}

resource "libvirt_volume" "overlay" {
  name           = "overlay.qcow2"
  pool           = libvirt_pool.kept.name
  base_volume_id = libvirt_volume.base.id
}

resource "libvirt_cloudinit_disk" "seed" {
  name      = "seed.iso"
  user_data = "#cloud-config\nhostname: web\n"
}

resource "libvirt_ignition" "ignition" {
  name    = "web.ign"
  content = jsonencode({ ignition = { version = "3.4.0" } })
}

resource "libvirt_combustion" "combustion" {
  name    = "web.sh"
  content = "#!/bin/sh\n"
}

resource "libvirt_network" "kept" {
  name      = "kept"
  bridge    = "kept0"
  domain    = "kept.test"
  addresses = ["10.17.6.0/24"]
  dns {
    hosts {
      hostname = "db.kept.test"
      ip       = "10.17.6.10"
    }
  }
}

resource "libvirt_domain" "web" {
  name            = "web"
  type            = "qemu"
  memory          = 256
  running         = false
  metadata        = "kept"
  cloudinit       = libvirt_cloudinit_disk.seed.id
  coreos_ignition = libvirt_ignition.ignition.id

  disk { file = "/var/lib/libvirt/images/boot.qcow2" }
  disk { volume_id = libvirt_volume.overlay.id }

  network_interface {
    network_id    = libvirt_network.kept.id
    mac           = "52:54:00:AB:CD:11"
    addresses     = ["10.17.6.20"]
    wait_for_ipv4 = var.waits ? [["10.17.6.0/24"]] : null
    wait_for_ipv6 = var.waits ? [["link"]] : null
    wait_for_ip   = var.waits ? [] : null
  }
  network_interface {
    bridge         = "br0"
    mac            = "52:54:00:AB:CD:12"
    wait_for_lease = var.waits
  }
}
