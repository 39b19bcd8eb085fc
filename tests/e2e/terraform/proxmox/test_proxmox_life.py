"""Updates, drift, power, import, and the provider block."""

import pytest

from sim.proxmox import Boot
from support.proxmox_site import (
    BPG,
    CLOUD_INIT_DRIVE,
    PUBLIC_KEY,
    TELMATE,
    Site,
    block,
    bpg,
    properties,
    telmate,
    telmate_disk,
)
from support.terraform import flowed

WITH_CLOUD_INIT = telmate_disk() + CLOUD_INIT_DRIVE


def cloud_init(inside, **arguments):
    return block("initialization", **arguments).replace("}\n", inside + "}\n")


def test_a_vm_restarts_only_for_a_change_that_needs_it(tofu, pve):
    def configuration(n):
        user = block("user_account", username=f"user{n}")
        return "".join(
            [
                bpg("notes", f'description = "{n}"\ntags = ["t{n}"]\non_boot = {n} > 1'),
                bpg("nic", block("network_device", vlan_id=n)),
                bpg("grown", block("disk", interface="scsi0", size=4 + n)),
                bpg("patience", block("agent", enabled=True, timeout=f"{n}m")),
                bpg("cores", block("cpu", cores=n)),
                bpg("user", cloud_init(user)),
                bpg("slot", cloud_init("", interface=f"ide{n}")),
                bpg("withheld", "reboot_after_update = false\n" + block("cpu", cores=n)),
                bpg("twice", "reboot = true"),
                telmate("keys", f'sshkeys = "{PUBLIC_KEY}{n}"', WITH_CLOUD_INIT),
                telmate("static", f'ipconfig0 = "ip=10.0.0.{n}/8"', WITH_CLOUD_INIT),
                telmate("memory", f"memory = {n * 512}"),
            ]
        )

    tofu.write(configuration(1)).apply("-parallelism=20")
    said = flowed(tofu.write(configuration(2)).apply("-parallelism=20"))

    vms = [vm for vm in pve.guests.values() if not vm.is_template]
    restarted = {vm.name for vm in vms if vm.starts == 2}
    assert restarted == {"cores", "user", "slot", "twice", "static", "memory"}
    assert all(vm.running and vm.starts <= 2 for vm in vms)
    assert {vm.name for vm in vms if vm.pending} == {"withheld"}
    assert "The VM needs a restart" in said
    assert tofu.attributes(f"{TELMATE}.static")["ssh_host"] == "10.0.0.2"
    assert "ide1" not in pve.vm("slot").config
    assert "cloudinit" in pve.vm("slot").config["ide2"]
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
    both = block("memory", dedicated=1024) + block("cdrom", file_id="none") + 'tags = ["a"]'
    tofu.write(
        bpg("a", both + "\nnetwork_device {}\n" + cloud_init(""), source=None)
        + telmate("b", 'memory = 1024\ntags = "a"\npool = "prod"', WITH_CLOUD_INIT)
    ).apply()
    vms = pve.vm("a"), pve.vm("b")
    wanted = [dict(vm.config) for vm in vms]
    for vm in vms:
        vm.stop()
        vm.configure(memory=4096, cores=8, tags="x", name="other", serial0="socket", ide3=None)
        vm.configure(net0=vm.config["net0"] + ",tag=9", ciuser="intruder", startup="order=1")
        vm.pool = None

    assert "0 added, 2 changed, 0 destroyed" in tofu.apply().stdout

    assert [vm.config for vm in vms] == wanted
    assert [(vm.running, vm.pool) for vm in vms] == [(True, None), (True, "prod")]
    assert tofu.attributes(f"{BPG}.a")["mac_addresses"] == [vms[0].mac()]


def test_power_nodes_pools_and_templates_change_in_place(tofu, pve):
    pve.add_pool("test")
    pve.boots["stubborn"] = Boot(ignores_shutdown=True)

    def configuration(first):
        node, pool = ("pve1", "prod") if first else ("pve2", "test")
        on, power = ("true", "running") if first else ("false", "stopped")
        return (
            bpg("stubborn", f'started = {on}\ntimeout_shutdown_vm = 1\npool_id = "{pool}"')
            + bpg("mould", f"template = !{on}")
            + telmate("paused", f'power_state = "{power}"')
            + telmate("moved", f'pool = "{pool}"\nhastate = {on} ? "started" : null', node=node)
        )

    tofu.write(configuration(True)).apply()
    assert pve.vm("moved").ha["state"] == "started"
    assert "0 added, 4 changed" in tofu.write(configuration(False)).apply().stdout

    moved = pve.vm("moved")
    assert (moved.node.name, moved.pool, moved.ha, moved.running) == ("pve2", "test", None, True)
    assert tofu.attributes(f"{TELMATE}.moved")["id"] == f"pve2/qemu/{moved.vmid}"
    assert not any(pve.vm(name).running for name in ("stubborn", "mould", "paused"))
    assert pve.vm("stubborn").pool == "test"
    assert tofu.attributes(f"{BPG}.stubborn")["ipv4_addresses"] == []
    assert pve.vm("mould").is_template
    said = flowed(tofu.write(configuration(True)).run("plan", status=1))
    assert "A template cannot become a VM again" in said


