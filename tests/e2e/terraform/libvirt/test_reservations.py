"""DHCP reservations: the provider removes only its own, and takes no address from another guest."""

import pytest

from support.libvirt_project import domain

ADDRESS = "192.168.122.222"
MAC = "52:54:00:ab:cd:ef"


def reserving(address, name="vm", mac=""):
    nic = f'network_name = "default"\naddresses = ["{address}"]\nmac = "{mac}"'
    return domain(f"network_interface {{\n{nic}\n}}", name)


@pytest.fixture
def reserve(lab, host):
    """Adds an entry as an administrator would."""
    addresses = []

    def add(mac, name, address):
        entry = f"<host mac='{mac}' name='{name}' ip='{address}'/>"
        lab.virsh("net-update", "default", "add", "ip-dhcp-host", entry, "--live", "--config")
        addresses.append(address)
        return mac, name, address

    yield add
    host.remove({("reservation", address) for address in addresses})


def test_the_entries_of_others_stay(reserve, project, host):
    theirs = [
        reserve("00:00:5e:00:53:01", "printer", "192.168.122.201"),
        reserve("52:54:00:00:00:02", "elsewhere", "192.168.122.202"),
        reserve(MAC, "planned", "192.168.122.203"),
        reserve("52:54:00:00:00:04", "namesake", "192.168.122.204"),
    ]
    errors = project.errors(
        reserving("192.168.122.201", "a")
        + reserving("192.168.122.202", "b")
        + reserving("192.168.122.213", "c", MAC)
        + reserving("192.168.122.214", "namesake")
    )
    for name in "abc":
        errors.expect(f"libvirt_domain.{name}", "addresses", "did not make")
    assert project.resources().keys() == {"libvirt_domain.namesake"}

    project.destroy()
    assert (host.reservations("default"), host.records()) == (theirs, [])


def test_an_entry_that_the_peer_left_behind_is_used_as_it_is(reserve, project, host):
    entry = reserve(MAC.upper(), "vm", ADDRESS)
    project.deploy(reserving(ADDRESS))
    assert host.domain("vm").find("devices/interface/mac").get("address") == MAC
    assert host.reservations("default") == [entry]


def test_our_entry_for_a_deleted_domain_makes_way(project, host, lab):
    project.deploy(reserving(ADDRESS, mac=MAC))
    lab.virsh("undefine", "vm")
    project.deploy(reserving(ADDRESS, "other"))
    assert [entry[1:] for entry in host.reservations("default")] == [("other", ADDRESS)]


def test_a_leased_address_is_not_reserved(project, host, lab):
    guest = lab.guest("tenant")
    errors = project.errors(reserving(guest.ipv4()))
    errors.expect("libvirt_domain.vm", "addresses", "leased to the domain tenant")
    assert host.reservations("default") == []
    lab.remove(guest)
