# A VM on a network of its own, from a cloud image. The apply ends as soon as it has an address:
#
#   tofu init
#   tofu apply -var image=debian-12-genericcloud-amd64.qcow2

variable "image" {
  description = "The path or URL of a qcow2 image with cloud-init."
  type        = string
}

provider "libvirt" {
  uri = "qemu:///system"
}

resource "libvirt_pool" "example" {
  name = "example"
  type = "dir"
  target {
    path = "/var/lib/libvirt/example"
  }
}

resource "libvirt_volume" "image" {
  name   = "image.qcow2"
  pool   = libvirt_pool.example.name
  source = var.image
}

resource "libvirt_volume" "root" {
  name           = "web.qcow2"
  pool           = libvirt_pool.example.name
  base_volume_id = libvirt_volume.image.id
  size           = 10 * 1024 * 1024 * 1024
}

resource "libvirt_cloudinit_disk" "web" {
  name      = "web-init.iso"
  pool      = libvirt_pool.example.name
  meta_data = "instance-id: web\n"
  user_data = <<-EOT
    #cloud-config
    hostname: web
  EOT
}

resource "libvirt_network" "example" {
  name      = "example"
  domain    = "example.test"
  addresses = ["10.17.3.0/24"]
  dns {
    local_only = true
  }
}

resource "libvirt_domain" "web" {
  name      = "web"
  memory    = 512
  cloudinit = libvirt_cloudinit_disk.web.id

  disk {
    volume_id = libvirt_volume.root.id
  }

  network_interface {
    network_id     = libvirt_network.example.id
    wait_for_lease = true
  }

  console {
    type        = "pty"
    target_type = "serial"
    target_port = "0"
  }
}

output "address" {
  value = libvirt_domain.web.network_interface[0].addresses[0]
}