def test_devices_come_go_and_move(tofu, pve):
    lent = pve.node.store("local-lvm").add_disk(9999, 2 << 30, "raw").volid
    pve.file("local:iso/a.iso").write_text("an ISO")

    def configuration(first):
        storage = "local-lvm" if first else "shared"
        return (
            bpg(
                "a",
                block("network_device", enabled=first)
                + block("network_device", mac_address="bc-24-11-0-aa-1")
                + block("efi_disk", datastore_id=storage)
                + block("tpm_state") * first
                + block("cdrom", interface="ide3" if first else "sata1", file_id="local:iso/a.iso")
                + block("disk", interface="scsi2", path_in_datastore=lent.partition(":")[2])
                + block("memory", dedicated=1024) * first
                + cloud_init(block("dns", domain="example.org") * first, datastore_id=storage),
                source=None,
            )
            + telmate(
                "b",
                block("serial", id=0 if first else 1),
                telmate_disk(storage="shared", format="raw" if first else "qcow2")
                + block("disk", slot="ide0", type="cdrom", iso="local:iso/a.iso" * first)
                + CLOUD_INIT_DRIVE * first,
            )
        ).replace('target_node = "pve1"', 'target_nodes = ["pve1"]')

    tofu.write(configuration(True)).apply()
    tofu.write(configuration(False)).apply()

    a, b = pve.vm("a"), pve.vm("b")
    assert not {"net0", "ide3", "tpmstate0", "searchdomain"} & a.config.keys()
    assert (a.mac(1), a.config["memory"]) == ("BC:24:11:00:AA:01", "512")
    assert all(a.config[name].startswith("shared:") for name in ("efidisk0", "ide2"))
    assert a.config["sata1"].startswith("local:iso/a.iso,")
    assert a.config["scsi2"].startswith(lent + ",")
    assert not {"serial0", "ide2"} & b.config.keys()
    assert (b.config["serial1"], b.config["ide0"]) == ("socket", "none,media=cdrom")
    assert ".qcow2," in b.config["scsi0"]
    assert (a.starts, b.starts) == (2, 2)
    tofu.assert_no_changes()
    tofu.destroy()
    assert pve.node.volume(lent).size == 2 << 30


def test_values_and_templates_that_only_apply_knows(tofu, pve):
    pve.statistics_frozen = True

    def configuration(size):
        late = "terraform_data.late.output"
        return (
            f'resource "terraform_data" "late" {{ input = {{ size = {size}, nics = [1, 2] }} }}'
            + bpg(
                "mould", "template = true\n" + block("disk", interface="scsi0", size=1), source=None
            )
            + bpg(
                "a",
                f"""
                dynamic "disk" {{
                  for_each = [for nic in {late}.nics : nic]
                  content {{
                    interface = "scsi${{disk.key}}"
                    size      = {late}.size
                  }}
                }}
                dynamic "network_device" {{
                  for_each = {late}.nics
                  content {{ vlan_id = network_device.value }}
                }}""",
                source=f"{BPG}.mould.vm_id",
            )
            + telmate(
                "b",
                f"depends_on = [{BPG}.mould]\nvmid = 0",
                telmate_disk(size=f"${{{late}.size}}G"),
                source="mould",
            )
        )

    tofu.write(configuration(2)).apply()
    said = flowed(tofu.write(configuration(3)).apply())

    assert "0 added, 3 changed, 0 destroyed" in said
    assert "may detach a disk" in said
    a, b = pve.vm("a"), pve.vm("b")
    sizes = [properties(text)["size"] for text in (a.config["scsi1"], b.config["scsi0"])]
    assert (sizes, len(a.nics())) == (["3G", "3G"], 2)


