"""Updates, drift, power, import, and the provider block, in our own provider for Telmate."""

import pytest

from sim.proxmox import Boot
from support.proxmox_site import (
    CLOUD_INIT_DRIVE,
    PUBLIC_KEY,
    TELMATE,
    Site,
    block,
    properties,
    telmate,
    telmate_disk,
)
from support.terraform import flowed

WITH_CLOUD_INIT = telmate_disk() + CLOUD_INIT_DRIVE


@pytest.mark.long
def test_a_vm_restarts_only_for_a_change_that_needs_it(tofu, pve):
    def configuration(n):
        return "".join(
            [
                telmate("notes", f'description = "{n}"\ntags = "t{n}"'),
                telmate("nic", nic=f"tag = {n}"),
                telmate("grown", drives=telmate_disk(size=4 + n)),
                telmate("cores", block("cpu", cores=n)),
                telmate("user", f'ciuser = "user{n}"', WITH_CLOUD_INIT),
                telmate(
                    "withheld",
                    'automatic_reboot = false\nautomatic_reboot_severity = "warning"\n'
                    + block("cpu", cores=n),
                ),
                telmate("keys", f'sshkeys = "{PUBLIC_KEY}{n}"', WITH_CLOUD_INIT),
                telmate("static", f'ipconfig0 = "ip=10.0.0.{n}/8"', WITH_CLOUD_INIT),
                telmate("memory", f"memory = {n * 512}"),
            ]
        )

    tofu.write(configuration(1)).apply("-parallelism=20")
    said = flowed(tofu.write(configuration(2)).apply("-parallelism=20"))

    vms = [vm for vm in pve.guests.values() if not vm.is_template]
    restarted = {vm.name for vm in vms if vm.starts == 2}
    assert restarted == {"cores", "user", "static", "memory"}
    assert all(vm.running and vm.starts <= 2 for vm in vms)
    assert {vm.name for vm in vms if vm.pending} == {"withheld"}
    assert "The VM needs a restart" in said
    assert tofu.attributes(f"{TELMATE}.static")["ssh_host"] == "10.0.0.2"
    tofu.assert_no_changes()


def test_a_withheld_restart_is_an_error_and_happens_once_it_is_allowed(tofu, pve):
    def apply(memory, allowed, status=0):
        body = f"memory = {memory}\nautomatic_reboot = {allowed}"
        return flowed(tofu.write(telmate("a", body)).apply(status=status))

    apply(512, "false")
    assert "The VM needs a restart" in apply(1024, "false", status=1)
    vm = pve.vm("a")
    assert (vm.starts, tofu.attributes(f"{TELMATE}.a")["reboot_required"]) == (1, True)
    apply(1024, "true")
    assert (vm.starts, vm.config["memory"], vm.pending) == (2, "1024", {})
    assert tofu.attributes(f"{TELMATE}.a")["reboot_required"] is False


def test_drift_is_undone(tofu, pve):
    tofu.write(telmate("b", 'memory = 1024\ntags = "a"\npool = "prod"', WITH_CLOUD_INIT)).apply()
    vm = pve.vm("b")
    wanted = dict(vm.config)
    vm.stop()
    vm.configure(memory=4096, cores=8, tags="x", name="other", serial0="socket")
    vm.configure(net0=vm.config["net0"] + ",tag=9", ciuser="intruder", startup="order=1")
    vm.pool = None

    assert "0 added, 1 changed, 0 destroyed" in tofu.apply().stdout
    assert (vm.config, vm.running, vm.pool) == (wanted, True, "prod")


def test_power_nodes_and_pools_change_in_place(tofu, pve):
    pve.add_pool("test")

    def configuration(first):
        node, pool = ("pve1", "prod") if first else ("pve2", "test")
        on, power = ("true", "running") if first else ("false", "stopped")
        return telmate("paused", f'power_state = "{power}"') + telmate(
            "moved", f'pool = "{pool}"\nhastate = {on} ? "started" : null', node=node
        )

    tofu.write(configuration(True)).apply()
    assert pve.vm("moved").ha["state"] == "started"
    assert "0 added, 2 changed" in tofu.write(configuration(False)).apply().stdout

    moved = pve.vm("moved")
    assert (moved.node.name, moved.pool, moved.ha, moved.running) == ("pve2", "test", None, True)
    assert tofu.attributes(f"{TELMATE}.moved")["id"] == f"pve2/qemu/{moved.vmid}"
    assert not pve.vm("paused").running


def test_devices_come_go_and_move(tofu, pve):
    pve.file("local:iso/a.iso").write_text("an ISO")

    def configuration(first):
        return telmate(
            "b",
            block("serial", id=0 if first else 1),
            telmate_disk(storage="shared", format="raw" if first else "qcow2")
            + block("disk", slot="ide0", type="cdrom", iso="local:iso/a.iso" * first)
            + CLOUD_INIT_DRIVE * first,
        ).replace('target_node = "pve1"', 'target_nodes = ["pve1"]')

    tofu.write(configuration(True)).apply()
    tofu.write(configuration(False)).apply()

    vm = pve.vm("b")
    assert not {"serial0", "ide2"} & vm.config.keys()
    assert (vm.config["serial1"], vm.config["ide0"]) == ("socket", "none,media=cdrom")
    assert ".qcow2," in vm.config["scsi0"]
    assert vm.starts == 2
    tofu.assert_no_changes()


