"""The front before Telmate/proxmox 2, dmacvicar/libvirt 0.9 and the vSphere provider.

The tests cannot build these providers, so GUESTIP_PEER_TELMATE2, GUESTIP_PEER_LIBVIRT9 and
GUESTIP_PEER_VSPHERE have to name their programs.
"""

import pytest

from sim.certificates import Authority
from sim.proxmox import Boot
from sim.vsphere.vcsim import PASSWORD, USER, Vcsim
from support.front import ALONE, configure, put_front_before, writes
from support.proxmox_site import TELMATE, Site, block
from support.terraform import Project, flowed
from support.upstream import upstream_provider

pytestmark = pytest.mark.long


def telmate_2(description="a", **rules):
    return f"""
        resource "{TELMATE}" "web" {{
          name            = "web"
          desc            = "{description}"
          vmid            = 100
          target_node     = "pve1"
          clone           = "base"
          agent           = 1
          qemu_os         = "l26"
          scsihw          = "virtio-scsi-pci"
          clone_wait      = 0
          additional_wait = 1
          {block("network", model="virtio", bridge="vmbr0", macaddr="BC:24:11:00:10:00", **rules)}
          {block("disk", type="scsi", storage="local-lvm", size="4G")}
        }}
    """


def test_telmate_2(tofu, tmp_path, environment):
    twin = Project(tofu.program, tmp_path / "alone", environment | ALONE)
    for each in (tofu, twin):
        put_front_before(each, "telmate", upstream_provider("telmate2"))

    with Site(tofu, "7.4") as fronted, Site(twin, "7.4") as alone:
        for site in (fronted, alone):
            site.log_in_as_root("telmate")
            del site.project.environment["PM_TLS_INSECURE"]  # This version's default is true.
        pve = fronted.pve
        pve.boots["web"] = Boot(agent_after=None, ipv4_after=None, slaac=True)
        apply = configure(tofu, telmate_2()).start_apply()
        configure(twin, telmate_2()).apply()
        vm = pve.wait_running("web")
        vm.start_agent()
        vm.agent.wait_asked(2)
        vm.bring_up(4)
        pve.boots["web"] = Boot(slaac=True)
        assert apply.finish().returncode == 0
        assert tofu.attributes(f"{TELMATE}.web")["ssh_host"] == vm.dhcp_address()

        configure(tofu, telmate_2(wait_for_ipv6=[["!link"]])).apply()
        assert tofu.attributes(f"{TELMATE}.web")["address"].startswith("2001:db8:1:")
        configure(tofu, telmate_2("b", wait_for_ipv6=[["!link"]])).apply()
        configure(twin, telmate_2("b")).apply()
        tofu.assert_no_changes()
        for each in (tofu, twin):
            each.destroy()
        assert writes(pve) == writes(alone.pve)


def test_libvirt_9(project, lab):
    put_front_before(project, "libvirt", upstream_provider("libvirt9"))
    image = lab.disk_image()

    def apply(nic, memory=256):
        text = f"""
            resource "libvirt_domain" "web" {{
              name        = "web"
              type        = "qemu"
              memory      = {memory}
              memory_unit = "MiB"
              running     = true
              os          = {{ type = "hvm" }}
              features    = {{ acpi = true }}
              update      = {{ shutdown = {{ timeout = 1 }} }}
              devices = {{
                disks = [{{
                  driver    = {{ type = "qcow2" }}
                  source    = {{ file = {{ file = "{image}" }} }}
                  target    = {{ dev = "vda", bus = "virtio" }}
                }}]
                channels = [{{
                  source = {{ unix = {{ mode = "bind" }} }}
                  target = {{ virt_io = {{ name = "org.qemu.guest_agent.0" }} }}
                }}]
                interfaces = [{{
                  model  = {{ type = "virtio" }}
                  source = {{ network = {{ network = "default" }} }}
                  {nic}
                }}]
              }}
            }}
        """
        configure(project, text).apply()
        return project.attributes("libvirt_domain.web")

    own_wait = 'wait_for_ip = { source = "agent" }\n'
    created = apply(own_wait)
    assert f"inet {created['address']}/" in lab.agent_run("web", "ip address")
    project.assert_no_changes()

    ruled = apply(own_wait + 'wait_for_ipv6 = [["link"]]')
    assert (ruled["id"], ruled["address"][:6]) == (created["id"], "fe80::")
    assert lab.virsh("domid", "web").strip() == str(created["id"])
    project.destroy()
    assert "web" not in lab.virsh("list", "--all", "--name")


VSPHERE_VM = """
    provider "vsphere" {}
    data "vsphere_datacenter" "dc" {}
    data "vsphere_host" "host" {
      datacenter_id = data.vsphere_datacenter.dc.id
    }
    data "vsphere_datastore" "store" {
      name          = "LocalDS_0"
      datacenter_id = data.vsphere_datacenter.dc.id
    }
    data "vsphere_network" "network" {
      name          = "VM Network"
      datacenter_id = data.vsphere_datacenter.dc.id
    }
    resource "vsphere_virtual_machine" "web" {
      name                        = "web"
      guest_id                    = "otherLinux64Guest"
      resource_pool_id            = data.vsphere_host.host.resource_pool_id
      datastore_id                = data.vsphere_datastore.store.id
      wait_for_guest_net_routable = false
      ignored_guest_ips           = ["10.9.0.0/16"]
      network_interface {
        network_id = data.vsphere_network.network.id
        RULES
      }
      disk {
        label = "disk0"
        size  = 1
      }
      lifecycle { ignore_changes = [disk, ept_rvi_mode, hv_mode, swap_placement_policy] }
    }
"""


def test_vsphere(project, tmp_path):
    put_front_before(project, "vsphere", upstream_provider("vsphere"))
    with Vcsim(Authority(tmp_path), esx=True) as vcsim:
        project.environment |= {
            "VSPHERE_SERVER": f"127.0.0.1:{vcsim.port}",
            "VSPHERE_USER": USER,
            "VSPHERE_PASSWORD": PASSWORD,
            "SSL_CERT_FILE": str(vcsim.ca_file),
        }
        configure(project, VSPHERE_VM.replace("RULES", ""))
        apply = project.start_apply(env={"TF_LOG_PROVIDER": "debug"})
        apply.wait_for_stderr("Create complete")
        vm = vcsim.vm("web")
        vcsim.report(vm, "10.9.0.1/16", "fe80::1/64")
        vcsim.report(vm, "10.9.0.1/16", "10.1.0.5/16", "fe80::1/64", "fd00:1::5/64")
        assert apply.finish().returncode == 0
        web = project.attributes("vsphere_virtual_machine.web")
        assert web["default_ip_address"] == web["address"] == "10.1.0.5"
        assert web["guest_ip_addresses"] == ["10.9.0.1", "10.1.0.5", "fe80::1", "fd00:1::5"]
        assert web["wait_for_guest_net_timeout"] == 5
        assert "Warning" not in flowed(project.assert_no_changes())

        configure(project, VSPHERE_VM.replace("RULES", 'wait_for_ipv6 = [["private"]]')).apply()
        ruled = project.attributes("vsphere_virtual_machine.web")
        assert ruled["default_ip_address"] == "fd00:1::5"
        assert ruled["change_version"] == web["change_version"]
        project.assert_no_changes()