def test_a_clone_inherits_what_its_configuration_leaves_out(tofu, pve):
    inherited = {"cores": "6", "bios": "ovmf", "tags": "gold", "ciuser": "kept", "vga": "qxl"}
    pve.guests[9000].configure(**inherited, net1="e1000=BC:24:11:99:99:99,bridge=vmbr0")
    static = f"ip_config {{\n{block('ipv4', address='10.4.0.2/16')}}}\n"
    tofu.write(bpg("a", cloud_init(static)) + telmate("far", node="pve2")).apply()

    assert pve.vm("a").config.items() >= inherited.items()
    assert len(pve.vm("a").nics()) == 2
    far = pve.vm("far")
    assert (far.node.name, far.config["cores"], len(far.nics())) == ("pve2", "1", 1)
    tofu.assert_no_changes()


def test_an_imported_vm_needs_no_change(tofu, pve):
    drives = "disks {\nscsi {\nscsi0 {\n" + block("disk", size=4, storage="local-lvm") + "}\n}\n}"
    tofu.write(
        bpg(
            "a",
            block("cpu", cores=2)
            + block("disk", interface="scsi0")
            + block("agent", enabled=True)
            + "network_device {}\n"
            + cloud_init(block("user_account", username="me", password="secret")),
            source=None,
        )
        + telmate(
            "b", "agent = 1\nskip_ipv6 = false\n" + block("cpu", cores=2), drives, source=None
        )
    )
    pve.boot = Boot(slaac=True)
    tofu.apply()
    (tofu.folder / "terraform.tfstate").unlink()
    ids = {f"{BPG}.a": f"pve1/{pve.vm('a').vmid}", f"{TELMATE}.b": f"pve1/qemu/{pve.vm('b').vmid}"}
    imports = (f'import {{\nto = {to}\nid = "{vmid}"\n}}\n' for to, vmid in ids.items())

    result = tofu.write("".join(imports), "imports.tf").apply()

    assert "2 imported, 0 added, 0 changed, 0 destroyed" in result.stdout
    assert tofu.attributes(f"{TELMATE}.b")["ssh_host"] == pve.vm("b").dhcp_address()
    tofu.write(bpg("c", source=None), "more.tf")
    assert "is not NODE/VMID" in flowed(tofu.run("import", f"{BPG}.c", "7", status=1))


def test_a_generated_configuration_is_accepted(tofu, pve):
    tofu.write(bpg("a", cloud_init(block("user_account", username="me")))).apply()
    (tofu.folder / "terraform.tfstate").unlink()
    vmid = pve.vm("a").vmid
    tofu.write(f'provider "proxmox" {{}}\nimport {{\nto = {BPG}.a\nid = "pve1/{vmid}"\n}}\n')

    said = flowed(tofu.run("plan", "-generate-config-out=generated.tf"))

    assert "1 to import, 0 to add, 0 to change, 0 to destroy" in said
    assert "Set mac_address in a network_device" in said
    (tofu.folder / "generated.tf").unlink()
    unset = 'mac_addresses = ["02:00:00:00:00:01"]\n' + cloud_init("", type="", file_format="")
    seen = f'resource "terraform_data" "seen" {{ input = {BPG}.b.mac_addresses }}'
    tofu.write(bpg("b", unset) + seen).apply()
    assert pve.vm("b").mac() in tofu.attributes("terraform_data.seen")["output"]["value"]
    tofu.assert_no_changes()


@pytest.mark.parametrize(
    ("project", "version"), [("tofu", "7.4"), ("terraform", "8.4")], indirect=["project"]
)
def test_older_releases(project, version):
    with Site(project, version) as site:
        project.write(
            bpg("a", block("disk", interface="scsi0", size=9))
            + telmate("b", "agent = 1\nskip_ipv6 = true", telmate_disk(size=9) + CLOUD_INIT_DRIVE)
        ).apply()

        for name, kind in (("a", BPG), ("b", TELMATE)):
            vm = site.pve.vm(name)
            assert properties(vm.config["scsi0"])["size"] == "9G"
            assert project.attributes(f"{kind}.{name}")["address"] == vm.dhcp_address()
        site.pve.vm("a").delete()
        project.destroy()
        assert site.vms() == []


def test_one_familys_credentials_never_go_to_the_others_address(tofu, pve):
    telmates = block('provider "proxmox"', pm_api_url=pve.url + "/api2/json", pm_tls_insecure=True)

    tofu.write(telmates + bpg("a", source=None)).apply(status=1)
    assert not any("authorization" in request.headers for request in pve.requests)

    mixed = block('provider "proxmox"', pm_api_url=pve.url, api_token=pve.token)
    said = flowed(tofu.write(mixed + bpg("a", source=None)).run("plan", status=1))
    assert "belong to different families" in said


