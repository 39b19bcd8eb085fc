"""libvirt_network, and the data sources."""

import json
import os

from support.libvirt_project import domain, hcl
from support.terraform import flowed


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


def inner(subnet, extra=""):
    return f"""
        resource "libvirt_network" "n" {{
          name      = "n"
          mode      = "open"
          addresses = ["{subnet}"]
          {extra}
        }}"""


def test_a_new_or_restarted_network_keeps_its_guests_and_reservations(project, host, lab):
    vm = domain("network_interface { network_name = libvirt_network.n.name }", running=True)
    project.deploy(inner("10.9.0.0/16") + vm)
    run = lab.virsh("domid", "vm")
    for number in (1, 2):
        entry = f"<host mac='02:00:00:00:00:0{number}' name='h{number}' ip='10.9.{number}.9'/>"
        lab.virsh("net-update", "n", "add", "ip-dhcp-host", entry, "--live", "--config")

    result = project.deploy(inner("10.9.1.0/24") + vm)
    assert host.is_connected("vm", "n")
    assert host.reservations("n") == [("02:00:00:00:00:01", "h1", "10.9.1.9")]
    assert 'ip="10.9.2.9"' in flowed(result)

    for outside_change in ("net-destroy n", "net-destroy n; net-start n"):
        lab.virsh(outside_change)
        assert not host.is_connected("vm", "n")
        project.apply()
        assert host.is_connected("vm", "n")
    assert lab.virsh("domid", "vm") == run
    assert project.changes() == {}


def test_an_edit_on_the_host_replaces_nothing(project, lab):
    project.deploy(inner("10.9.1.0/24"))
    edited = lab.virsh("net-dumpxml", "n").replace("10.9.1.", "10.9.2.")
    lab.virsh("net-define", "/dev/stdin", input=edited)
    lab.virsh("net-destroy n; net-start n")
    assert "has other `addresses`" in flowed(project.assert_no_changes())


def test_networks_as_the_peer_made_them_before_0_8(project, lab):
    """Those releases write a default route without a prefix, turn DNS off unless `enabled` is set,
    and lose the SRV records from their state when the network has a domain."""
    cases = {
        "route": (
            "<dns enable='no'/><route address='0.0.0.0' gateway='10.9.0.2'/>",
            'routes {\ncidr = "0.0.0.0/0"\ngateway = "10.9.0.2"\n}',
            {"routes": [{"cidr": "0.0.0.0/0", "gateway": "10.9.0.2"}], "dns": [{"enabled": False}]},
        ),
        "off": (
            "<dns enable='no'/><domain name='a.test' localOnly='yes'/>",
            'domain = "a.test"\ndns { local_only = true }',
            {"domain": "a.test", "dns": [{"enabled": False, "local_only": True}]},
        ),
        "srv": (
            "<dns enable='yes'><srv service='ldap' protocol='tcp'/></dns><domain name='a.test'/>",
            'domain = "a.test"\ndns {\nenabled = true\n'
            'srvs {\nservice = "ldap"\nprotocol = "tcp"\n}\n}',
            {"domain": "a.test", "dns": [{"enabled": True, "srvs": []}]},
        ),
    }
    text, resources = "", []
    for number, (name, (xml, body, stored)) in enumerate(cases.items()):
        subnet = f"<ip address='10.9.{number}.1' prefix='24'/>"
        definition = f"<network><name>{name}</name><forward mode='open'/>{xml}{subnet}</network>"
        lab.virsh("net-define", "/dev/stdin", input=definition)
        lab.virsh("net-start", name)
        text += inner(f"10.9.{number}.0/24", body).replace('"n"', f'"{name}"')
        common = {"name": name, "mode": "open", "addresses": [f"10.9.{number}.0/24"]}
        attributes = common | stored | {"id": lab.virsh("net-uuid", name), "dhcp": []}
        resources.append(
            {
                "mode": "managed",
                "type": "libvirt_network",
                "name": name,
                "provider": 'provider["terraform.local/guestip/libvirt"]',
                "instances": [{"schema_version": 0, "attributes": attributes}],
            }
        )
    project.state_file.write_text(json.dumps({"version": 4, "resources": resources}))
    assert project.changes(text) == {}

    project.import_again("libvirt_network.route")
    assert project.changes() == {}


def test_nothing_proposes_to_delete_a_network_whose_name_is_taken(project):
    errors = project.errors('resource "libvirt_network" "n" { name = "default" }')
    errors.expect("libvirt_network.n", "name", "network_name")
    assert not any(word in errors["libvirt_network.n"].text for word in ("destroy", "undefine"))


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
