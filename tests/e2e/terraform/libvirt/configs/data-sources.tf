# The lab has no udev, so the devices are those of libvirt's test driver.
provider "libvirt" {
  alias = "test"
  uri   = "test+unix:///default"
}

data "libvirt_network_dns_host_template" "t" {
  hostname = "h"
  ip       = "FD00:0::1"
}

data "libvirt_network_dns_srv_template" "t" {
  service  = "ldap"
  protocol = "tcp"
  port     = 389
}

data "libvirt_network_dnsmasq_options_template" "t" {
  option_name = "no-ping"
}

data "libvirt_node_info" "n" {}

data "libvirt_node_devices" "n" {
  provider   = libvirt.test
  capability = "system"
}

data "libvirt_node_device_info" "n" {
  provider = libvirt.test
  name     = one(data.libvirt_node_devices.n.devices)
}
