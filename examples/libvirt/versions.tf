terraform {
  required_providers {
    libvirt = {
      source = "terraform.local/guestip/libvirt"
    }
  }
}
