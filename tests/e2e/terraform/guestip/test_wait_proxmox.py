"""guestip_wait on the Proxmox simulator."""

import pytest

from sim.proxmox import Boot, Proxmox
from support.terraform import flowed

WEB = "guestip_wait.web"
WAIT = 'resource "guestip_wait" "web" { vm = 100 }\n'


@pytest.fixture
def pve():
    with Proxmox(time_scale=0.01) as cluster:
        yield cluster


def provider(pve, **arguments):
    arguments = {"proxmox_api_token": pve.token, "ca_file": pve.ca_file} | arguments
    lines = "".join(f'{name} = "{value}"\n' for name, value in arguments.items())
    return f'provider "guestip" {{\nuri = "proxmox://127.0.0.1:{pve.port}"\n{lines}}}\n'


def test_fifty_waits_share_a_login_and_a_few_connections(project, pve):
    vms = [pve.add_vm(100 + n, f"vm{n}", guest=Boot(ipv4_after=None)) for n in range(50)]
    login = {"proxmox_username": pve.username, "proxmox_password": pve.password}
    project.write(
        provider(pve, proxmox_api_token="", ca_file="", fingerprint=pve.fingerprint, **login)
        + 'resource "guestip_wait" "vm" {\n count = 50\n vm = 100 + count.index\n}\n'
        + 'output "addresses" { value = guestip_wait.vm[*].address }'
    )
    apply = project.start_apply("-parallelism=50")
    for vm in vms:
        vm.agent.wait_asked(1)
    for vm in vms:
        vm.bring_up()

    assert apply.finish().returncode == 0
    assert project.outputs()["addresses"] == [vm.dhcp_address() for vm in vms]
    assert len(pve.requests_for("POST .*/access/ticket")) == 1
    assert pve.connections < 25


def test_refresh_of_a_vm_that_is_off_and_then_of_one_that_is_gone(tofu, pve):
    """A pattern stays with the VM that it chose, whatever else comes to match."""
    vm = pve.add_vm(100, "web")
    by_pattern = 'resource "guestip_wait" "pattern" { vm = "web*" }\n'
    output = 'output "all" { value = [guestip_wait.web, guestip_wait.pattern] }'
    tofu.write(provider(pve) + WAIT + by_pattern + output).apply()
    assert [wait["address"] for wait in tofu.outputs()["all"]] == [vm.dhcp_address()] * 2

    vm.stop()
    pve.add_vm(101, "web-2")
    pve.add_vm(102, "web-3")
    pve.refresh_statistics()
    tofu.assert_no_changes()

    vm.delete()
    pve.refresh_statistics()
    assert tofu.plan() == {WEB: ["create"], "guestip_wait.pattern": ["create"]}


def test_import_by_id_on_the_providers_hypervisor(tofu, pve):
    vm = pve.add_vm(100, "web")
    tofu.write(provider(pve) + WAIT).run("import", WEB, "100")
    assert tofu.attributes(WEB)["address"] == vm.dhcp_address()
    tofu.assert_no_changes()


def test_refusals_are_explained_without_the_secret(tofu, pve):
    pve.add_vm(100, "web")
    result = tofu.write(provider(pve, ca_file="") + WAIT).apply(status=1)
    assert "untrusted" in flowed(result)
    assert f'fingerprint = "{pve.fingerprint}"' in flowed(result)
    assert "the provider's `ca_file`" in flowed(result)
    assert pve.requests == []

    wrong = pve.token.partition("=")[0] + "=hunter2"
    result = tofu.write(provider(pve, proxmox_api_token=wrong) + WAIT).apply(status=1)
    assert "denied" in flowed(result)
    assert "hunter2" not in flowed(result)


def test_a_vm_that_is_off_is_waited_for_once_it_runs(tofu, pve):
    vm = pve.add_vm(100, "web")
    vm.stop()
    assert "The VM is off" in tofu.write(provider(pve) + WAIT).apply().stdout
    assert (tofu.attributes(WEB)["address"], tofu.attributes(WEB)["confirmed"]) == (None, False)
    tofu.assert_no_changes()

    vm.start()
    assert "1 added" in tofu.apply().stdout
    assert tofu.attributes(WEB)["address"] == vm.dhcp_address()


def test_a_vm_that_is_off_fails_the_data_source_and_a_wait_for_its_start(tofu, pve):
    pve.add_vm(100, "web").stop()
    tofu.write(provider(pve) + 'data "guestip_wait" "web" { vm = 100 }')
    assert "not-running" in flowed(tofu.apply(status=1))

    arguments = "vm = 100\nawait_start = true\ntimeout = 2"
    tofu.write(provider(pve) + f'resource "guestip_wait" "web" {{\n{arguments}\n}}')
    assert "Timed out" in flowed(tofu.apply(status=1))


def test_a_vm_that_stops_during_the_wait_is_an_error(tofu, pve):
    vm = pve.add_vm(100, "web", guest=Boot(ipv4_after=None))
    apply = tofu.write(provider(pve) + WAIT).start_apply()
    vm.agent.wait_asked(2)
    vm.stop()
    pve.refresh_statistics()

    result = apply.finish()
    assert (result.returncode, tofu.instances()) == (1, {})
    assert "not-running" in flowed(result)
