"""Calls that make, move and destroy VMs."""

import asyncio
import uuid
from contextlib import contextmanager

from .. import drives, settings
from ..errors import ApiError, ParameterError
from ..guests import Vm
from ..options import DRIVE, DRIVES, NET, OPTIONS, SMBIOS, is_nic
from ..routes import QEMU, route, vm_needs
from ..schema import (
    BOOLEAN,
    CONFIG_ID,
    DNS_NAME,
    NODE,
    POOL_ID,
    STORAGE_ID,
    TEXT,
    VMID,
    integer,
    one_of,
    print_size,
)
from ..tasks import Task
from .power import start_in_task

_CREATE = {
    **OPTIONS,
    "vmid": VMID.required,
    "pool": POOL_ID,
    "start": BOOLEAN,
    "storage": STORAGE_ID,
    "bwlimit": integer(0),
    "import-working-storage": STORAGE_ID.since(8, 3),
}
_CLONE = {
    "newid": VMID.required,
    "name": DNS_NAME,
    "description": TEXT,
    "full": BOOLEAN,
    "format": one_of("raw qcow2 vmdk"),
    "pool": POOL_ID,
    "snapname": CONFIG_ID,
    "storage": STORAGE_ID,
    "target": NODE,
    "bwlimit": integer(0),
}
_MIGRATE = {
    "target": NODE.required,
    "online": BOOLEAN,
    "targetstorage": TEXT,
    "with-local-disks": BOOLEAN,
    "with-conntrack-state": BOOLEAN.since(9),
    "bwlimit": integer(0),
}
_DESTROY = dict.fromkeys(("purge", "destroy-unreferenced-disks", "skiplock"), BOOLEAN)


def _check_may_allocate(call, vmid):
    if not call.may(f"/vms/{vmid}", "VM.Allocate", pool=call.get("pool")):
        raise ApiError("Permission check failed", 403)


def _check_pool(call):
    if call["pool"] and call["pool"] not in call.cluster.pools:
        raise ApiError(f"pool '{call['pool']}' does not exist")


def _reserve(call, vmid, guest, lock):
    vm = call.cluster.guests[vmid] = Vm(call.cluster, call.node, vmid, guest)
    vm.configure(lock=lock)
    return vm


@contextmanager
def _removed_on_failure(vm, complaint):
    try:
        yield
    except (ApiError, asyncio.CancelledError) as error:
        drives.free_all(vm)
        vm.delete()
        raise ApiError(f"{complaint} {str(error) or 'interrupted by signal'}") from None


@route("POST", "/nodes/{node}/qemu", _CREATE)
def create(call):
    vmid = int(call["vmid"])
    _check_pool(call)
    _check_may_allocate(call, vmid)
    options = settings.prepare(call)
    complaint = f"unable to create VM {vmid} -"
    if other := call.cluster.guests.get(vmid):
        what = "VM" if other.kind == "qemu" else "CT"
        raise ApiError(f"{complaint} {what} {vmid} already exists on node '{other.node.name}'")
    vm = _reserve(call, vmid, call.cluster.boot, "create")

    async def build(task):
        await task.work()
        vm.pending = {key: text for key, text in options.items() if text and key not in DRIVES}
        vm.config["template"] = options.get("template", "0")
        for key, text in options.items():
            settings.check_storable(key, text)
            if key in DRIVES:
                vm.pending[key] = await drives.realise(task, vm, key, text)
        vm.config, vm.pending, vm.pool = vm.pending, {}, call.get("pool")
        if "cipassword" in vm.config:
            settings.store_password(vm, vm.config["cipassword"])
        settings.add_defaults(vm)
        if call.flag("start"):
            start_in_task(call)

    return Task(call, "qmcreate", vmid, build, around=_removed_on_failure(vm, complaint)).upid


def _check_clone_privileges(call):
    call.require(f"/vms/{call['vmid']}", "VM.Clone")
    _check_may_allocate(call, call["newid"])


def _other_node(call):
    """Returns the node that `target` names, or None if the VM is to stay on its own."""
    name = call["target"]
    if name in ("", "localhost", call.node.name):
        return None
    if name not in call.cluster.nodes:
        raise ApiError(f"no such cluster node '{name}'")
    return call.cluster.nodes[name]


