"""Whatever goes wrong, our provider for Telmate's schema keeps each of its VMs and disks in the
state, and touches none that belongs to somebody else."""

import pytest

from sim.proxmox import Boot
from support.proxmox_site import TELMATE, block, telmate, telmate_disk
from support.terraform import flowed

STORAGE_LOCK = "can't lock file '/var/lock/pve-manager/pve-storage-local-lvm' - got timeout"


@pytest.mark.long
def test_thirty_clones_at_once_get_distinct_ids_and_outlast_a_busy_storage(tofu, pve, site):
    pve.add_vm(101, "bystander")
    busy = pve.faults.fail_task("qmclone", STORAGE_LOCK, times=10)
    tofu.write(telmate("a", "count = 30"))

    tofu.apply("-parallelism=30")

    ids = [int(found["attributes"]["id"].split("/")[-1]) for found in tofu.instances().values()]
    assert sorted([*ids, 101]) == site.vms()
    assert (len(ids), busy.hits) == (30, 10)
    assert all(pve.guests[vmid].running for vmid in ids)
    assert pve.peak_agent_calls <= 2


def test_a_failed_task_shows_its_log_and_one_with_warnings_succeeds(tofu, pve, site):
    pve.faults.fail_task("qmclone", "no space left on device")
    pve.faults.warn_task("qmstart", "the EFI disk is missing")
    tofu.write(telmate("doomed") + telmate("fine", source=None))

    said = flowed(tofu.apply(status=1))

    assert "Its log: creating a clone of VM 9000" in said
    assert "TASK ERROR: clone failed: no space left on device" in said
    assert "the EFI disk is missing" in said
    assert list(tofu.instances()) == [f"{TELMATE}.fine"]
    assert len(site.vms()) == 1


def test_an_id_that_another_client_takes_first_is_left_to_it(tofu, pve):
    held = pve.faults.hold_task("qmclone", times=2, at_start=True)
    tofu.write(telmate("any") + telmate("named", "vmid = 500"))
    apply = tofu.start_apply()
    held.wait_hit(2)
    rivals = [pve.add_vm(100, "rival"), pve.add_vm(500, "rival")]
    before = [dict(rival.config) for rival in rivals]
    held.cancel()

    result = apply.finish()

    assert result.returncode == 1
    assert "vmid = 500" in flowed(result)
    assert [found["attributes"]["vmid"] for found in tofu.instances().values()] == [101]
    tofu.destroy()
    assert [pve.guests[vmid].config for vmid in (100, 500)] == before
    assert all(rival.running for rival in rivals)


def test_a_vm_that_got_the_id_of_our_deleted_one_is_left_alone(tofu, pve):
    def configuration(body=""):
        return telmate("a", body) + telmate("b", body)

    tofu.write(configuration()).apply()
    ids = [pve.vm(name).vmid for name in "ab"]
    for vmid in ids:
        pve.guests[vmid].delete()
    heirs = [pve.add_vm(vmid, f"heir{vmid}") for vmid in ids]
    before = [dict(heir.config) for heir in heirs]
    tofu.write(configuration('description = "changed"'))

    for refused in (
        tofu.run("plan", status=1),
        tofu.apply("-refresh=false", status=1),
        tofu.destroy("-refresh=false", status=1),
    ):
        assert flowed(refused).count("is not the one in the state") == 2
    assert [pve.guests[vmid].config for vmid in ids] == before
    assert all(heir.running for heir in heirs)


def test_a_vm_whose_reply_was_lost_is_recognised_as_ours(tofu, pve, site):
    pve.faults.fail("POST .*/clone", 596, "Broken pipe", after=True)
    pve.faults.fail("POST /nodes/pve1/qemu$", 596, "Broken pipe", after=True)
    # The clone appears just after the cluster's list was read.
    late = pve.faults.hold_task("qmclone", at_start=True)
    pve.faults.run("GET /cluster/resources", lambda _: late.hits and late.cancel(), None, True)

    tofu.write(telmate("clone") + telmate("fresh", source=None)).apply()

    assert site.vms() == [100, 101]
    for name in "clone", "fresh":
        assert pve.vm(name).config["description"].strip() == "Managed by Terraform."