def test_values_and_sources_that_only_apply_knows(tofu, pve):
    pve.statistics_frozen = True

    def configuration(size):
        disks = """dynamic "disk" {
          for_each = terraform_data.late.output
          content {
            slot    = "scsi${disk.key}"
            size    = "${disk.value}G"
            storage = "local-lvm"
          }
        }"""
        return (
            f'resource "terraform_data" "late" {{ input = [{size}, {size}] }}'
            + telmate("mould", 'power_state = "stopped"', telmate_disk(size=1), source=None)
            + telmate("b", f"depends_on = [{TELMATE}.mould]\nvmid = 0", disks, source="mould")
        )

    tofu.write(configuration(2)).apply()
    said = flowed(tofu.write(configuration(3)).apply())

    assert "0 added, 2 changed, 0 destroyed" in said
    assert "may detach a disk" in said
    assert [properties(pve.vm("b").config[f"scsi{n}"])["size"] for n in (0, 1)] == ["3G", "3G"]


def test_a_clone_from_local_storage_reaches_another_node(tofu, pve):
    pve.guests[9000].configure(cores="6", net1="e1000=BC:24:11:99:99:99,bridge=vmbr0")
    tofu.write(telmate("far", node="pve2")).apply()

    far = pve.vm("far")
    assert (far.node.name, far.config["cores"], len(far.nics())) == ("pve2", "1", 1)
    tofu.assert_no_changes()


def test_an_imported_vm_needs_no_change(tofu, pve):
    drives = "disks {\nscsi {\nscsi0 {\n" + block("disk", size=4, storage="local-lvm") + "}\n}\n}"
    tofu.write(
        telmate("b", "agent = 1\nskip_ipv6 = false\n" + block("cpu", cores=2), drives, source=None)
    )
    pve.boot = Boot(slaac=True)
    tofu.apply()
    (tofu.folder / "terraform.tfstate").unlink()
    importing = f'import {{\nto = {TELMATE}.b\nid = "pve1/qemu/{pve.vm("b").vmid}"\n}}\n'

    result = tofu.write(importing, "imports.tf").apply()

    assert "1 imported, 0 added, 0 changed, 0 destroyed" in result.stdout
    assert tofu.attributes(f"{TELMATE}.b")["ssh_host"] == pve.vm("b").dhcp_address()
    tofu.write(telmate("c", source=None), "more.tf")
    assert "is not NODE/qemu/VMID" in flowed(tofu.run("import", f"{TELMATE}.c", "7", status=1))


@pytest.mark.parametrize(
    ("project", "version"), [("tofu", "7.4"), ("terraform", "8.4")], indirect=["project"]
)
def test_older_releases(project, version):
    with Site(project, version) as site:
        project.write(
            telmate("b", "agent = 1\nskip_ipv6 = true", telmate_disk(size=9) + CLOUD_INIT_DRIVE)
        ).apply()

        vm = site.pve.vm("b")
        assert properties(vm.config["scsi0"])["size"] == "9G"
        assert project.attributes(f"{TELMATE}.b")["address"] == vm.dhcp_address()
        project.destroy()
        assert site.vms() == []


def test_bpgs_credentials_never_go_to_the_address_in_telmates_argument(tofu, pve):
    telmates = block('provider "proxmox"', pm_api_url=pve.url + "/api2/json", pm_tls_insecure=True)

    tofu.write(telmates + telmate("a", source=None)).apply(status=1)
    assert not any("authorization" in request.headers for request in pve.requests)

    mixed = block('provider "proxmox"', pm_api_url=pve.url, api_token=pve.token)
    said = flowed(tofu.write(mixed + telmate("a", source=None)).run("plan", status=1))
    assert "belong to different families" in said


def test_an_unknown_certificate_is_refused_with_the_argument_that_would_trust_it(tofu, pve):
    tofu.write(telmate("a", source=None))

    said = flowed(tofu.apply(status=1, env={"PROXMOX_VE_INSECURE": "false"}))

    assert "fingerprint" in said
    assert "--fingerprint" not in said
    assert not pve.requests


def test_telmates_provider_block(tofu, pve, site):
    token_id, secret = pve.token.split("=")
    site.log_in(PM_API_TOKEN_SECRET=secret + "\n")
    provider = block(
        'provider "proxmox"',
        pm_api_url=pve.url + "/api2/json",
        pm_api_token_id=token_id,
        fingerprint=pve.fingerprint,
        pm_http_headers="X-Site,lab",
        pm_parallel=1,
        pm_log_enable=True,
        pm_log_levels={"_default": "debug"},
    )
    tofu.write(provider + telmate("a", 'count = 3\ncipassword = "hunter2"')).apply()

    assert all(request.headers["x-site"] == "lab" for request in pve.requests)
    order = [r.path.split("/")[-1] for r in pve.requests_for("POST .*/(clone|start)$")]
    assert order == ["clone", "start"] * 3
    log = (tofu.folder / "terraform-plugin-proxmox.log").read_text()
    assert "POST /nodes/pve1/qemu/9000/clone: 200" in log
    assert secret not in log
    assert "hunter2" not in log


def test_bpgs_provider_block_with_a_ticket_and_random_ids(tofu, pve, site):
    site.log_in(SSL_CERT_FILE=pve.ca_file)
    provider = block(
        'provider "proxmox"',
        endpoint=pve.url + "/",
        auth_ticket=pve.access.log_in(pve.username, pve.password)["ticket"],
        random_vm_ids=True,
        random_vm_id_start=5000,
        random_vm_id_end=5002,
    )
    pve.add_vm(5001, "taken")

    said = flowed(tofu.write(provider + telmate("a", "count = 3", source=None)).apply(status=1))

    assert site.vms() == [5000, 5001, 5002]
    assert "Found no free VM id" in said
