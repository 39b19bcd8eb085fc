"""The few uses of qm and pvesm that clients make over SSH."""

from . import drives
from .access import ROOT
from .api.config import update_now
from .errors import ApiError
from .options import OPTIONS
from .routes import Call
from .schema import VMID, check_parameters
from .tasks import NoTask


async def run(cluster, node, words):
    """Gives a command's output."""

    def call(vmid, flags):
        options = {
            flag.lstrip("-"): value for flag, value in zip(flags[::2], flags[1::2], strict=False)
        }
        return Call(cluster, node, cluster.access.accounts[ROOT], options | {"vmid": vmid})

    match words:
        case ["pvesm", "apiinfo"]:
            return "APIVER 11\nAPIAGE 2"
        case ["pvesm", "path", volid]:
            return node.store(volid.partition(":")[0]).path_on_node(volid)
        case ["qm", "disk", "import", vmid, path, storage, *flags] | [
            "qm",
            "importdisk",
            vmid,
            path,
            storage,
            *flags,
        ]:
            return await _import_disk(call(vmid, flags), path, storage)
        case ["qm", "set", vmid, *flags]:
            update = call(vmid, flags)
            check_parameters(update.parameters, {**OPTIONS, "vmid": VMID}, cluster.release)
            await update_now(update)
            return f"update VM {vmid}: {' '.join(flags)}"
    raise ApiError(f"the simulator has no command '{' '.join(words)}'")


async def _import_disk(call, path, storage):
    sources = [
        volume
        for store in call.node.stores.values()
        for volume in store.volumes()
        if store.path_on_node(volume.volid) == path
    ]
    if not sources:
        raise ApiError(f"{path}: non-existent or non-regular file")
    async with call.writable_vm() as vm:
        store = drives.image_store(call, storage)
        volume = await drives.copy(NoTask(), sources[0], vm, store, call.get("format", "raw"))
        key = drives.add_unused(vm, volume.volid)
    result = f"Successfully imported disk as '{key}:{volume.volid}'"
    if call.release.since(8, 3):
        result = f"{key}: successfully imported disk '{volume.volid}'"
    return f"importing disk '{path}' to VM {vm.vmid} ...\n{result}"
