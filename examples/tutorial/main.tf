# The second VM of docs/tutorial.md. That page downloads the image, and makes the files `key` and
# `user-data` in this folder.

terraform {
  required_providers {
    libvirt = { source = "terraform.local/guestip/libvirt" }
  }
}

provider "libvirt" {
  uri = "qemu:///system"
}

resource "libvirt_volume" "db" {
  name             = "db.qcow2"
  base_volume_name = "debian.qcow2"
  size             = 10 * 1024 * 1024 * 1024
}

resource "libvirt_cloudinit_disk" "db" {
  name      = "db-init.iso"
  meta_data = "instance-id: db\n"
  user_data = file("user-data")
}

resource "libvirt_domain" "db" {
  name      = "db"
  memory    = 1024
  cloudinit = libvirt_cloudinit_disk.db.id

  disk {
    volume_id = libvirt_volume.db.id
  }
  console {
    type        = "pty"
    target_port = "0"
  }
  timeouts {
    create = "15m"
  }

  network_interface {
    network_name  = "default"
    wait_for_ipv4 = [["192.168.122.0/24"]]
  }
  ready {
    cloud_init     = true
    ssh            = true
    read_host_keys = true
  }

  # Terraform logs in only if the server has the host key that guestip read from the guest.
  connection {
    host        = self.address
    host_key    = self.host_keys[0]
    user        = "debian"
    private_key = file("key")
  }
  provisioner "remote-exec" {
    inline = ["echo Logged in as $(whoami)."]
  }
}

output "address" {
  value = libvirt_domain.db.address
}