def test_a_vm_that_may_exist_is_in_state_and_is_destroyed_only_if_it_is_ours(tofu, pve, site):
    pve.faults.fail("POST .*/9000/clone", 596, "Broken pipe", after=True)
    pve.faults.fail("POST .*/9001/clone", 596, "Broken pipe")
    blind = pve.faults.fail("GET .*/qemu/50[01]/config|GET /cluster/nextid", 595, "No route", None)
    tofu.write(
        telmate("made", 'vmid = 500\ntimeouts { create = "4s" }')
        + telmate("lost", 'vmid = 501\ntimeouts { create = "4s" }', source="shared")
    )

    assert "Cannot tell whether VM 500 was made" in flowed(tofu.apply(status=1))

    assert tofu.is_tainted(f"{TELMATE}.made")
    assert tofu.is_tainted(f"{TELMATE}.lost")
    blind.cancel()
    pve.add_vm(501, "rival")
    tofu.destroy("-refresh=false")
    assert site.vms() == [501]
    assert pve.vm("rival").running


def test_after_ctrl_c_each_vm_that_exists_is_in_state(tofu, pve, site):
    pve.boots["waiting"] = Boot(agent_after=None)
    cloning = pve.faults.hold_task("qmclone")
    tofu.write(telmate("cloning") + telmate("waiting", "agent = 1", source=None))
    apply = tofu.start_apply()
    cloning.wait_hit()
    vm = pve.wait_running("waiting")
    pve.wait_requests(f"/qemu/{vm.vmid}/(agent|monitor)")

    tofu.interrupt(apply)

    assert apply.finish().returncode == 1
    assert site.vms() == [vm.vmid]
    assert list(tofu.instances()) == [f"{TELMATE}.waiting"]
    assert tofu.is_tainted(f"{TELMATE}.waiting")


def test_after_a_time_out_or_a_failed_start_each_vm_that_exists_is_in_state(tofu, pve, site):
    pve.faults.hold_task("qmclone")
    pve.faults.fail_task("qmstart", "cannot allocate memory")
    tofu.write(telmate("slow", 'timeouts { create = "3s" }') + telmate("big", source=None))

    said = flowed(tofu.apply(status=1))

    assert "Timed out after 3 s (timeouts.create)" in said
    assert "cannot allocate memory" in said
    assert site.vms() == [tofu.attributes(f"{TELMATE}.big")["vmid"]]
    assert list(tofu.instances()) == [f"{TELMATE}.big"]


def test_only_a_vm_that_is_gone_is_read_as_deleted(tofu, pve):
    tofu.write(
        telmate("a", drives=telmate_disk(storage="shared"), source="shared", node="pve2")
        + telmate("b", source=None, node="pve2")
    ).apply()

    def refusal(**options):
        said = flowed(tofu.apply("-refresh-only", status=1, **options))
        assert len(tofu.instances()) == said.count("Error:") == 2
        return said

    pve.nodes["pve2"].go_offline()
    assert "No route to host" in refusal()
    pve.nodes["pve2"].come_online()
    blind = pve.access.add_token("blind@pve!none", privileges=[])
    assert "VM.Audit" in refusal(env={"PROXMOX_VE_API_TOKEN": blind})
    denied = pve.faults.fail("GET .*/config", 403, "Permission check failed", times=None)
    assert "403" in refusal()
    denied.cancel()

    pve.vm("a").delete()
    pve.vm("b").migrate("pve1")
    assert tofu.plan() == {f"{TELMATE}.a": ["create"], f"{TELMATE}.b": ["update"]}


def test_a_passthrough_disk_that_gives_way_to_a_stored_one_is_told_at_plan_time(tofu, pve, site):
    site.log_in_as_root("telmate")
    device = block("disk", slot="scsi1", passthrough=True, disk_file="/dev/disk/by-id/ata-data")
    tofu.write(telmate("a", drives=telmate_disk() + device)).apply()
    assert "detaches" not in flowed(tofu.run("plan"))

    tofu.write(telmate("a", drives=telmate_disk() + telmate_disk("scsi1")))

    assert f"Detached from VM {pve.vm('a').vmid}: scsi1." in flowed(tofu.run("plan"))


