"""A VM's drives: making, copying and detaching the volumes behind them."""

import itertools
import re

from .errors import ApiError, ParameterError
from .options import DRIVE, DRIVES
from .schema import parse_size, print_size
from .storage import Volume

_NEW_DISK = re.compile(r"([^/:\s]+):(\d+(?:\.\d+)?)")
_SMALL_DISK = 4 << 20


def of(config):
    """A config's drives, parsed, in the order in which the server looks for one to boot."""
    return {key: DRIVE.parse(config[key]) for key in DRIVES if key in config}


def is_cloud_init(drive):
    return bool(re.search(r"[:/](vm-\d+-)?cloudinit(\.\w+)?$", drive["file"]))


def is_cdrom(drive):
    """Says whether a drive is a CD-ROM other than the cloud-init drive."""
    return drive.get("media") == "cdrom" and not is_cloud_init(drive)


def has_volume(drive):
    return drive["file"] not in ("none", "cdrom") and not drive["file"].startswith("/")


def storage_of(drive):
    return drive["file"].partition(":")[0]


def image_store(call, name):
    call.require(f"/storage/{name}", "Datastore.AllocateSpace")
    store = call.node.store(name)
    if "images" not in store.storage.content:
        raise ParameterError({"storage": f"storage '{name}' does not support vm images"})
    return store


def check_request(call, key, drive):
    """Makes the checks on a drive that Proxmox makes before it starts a task."""
    new = _NEW_DISK.fullmatch(drive["file"])
    if flaw := _find_flaw(key, drive, new):
        raise ParameterError({key: flaw})
    if new:
        image_store(call, new[1])
    for path in (drive["file"], drive.get("import-from", "")):
        if path.startswith("/") and not call.is_root:
            raise ApiError("Only root can pass arbitrary filesystem paths.")
    source = drive.get("import-from", "")
    if wrong := re.match(r"[^:/]+:(iso|vztmpl|snippets)/", source):
        flaw = f"{source} has wrong type '{wrong[1]}' - needs to be 'images' or 'import'"
        raise ParameterError({key: flaw})


def _find_flaw(key, drive, new):
    if drive.get("media") == "cdrom" and key.startswith("virtio"):
        return "unable to parse drive options"
    if ":iso/" in drive["file"] and drive.get("media") != "cdrom":
        return "explicit 'media=cdrom' is required for iso images"
    if "import-from" in drive and not (new and float(new[2]) == 0):
        return "'import-from' requires special syntax - use <storage ID>:0,import-from=<source>"
    return None


async def realise(task, vm, key, text):
    """Makes or finds the volume that a drive asks for, and gives the drive as it is stored."""
    drive = DRIVE.parse(text)
    if not has_volume(drive):
        drive.pop("size", None)
        return DRIVE.print(drive)
    store = vm.node.store(storage_of(drive))
    if is_cloud_init(drive):
        _check_only_cloud_init_drive(vm, key)
    if drive["file"].endswith(":cloudinit"):
        disk_format = drive.pop("format", "qcow2" if store.storage.path else "raw")
        volume = await store.allocate(vm.vmid, _SMALL_DISK, disk_format, "cloudinit")
        drive.update(file=volume.volid, media="cdrom")
    elif new := _NEW_DISK.fullmatch(drive["file"]):
        volume = await _make_disk(task, vm, store, key, drive, int(float(new[2]) * (1 << 30)))
        if vm.is_template:
            store.make_base(volume)
        drive.update(file=volume.volid, size=print_size(volume.size))
    else:
        volume = store.volume(drive["file"])
        if volume.content == "images" and drive.get("format", volume.format) != volume.format:
            raise ApiError(
                f"drive '{key}' - volume '{volume.volid}' - 'format={drive['format']}' option "
                f"different from storage format '{volume.format}'"
            )
        return DRIVE.print(drive | {"size": print_size(volume.size)})
    task.log.append(f"{key}: successfully created disk '{DRIVE.print(drive)}'")
    return DRIVE.print(drive)


def _check_only_cloud_init_drive(vm, key):
    for other, drive in of(vm.config | vm.pending).items():
        if other != key and is_cloud_init(drive):
            raise ApiError(f"{key} - cloud-init drive is already attached at '{other}'")


async def _make_disk(task, vm, store, key, drive, size):
    disk_format = drive.pop("format", None)
    if source := drive.pop("import-from", None):
        try:
            return await copy(task, vm.node.volume(source), vm, store, disk_format)
        except ApiError as error:
            raise ApiError(f"cannot import from '{source}' - {error}") from None
    if key == "efidisk0" and store.storage.path:
        size = (528 if drive.get("efitype") == "4m" else 128) << 10
    elif key in ("efidisk0", "tpmstate0"):
        size = _SMALL_DISK
    return await store.allocate(vm.vmid, size, disk_format)


async def copy(task, source, vm, store, disk_format=None):
    """Copies a volume into a new disk of a VM, in a format that the storage can hold."""
    disk_format = disk_format or source.format
    if disk_format not in store.storage.formats:
        disk_format = "raw"
    size = vm.node.store(source.storage).image_size(source)
    suffix = "cloudinit" if is_cloud_init({"file": source.volid}) else None
    volume = await store.allocate(vm.vmid, size, disk_format, suffix)
    try:
        await task.work(0 if suffix else vm.cluster.delays.copy_disk)
    except BaseException:
        store.free(volume.volid)
        raise
    return volume


def adopt_volumes(vm):
    """Enters the disks that a config names into their storage."""
    unused = [{"file": text} for key, text in vm.config.items() if key.startswith("unused")]
    for drive in [*of(vm.config).values(), *unused]:
        if has_volume(drive) and not is_cdrom(drive):
            volid, size = drive["file"], parse_size(drive.get("size", "4M"))
            disk_format = volid.rpartition(".")[2] if "/" in volid and "." in volid else "raw"
            volume = Volume(volid, "images", disk_format, size, vm.vmid)
            vm.node.store(volume.storage).disks.setdefault(volid, volume)


def owned_volume(vm, drive):
    store = vm.node.stores.get(storage_of(drive))
    volume = store.disks.get(drive["file"]) if store else None
    return volume if volume and volume.vmid == vm.vmid else None


def detach(vm, text, destroy=False):
    """A disk of the VM's own becomes unusedN, unless it is to be destroyed."""
    drive = DRIVE.parse(text)
    volume = owned_volume(vm, drive)
    if volume and (destroy or is_cloud_init(drive)):
        vm.node.store(volume.storage).free(volume.volid)
    elif volume:
        add_unused(vm, volume.volid)


def add_unused(vm, volid):
    key = next(
        f"unused{n}" for n in itertools.count() if vm.config.get(f"unused{n}", volid) == volid
    )
    vm.config[key] = volid
    return key


def drop_unused_in_use(vm):
    in_use = {drive["file"] for config in (vm.config, vm.pending) for drive in of(config).values()}
    for key in [key for key, text in vm.config.items() if key[:6] == "unused" and text in in_use]:
        del vm.config[key]


def free_all(vm, unreferenced=True):
    """Destroys the disks that a VM owns; unless `unreferenced`, only those that it names."""
    texts = [*vm.config.values(), *vm.pending.values()]
    doomed = [
        (store, volid)
        for store in vm.node.stores.values()
        for volid, volume in store.disks.items()
        if volume.vmid == vm.vmid and (unreferenced or any(volid in text for text in texts))
    ]
    for store, volid in doomed:
        store.check_unused_as_base(volid)
    for store, volid in doomed:
        store.free(volid)
