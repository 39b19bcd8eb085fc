# A guest under plain QEMU, whose agent listens on a unix socket.

terraform {
  required_providers {
    guestip = { source = "terraform.local/guestip/guestip" }
  }
}

variable "socket" {
  type = string
}

resource "guestip_wait" "web" {
  uri = "qga://${var.socket}"

  network_device {
    wait_for_ipv4 = [["!link"]]
    wait_for_ipv6 = [["link"], ["private"], ["!*"]]
  }
}

output "address" {
  value = guestip_wait.web.address
}

output "global_ipv6" {
  value = guestip_wait.web.waited_for_ipv6[0][2]
}

output "private_addresses" {
  value = provider::guestip::filter(guestip_wait.web.interfaces[*].addresses, "private")
}
