# As many attributes as one configuration can hold, of those that work in the peer too.
# Nothing in it can boot, and nothing waits.

resource "libvirt_pool" "old_style" {
  name = "old-style"
  type = "dir"
  path = "/var/lib/libvirt/old-style"
}

resource "libvirt_volume" "base" {
  name   = "base.raw"
  pool   = libvirt_pool.old_style.name
  format = "raw"
  size   = 1048576
}

resource "libvirt_volume" "overlay" {
  name             = "overlay.qcow2"
  base_volume_name = libvirt_volume.base.name
  base_volume_pool = libvirt_pool.old_style.name
}

resource "libvirt_volume" "data" {
  name = "data.qcow2"
  size = "2097152"
}

resource "libvirt_cloudinit_disk" "seed" {
  name           = "seed.iso"
  user_data      = "#cloud-config\nhostname: all\n"
  network_config = "version: 2\n"
}

resource "libvirt_ignition" "ignition" {
  name    = "all.ign"
  content = jsonencode({ ignition = { version = "3.4.0" } })
}

resource "libvirt_combustion" "combustion" {
  name    = "all.sh"
  content = "#!/bin/sh\n"
}

resource "libvirt_network" "routed" {
  name      = "routed"
  mode      = "route"
  bridge    = "routed0"
  mtu       = 1400
  autostart = true
  addresses = ["10.17.4.0/24", "fd17:4::/64"]

  dns {
    enabled = true
    forwarders {
      domain  = "corp.test"
      address = "10.17.4.53"
    }
    srvs {
      service  = "ldap"
      protocol = "tcp"
      domain   = "corp.test"
      target   = "dc.corp.test"
      port     = 389
      priority = 10
      weight   = 5
    }
    hosts {
      hostname = "dc.corp.test"
      ip       = "10.17.4.10"
    }
  }
  routes {
    cidr    = "10.18.0.0/16"
    gateway = "10.17.4.2"
  }
  dnsmasq_options {
    options {
      option_name = "no-ping"
    }
    options {
      option_name  = "cname"
      option_value = "ldap.corp.test,dc.corp.test"
    }
  }
}

resource "libvirt_network" "isolated" {
  name      = "isolated"
  mode      = "none"
  bridge    = "isolated0"
  domain    = "isolated.test"
  addresses = ["10.17.5.0/29"]
  dhcp {
    enabled = false
  }
}

resource "libvirt_network" "bridged" {
  name   = "bridged"
  mode   = "bridge"
  bridge = "br0"
}

resource "libvirt_domain" "all" {
  name            = "all"
  description     = "One of everything"
  type            = "qemu"
  memory          = "64"
  vcpu            = 2
  autostart       = true
  qemu_agent      = true
  cloudinit       = libvirt_cloudinit_disk.seed.id
  coreos_ignition = libvirt_ignition.ignition.id

  boot_device {
    dev = ["cdrom", "hd"]
  }

  disk {
    volume_id = libvirt_volume.overlay.id
  }
  disk {
    volume_id = libvirt_volume.data.id
    scsi      = true
    wwn       = "05abcd0123456789"
  }

  network_interface {
    network_id = libvirt_network.routed.id
    mac        = "52:54:00:ab:cd:01"
    hostname   = "everything"
    addresses  = ["10.17.4.20"]
  }
  network_interface {
    network_name = libvirt_network.bridged.name
    mac          = "52:54:00:ab:cd:02"
  }
  network_interface {
    bridge = "br0"
    mac    = "52:54:00:AB:CD:03"
  }

  filesystem {
    source = "/var/lib/libvirt/images"
    target = "images"
  }

  console {
    type        = "pty"
    target_type = "serial"
    target_port = "0"
  }
  console {
    type           = "tcp"
    target_type    = "virtio"
    target_port    = "1"
    source_service = "2445"
  }

  graphics {
    type        = "vnc"
    listen_type = "address"
  }
  video {
    type = "vga"
  }
}

resource "libvirt_domain" "styled" {
  name    = "styled"
  type    = "qemu"
  memory  = 64
  machine = "q35"
  running = false

  cloudinit       = libvirt_cloudinit_disk.seed.id
  coreos_ignition = libvirt_combustion.combustion.id
  fw_cfg_name     = "opt/org.opensuse.combustion/script"

  network_interface {
    network_name = "default"
    mac          = "52:54:00:ab:cd:04"
  }

  graphics {}

  xml {
    xslt = <<-EOT
      <xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
        <xsl:output omit-xml-declaration="yes" indent="yes"/>
        <xsl:template match="node()|@*">
          <xsl:copy><xsl:apply-templates select="node()|@*"/></xsl:copy>
        </xsl:template>
        <xsl:template match="/domain/devices/disk[@device='cdrom']/target">
          <target dev="sdd" bus="sata"/>
        </xsl:template>
        <xsl:template match="/domain/devices/interface[@type='network']/model/@type">
          <xsl:attribute name="type">e1000</xsl:attribute>
        </xsl:template>
        <xsl:template match="/domain/features">
          <xsl:copy><xsl:apply-templates/><vmport state="off"/></xsl:copy>
        </xsl:template>
      </xsl:stylesheet>
    EOT
  }
}