def _is_local(node, drive):
    return drives.has_volume(drive) and not node.store(drives.storage_of(drive)).storage.shared


def _check_clone(call):
    """Checks a clone, before its task and again in it. Returns (source VM, is a full clone)."""
    _check_pool(call)
    target = _other_node(call)
    store = drives.image_store(call, call["storage"]) if call["storage"] else None
    if store and target and not store.storage.shared:
        raise ApiError(f"can't clone to non-shared storage '{call['storage']}'")
    source = call.check_writable()
    if call["snapname"]:
        raise ApiError(f"snapshot '{call['snapname']}' does not exist")
    full = call.flag("full", not source.is_template)
    for name in ("storage", "format"):
        if name in call.parameters and not full:
            raise ApiError(f"parameter '{name}' not allowed for linked clones")
    found = drives.of(source.config)
    if target and any(_is_local(call.node, drive) for drive in found.values()):
        raise ApiError(f"can't clone VM to node '{target.name}' (VM uses local storage)")
    if call.node.find_guest(int(call["newid"]), "qemu"):
        raise ApiError(f"unable to create VM {call['newid']}: config file already exists")
    for key, drive in found.items():
        if drives.has_volume(drive) and not drives.is_cdrom(drive):
            storage = call["storage"] or drives.storage_of(drive)
            call.require(f"/storage/{storage}", "Datastore.AllocateSpace")
            if _is_linked(key, drive, full) and not call.node.volume(drive["file"]).is_base:
                raise ApiError(
                    f"Linked clone feature is not supported for '{drive['file']}' ({key})"
                )
    return source, full


def _is_linked(key, drive, full):
    return not (full or drives.is_cloud_init(drive) or key == "tpmstate0")


def _cloned_options(call, source):
    config = {key: text for key, text in source.config.items() if not key.startswith("unused")}
    config.pop("template", None)
    for key in filter(is_nic, source.config):
        config[key] = NET.print(NET.parse(config[key]) | {"macaddr": call.cluster.new_mac()})
    smbios = SMBIOS.parse(config.get("smbios1", ""))
    config["smbios1"] = SMBIOS.print(smbios | {"uuid": uuid.uuid4()})
    if "vmgenid" in config:
        config["vmgenid"] = str(uuid.uuid4())
    config["name"] = call["name"] or f"Copy-of-VM-{source.config.get('name', source.vmid)}"
    if call["description"].strip():
        config["description"] = call["description"].rstrip()
    return config


async def _clone_drive(call, task, vm, key, drive, full):
    volume = call.node.volume(drive["file"])
    linked = _is_linked(key, drive, full)
    task.log.append(
        f"create {'linked' if linked else 'full'} clone of drive {key} ({volume.volid})"
    )
    store = call.node.store(call["storage"] or volume.storage)
    if linked:
        made = await store.allocate(vm.vmid, volume.size, volume.format, base=volume)
    else:
        made = await drives.copy(task, volume, vm, store, call.get("format"))
    drive.pop("format", None)
    return DRIVE.print(drive | {"file": made.volid, "size": print_size(made.size)})


@route("POST", f"{QEMU}/clone", _CLONE, _check_clone_privileges)
def clone(call):
    """The new id is taken only inside the task, so two callers can both be told 200."""
    running = _check_clone(call)[0].running
    newid, patience = int(call["newid"]), call.cluster.limits.clone_lock

    async def build(task):
        source, full = _check_clone(call)
        task.log.append(f"creating a clone of VM {source.vmid} with ID {newid}")
        if newid in call.cluster.guests:
            path = f"/etc/pve/nodes/{call.node.name}/qemu-server/{newid}.conf"
            raise ApiError(f"close (rename) atomic file '{path}' failed: File exists")
        config = _cloned_options(call, source)
        vm = _reserve(call, newid, source.os.boot if source.os else call.cluster.boot, "clone")
        with _removed_on_failure(vm, "clone failed:"):
            await task.work()
            for key, drive in sorted(drives.of(config).items()):
                if drives.has_volume(drive) and not drives.is_cdrom(drive):
                    config[key] = await _clone_drive(call, task, vm, key, drive, full)
        vm.config, vm.pool, vm.node = config, call.get("pool"), _other_node(call) or call.node

    async def build_under_locks(task):
        async with (
            call.node.config_lock(int(call["vmid"]), patience, shared=not running),
            call.node.config_lock(newid, patience),
        ):
            await build(task)

    return Task(call, "qmclone", call["vmid"], build_under_locks).upid


