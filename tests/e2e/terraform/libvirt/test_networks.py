"""libvirt_network, and the data sources."""

import os

from support.libvirt_project import hcl


def network(hosts, autostart=False, mtu=1400):
    return f"""
        resource "libvirt_network" "n" {{
          name      = "n"
          mode      = "NAT"
          domain    = "n.test"
          mtu       = {mtu}
          autostart = {hcl(autostart)}
          addresses = ["10.64.0.9/10", "FD17:0::/64"]
          dns {{
            local_only = true
            forwarders {{ address = "10.64.0.53" }}
            srvs {{
              service  = "ldap"
              protocol = "tcp"
              target   = "dc"
              weight   = 0
            }}
            dynamic "hosts" {{
              for_each = {hcl(hosts)}
              content {{
                hostname = hosts.key
                ip       = hosts.value
              }}
            }}
          }}
          routes {{
            cidr    = "10.1.0.0/16"
            gateway = "10.64.0.2"
          }}
          dnsmasq_options {{
            options {{ option_name = "no-ping" }}
          }}
        }}"""


def dns_hosts(host):
    entries = host.network("n").findall("dns/host")
    return {name.text: entry.get("ip") for entry in entries for name in entry}


def test_life_cycle(project, host, lab):
    project.deploy(network({"a": "10.64.0.5", "b": "10.64.0.5", "c": "FD17::0:5"}))
    xml = host.network("n")
    assert [(r.get("start"), r.get("end")) for r in xml.findall("ip/dhcp/range")] == [
        ("10.64.0.2", "10.64.255.254"),
        ("fd17::2", "fd17::fffe"),
    ]
    assert xml.find("domain").get("localOnly") == "yes"
    assert project.changes() == {}

    hosts = {"a": "10.64.0.5", "b": "10.64.0.6"}
    lab.virsh("net-destroy", "n")
    project.deploy(network(hosts, autostart=True))
    assert host.network("n").findtext("uuid") == xml.findtext("uuid")
    assert dns_hosts(host) == hosts
    assert lab.virsh("net-list", "--name", "--autostart") == "n"

    lab.virsh("net-update", "n", "delete", "dns-host", "<host ip='10.64.0.6'/>")
    project.apply()
    assert dns_hosts(host) == hosts

    project.import_again("libvirt_network.n")
    assert project.changes() == {}
    assert project.changes(network(hosts, autostart=True, mtu=1300)) == {
        "libvirt_network.n": "replace"
    }

    lab.virsh("net-destroy n; net-undefine n")
    assert project.changes() == {"libvirt_network.n": "create"}


def switches(enabled):
    return f"""
        resource "libvirt_network" "n" {{
          name      = "n"
          mode      = "none"
          addresses = ["10.17.5.0/24"]
          dns {{ enabled = {hcl(enabled)} }}
          dhcp {{ enabled = {hcl(enabled)} }}
        }}"""


def test_dns_and_dhcp_can_be_off(project, host):
    project.deploy(switches(False))
    assert host.network("n").find("dns").get("enable") == "no"
    assert host.network("n").find("ip/dhcp") is None
    assert project.changes() == {}
    assert project.changes(switches(True)) == {"libvirt_network.n": "replace"}


def test_a_network_that_cannot_start_is_removed(project, host):
    errors = project.errors("""
        resource "libvirt_network" "n" {
          name      = "n"
          addresses = ["192.168.122.0/24"]
        }""")
    errors.expect("libvirt_network.n", "addresses", "virbr0")
    assert host.leftovers() == set()


def test_bad_values_fail_at_validate(project):
    errors = project.validation_errors(
        """
        resource "libvirt_network" "tiny" {
          name      = "tiny"
          addresses = ["10.0.0.0/30"]
        }
        resource "libvirt_network" "bridged" {
          name = "bridged"
          mode = "bridge"
        }"""
    )
    errors.expect("libvirt_network.tiny", "addresses", "/29")
    errors.expect("libvirt_network.bridged", "mode", "bridge =")


def test_data_sources(project):
    project.deploy(project.config("data-sources"))
    found = project.resources()
    assert found["data.libvirt_network_dns_host_template.t"]["rendered"] == {
        "hostname": "h",
        "ip": "fd00::1",
    }
    assert found["data.libvirt_network_dns_srv_template.t"]["rendered"]["port"] == "389"
    assert found["data.libvirt_network_dnsmasq_options_template.t"]["rendered"] == {
        "option_name": "no-ping"
    }
    assert found["data.libvirt_node_info.n"]["cpu_cores_total"] == os.cpu_count()
    assert found["data.libvirt_node_devices.n"]["devices"] == ["computer"]
    [capability] = found["data.libvirt_node_device_info.n"]["capability"]
    assert (capability["type"], capability["hardware"]["vendor"]) == ("system", "Libvirt")
