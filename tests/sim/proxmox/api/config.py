"""Calls that change an existing VM's options and disks."""

from .. import drives, settings
from ..errors import ApiError, ParameterError
from ..options import DRIVE, DRIVES, OPTIONS
from ..routes import QEMU, route, vm_needs
from ..schema import (
    BOOLEAN,
    CONFIG_ID,
    DIGEST,
    STORAGE_ID,
    Value,
    integer,
    list_of,
    matching,
    one_of,
    parse_size,
    print_size,
    split_list,
)
from ..tasks import NoTask, Task

_KINDS = ("Disk", "CDROM", "CPU", "Memory", "Network", "HWType", "Options", "Cloudinit")
_MAY_CONFIGURE = vm_needs(*(f"VM.Config.{kind}" for kind in _KINDS))
_UPDATE = {
    **OPTIONS,
    "delete": list_of(CONFIG_ID),
    "revert": list_of(CONFIG_ID),
    "digest": DIGEST,
    "force": BOOLEAN,
    "skiplock": BOOLEAN,
}
_DISK = Value(choices=tuple(DRIVES)).required
_RESIZE = {
    "disk": _DISK,
    "size": matching(r"\+?\d+(\.\d+)?[KMGT]?").required,
    "digest": DIGEST,
    "skiplock": BOOLEAN,
}
_MOVE = {
    "disk": _DISK,
    "storage": STORAGE_ID.required,
    "format": one_of("raw qcow2 vmdk"),
    "delete": BOOLEAN,
    "digest": DIGEST,
    "bwlimit": integer(0),
}


def _named_options(call, parameter):
    names = ["ide2" if name == "cdrom" else name for name in split_list(call[parameter])]
    for name in names:
        if name in call.parameters:
            flaw = f"you can't use '-{name}' and -{parameter} {name}' at the same time"
            raise ParameterError({"delete": flaw})
        if name not in OPTIONS:
            raise ParameterError({parameter: f"unknown option '{name}'"})
    return names


def _plan_update(call):
    """Checks the request, and gives the work that it asks for."""
    deletions, reverts = _named_options(call, "delete"), _named_options(call, "revert")
    options = settings.prepare(call)
    if not (options or deletions or reverts):
        raise ApiError("no options specified")
    for key in deletions:
        settings.check_privilege(call, key, call.vm.future_config.get(key, ""))

    async def update(task):
        async with call.writable_vm() as vm:
            settings.check_balloon(vm.future_config | options)
            task.log.append(f"update VM {vm.vmid}")
            await task.work()
            for key in reverts:
                vm.pending.pop(key, None)
                vm.pending_deletes.pop(key, None)
            await settings.update(task, vm, options, deletions, call.flag("force"))

    return update


@route("PUT", f"{QEMU}/config", _UPDATE, _MAY_CONFIGURE)
async def update_now(call):
    await _plan_update(call)(NoTask())


@route(
    "POST",
    f"{QEMU}/config",
    {
        **_UPDATE,
        "background_delay": integer(1, 30),
        "import-working-storage": STORAGE_ID.since(8, 3),
    },
    _MAY_CONFIGURE,
)
async def update_in_task(call):
    update = _plan_update(call)
    if call.release.since(9):
        call.check_writable()
    task = Task(call, "qmconfig", call["vmid"], update)
    if not call["background_delay"]:
        return task.upid
    complaint = f"failed to update VM {call['vmid']}: "
    return await task.result_within(int(call["background_delay"]), complaint)


@route(
    "PUT",
    f"{QEMU}/unlink",
    {"idlist": list_of(CONFIG_ID).required, "force": BOOLEAN},
    vm_needs("VM.Config.Disk"),
)
async def unlink(call):
    call.parameters["delete"] = call["idlist"]
    await update_now(call)


@route("PUT", f"{QEMU}/cloudinit", check=vm_needs("VM.Config.Cloudinit"))
async def regenerate_cloud_init(call):
    """A simulated guest reads its settings at each start, so only the checks are left."""
    async with call.writable_vm():
        return None


def _disk(call, vm, verb):
    if call["disk"] not in vm.config:
        raise ApiError(f"disk '{call['disk']}' does not exist")
    drive = DRIVE.parse(vm.config[call["disk"]])
    if drives.is_cdrom(drive) or (verb == "resize" and drives.is_cloud_init(drive)):
        raise ApiError(f"you can't {verb} a cdrom")
    return drive, vm.node.volume(drive["file"])


@route("PUT", f"{QEMU}/resize", _RESIZE, vm_needs("VM.Config.Disk"))
async def resize(call):
    async def grow(task):
        async with call.writable_vm() as vm:
            drive, volume = _disk(call, vm, "resize")
            call.require(f"/storage/{volume.storage}", "Datastore.AllocateSpace")
            size = parse_size(call["size"]) + (volume.size if call["size"][0] == "+" else 0)
            if size < volume.size:
                raise ApiError("shrinking disks is not supported")
            await task.work()
            if size > volume.size:
                volume.size = size
                vm.config[call["disk"]] = DRIVE.print(drive | {"size": print_size(size)})

    if call.release.since(8):
        return Task(call, "resize", call["vmid"], grow).upid
    return await grow(NoTask())


@route("POST", f"{QEMU}/move_disk", _MOVE, vm_needs("VM.Config.Disk"))
def move_disk(call):
    store = drives.image_store(call, call["storage"])
    _, old = _disk(call, call.check_writable(), "move")
    if old.storage == call["storage"] and call.get("format", old.format) == old.format:
        raise ApiError("you can't move to the same storage with same format")

    async def move(task):
        async with call.writable_vm() as vm:
            drive, volume = _disk(call, vm, "move")
            try:
                moved = await drives.copy(task, volume, vm, store, call.get("format"))
            except ApiError as error:
                raise ApiError(f"storage migration failed: {error}") from None
            drives.detach(vm, vm.config[call["disk"]], destroy=call.flag("delete"))
            drive.pop("format", None)
            vm.config[call["disk"]] = DRIVE.print(drive | {"file": moved.volid})

    return Task(call, "qmmove", call["vmid"], move).upid