def test_an_unknown_certificate_is_refused_with_the_argument_that_would_trust_it(tofu, pve):
    tofu.write(bpg("a", source=None))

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

    said = flowed(tofu.write(provider + bpg("a", "count = 3", source=None)).apply(status=1))

    assert site.vms() == [5000, 5001, 5002]
    assert "Found no free VM id" in said


def test_nics_may_be_written_as_a_list_and_an_empty_one_removes_them(project):
    """bpg's whole objects, which `-generate-config-out` writes, lack our rule lists."""
    whole = """{
        bridge = "vmbr0", disconnected = false, enabled = true, firewall = true, mac_address = "",
        model = "virtio", mtu = 0, queues = 0, rate_limit = 0, trunks = null, vlan_id = 5
    }"""
    listed = f'network_device = [{whole}, {{ wait_for_ipv4 = [["!link"]] }}]'
    blocks = block("network_device", firewall=True, vlan_id=5) + block(
        "network_device", wait_for_ipv4=[["!link"]]
    )
    bare = bpg("bare", "network_device = []")

    with Site(project) as site:
        project.write(bpg("a", listed) + bare).apply()
        vm = site.pve.vm("a")
        assert properties(vm.config["net0"]).items() >= {"tag": "5", "firewall": "1"}.items()
        assert project.attributes(f"{BPG}.a")["waited_for_ipv4"] == [[], [vm.dhcp_address(1)]]
        assert not site.pve.vm("bare").nics()
        project.assert_no_changes()
        project.write(bpg("a", blocks) + bare).assert_no_changes()
        project.write(bpg("a") + bare).assert_no_changes()

        project.write(bpg("a", "network_device = []") + bare).apply()
        assert not vm.nics()

        wrong = bpg("a", "network_device = [null]") + bpg("b", "network_device = [{ mtu = 1.5 }]")
        said = {found["detail"] for found in project.write(wrong).diagnostics()}
        assert said == {
            "An item of network_device is null.",
            "It must be a whole number that fits in 64 bits.",
        }


def test_a_vm_id_of_minus_one_asks_for_a_free_one(tofu, pve):
    tofu.write(bpg("a", "vm_id = -1") + f'output "id" {{ value = {BPG}.a.vm_id }}').apply()

    assert tofu.outputs()["id"] == pve.vm("a").vmid == 100
    tofu.assert_no_changes()
    (refusal,) = tofu.write(bpg("a", "vm_id = 99")).diagnostics()
    assert "from 100" in refusal["detail"]


def test_each_way_of_writing_nic_blocks_keeps_the_mac_through_a_change(project):
    def dynamic(for_each):
        content = "content { vlan_id = network_device.value }"
        return f'dynamic "network_device" {{\nfor_each = {for_each}\n{content}\n}}\n'

    def ignoring(path):
        return f"lifecycle {{ ignore_changes = [{path}] }}"

    def apply(vlans):
        plain = block("network_device", vlan_id=vlans[0])
        late = "terraform_data.vlans.output"
        bodies = {
            "plain": plain,
            "known": dynamic(vlans),
            "late": dynamic(late),
            # Terraform puts what is ignored into the one block that stands for them all.
            "latemac": dynamic(late) + ignoring("network_device[0].mac_address"),
            "value": f"network_device {{ vlan_id = {late}[0] }}",
            "frozen": plain + ignoring("network_device"),
            "empty": dynamic([]),
        }
        text = f'resource "terraform_data" "vlans" {{ input = tolist({vlans}) }}'
        for name, body in bodies.items():
            text += bpg(name, body)
            text += f'output "{name}" {{ value = {BPG}.{name}.network_device[0].mac_address }}\n'
        project.write(text).apply()
        return project.outputs()

    with Site(project) as site:
        macs = apply([1])
        assert apply([2, 3]) == macs == {name: site.pve.vm(name).mac() for name in macs}

        def tags(vm):
            return [properties(vm.config[f"net{n}"]).get("tag") for n in range(len(vm.nics()))]

        assert {name: tags(site.pve.vm(name)) for name in macs} == {
            "plain": ["2"],
            "known": ["2", "3"],
            "late": ["2", "3"],
            "latemac": ["2", "3"],
            "value": ["2"],
            "frozen": ["1"],
            "empty": [None],
        }
        project.assert_no_changes()