def test_shrinking_is_refused_and_detaching_is_told_at_plan_time(tofu, pve):
    def configuration(size, slots, body=""):
        return telmate("b", body, "".join(telmate_disk(slot, f"{size}G") for slot in slots))

    def writes():
        return len(pve.requests_for("^(PUT|POST|DELETE) .*/(config|resize|clone)"))

    said = flowed(tofu.write(configuration(3, ["scsi0"])).run("plan", status=1))
    assert (said.count("scsi0 has 4G, and Proxmox cannot make it 3G"), writes()) == (1, 0)

    tofu.write(configuration(6, ["scsi0", "scsi1"])).apply()
    said = flowed(tofu.write(configuration(5, ["scsi0", "scsi1"])).run("plan", status=1))
    assert said.count("A disk cannot shrink") == 2
    assert 'size = "5G"' in said

    tofu.write(configuration(6, ["scsi0"]) + telmate("c", drives=""))
    events = tofu.run("plan", "-json", "-out=saved.plan").stdout
    for whose in (f"VM {pve.vm('b').vmid}: scsi1", "clone: scsi0"):
        assert whose in events
    tofu.run("apply", "saved.plan")
    for name in "bc":
        assert pve.node.volume(pve.vm(name).config["unused0"])

    said = flowed(tofu.write(configuration(6, ["scsi0"], "vmid = 700")).run("plan"))
    assert "is replaced, which destroys every disk that it owns: scsi0" in said


def test_settings_that_the_configuration_does_not_cover_survive_an_update(tofu, pve):
    def configuration(n):
        return telmate("b", f"memory = {n * 512}", telmate_disk(size=4 + n), f"tag = {n}")

    tofu.write(configuration(1)).apply()
    vm = pve.vm("b")
    foreign = {"watchdog": "model=i6300esb", "localtime": "1"}
    volume = pve.node.store("local-lvm").add_disk(9999, 1 << 30, "raw", f"pvc-{vm.vmid}")
    vm.configure(scsi9=f"{volume.volid},size=1G", net0=vm.config["net0"] + ",trunks=7", **foreign)
    mac = vm.mac()

    tofu.write(configuration(2)).apply()

    assert vm.config.items() >= foreign.items()
    assert "pvc" in vm.config["scsi9"]
    assert "tag=2" in vm.config["net0"] and "trunks=7" in vm.config["net0"]
    assert "size=6G" in vm.config["scsi0"]
    assert vm.mac() == mac


def test_a_protected_vm_is_not_even_stopped_and_a_taken_id_needs_force_create(tofu, pve):
    theirs, offered = pve.add_vm(500, "theirs"), pve.add_vm(501, "offered")
    tofu.write(
        telmate("safe", "protection = true")
        + telmate("greedy", "vmid = 500")
        + telmate("heir", "vmid = 501\nforce_create = true")
    )

    assert "vmid = 500" in flowed(tofu.apply(status=1))
    assert (theirs.name, theirs.starts, offered.name, offered.running) == (
        "theirs",
        1,
        "heir",
        True,
    )

    assert "is protected" in flowed(tofu.destroy(status=1))
    assert pve.vm("safe").running
    assert theirs.running


def test_a_plan_names_the_vm_that_force_create_takes_and_the_disks_that_it_loses(tofu, pve):
    volume = pve.node.store("local-lvm").add_disk(500, 1 << 30, "raw", "vm-500-disk-7")
    pve.add_vm(500, "theirs").configure(scsi5=f"{volume.volid},size=1G")

    said = flowed(tofu.write(telmate("heir", "vmid = 500\nforce_create = true")).run("plan"))

    assert "VM 500 exists. It will be stopped" in said
    assert "Detached from VM 500: scsi5" in said