@route("POST", f"{QEMU}/template", check=vm_needs("VM.Allocate"))
def make_template(call):
    if call.check_writable().is_template:
        raise ApiError("you can't convert a template to a template")
    if call.vm.running:
        raise ApiError("you can't convert a VM to template if VM is running")

    async def convert(task):
        async with call.writable_vm() as vm:
            await task.work()
            vm.config["template"] = "1"
            for key, drive in drives.of(vm.config).items():
                volume = drives.owned_volume(vm, drive)
                if volume and not drives.is_cloud_init(drive):
                    vm.node.store(volume.storage).make_base(volume)
                    vm.config[key] = DRIVE.print(drive | {"file": volume.volid})

    return Task(call, "qmtemplate", call["vmid"], convert).upid


def _local_drives(call, vm):
    local = {key: drive for key, drive in drives.of(vm.config).items() if _is_local(vm.node, drive)}
    for drive in local.values():
        flaw = None
        if drives.is_cdrom(drive):
            flaw = "local cdrom image"
        elif vm.running and not call.flag("with-local-disks") and not drives.is_cloud_init(drive):
            flaw = "can't live migrate attached local disks without with-local-disks option"
        if flaw:
            raise ApiError(f"can't migrate local disk '{drive['file']}': {flaw}")
    return local


def _move_volume(call, vm, drive, target):
    volume = vm.node.volume(drive["file"])
    pairs = [pair.rpartition(":") for pair in call["targetstorage"].split(",")]
    mapping = {old: new for old, _, new in pairs if new != "1"}
    store = target.store(mapping.get(volume.storage) or mapping.get("") or volume.storage)
    disk_format = volume.format if volume.format in store.storage.formats else "raw"
    suffix = "cloudinit" if drives.is_cloud_init(drive) else None
    moved = store.add_disk(vm.vmid, volume.size, disk_format, suffix)
    vm.node.store(volume.storage).free(volume.volid)
    return DRIVE.print(drive | {"file": moved.volid})


@route("POST", f"{QEMU}/migrate", _MIGRATE, vm_needs("VM.Migrate"))
def migrate(call):
    target = _other_node(call)
    if not target:
        raise ParameterError({"target": "target is local node."})
    if call.check_writable().running and not call.flag("online"):
        raise ApiError("can't migrate running VM without --online")

    async def move(task):
        async with call.writable_vm() as vm:
            vm.configure(lock="migrate")
            try:
                call.cluster.reach(target.name)
                local = _local_drives(call, vm)
                await task.work(call.cluster.delays.copy_disk)
                for key, drive in local.items():
                    vm.config[key] = _move_volume(call, vm, drive, target)
                vm.migrate(target.name)
            except ApiError as error:
                task.log.append(f"ERROR: {error}")
                raise ApiError("migration aborted") from None
            finally:
                vm.configure(lock=None)

    return Task(call, "qmigrate", call["vmid"], move).upid


def _check_destroy(call):
    vm = call.vm
    if vm.config.get("protection") == "1":
        raise ApiError(f"can't remove VM {vm.vmid} - protection mode enabled")
    if vm.ha is not None and not call.flag("purge"):
        raise ApiError(
            f"unable to remove VM {vm.vmid} - used in HA resources and purge parameter not set."
        )
    if vm.running:
        raise ApiError(f"VM {vm.vmid} is running - destroy failed")


@route("DELETE", QEMU, _DESTROY, vm_needs("VM.Allocate"))
def destroy(call):
    _check_destroy(call)

    async def remove(task):
        async with call.writable_vm() as vm:
            _check_destroy(call)
            await task.work()
            drives.free_all(vm, call.flag("destroy-unreferenced-disks"))
            vm.delete()

    return Task(call, "qmdestroy", call["vmid"], remove).upid
