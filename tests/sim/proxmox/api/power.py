"""Calls that start and stop VMs, directly or through the HA manager."""

import asyncio

from .. import drives, settings
from ..errors import ApiError
from ..routes import QEMU, needs, route, vm_needs
from ..schema import BOOLEAN, CONFIG_ID, TEXT, integer, list_of, one_of, split_list
from ..tasks import NoTask, Task

_POWER = vm_needs("VM.PowerMgmt")
_COMMON = {"timeout": integer(0), "skiplock": BOOLEAN}
_HA = "/cluster/ha/resources"
_HA_SETTINGS = {
    "state": one_of("started stopped enabled disabled ignored"),
    "group": CONFIG_ID,
    "comment": TEXT,
}


def _check_volumes(vm):
    for drive in drives.of(vm.config).values():
        if drives.has_volume(drive) and not drives.is_cloud_init(drive):
            vm.node.volume(drive["file"])
    if any(map(drives.is_cloud_init, drives.of(vm.config).values())):
        for part in split_list(vm.config.get("cicustom")):
            vm.node.volume(part.partition("=")[2])


async def _start(task, vm):
    if vm.is_template:
        raise ApiError("you can't start a vm if it's a template")
    if vm.running:
        raise ApiError(f"VM {vm.vmid} already running")
    settings.apply_pending(vm)
    _check_volumes(vm)
    await task.work(vm.cluster.delays.start)
    vm.start()


async def _shut_down(task, vm):
    if vm.running:
        await task.work(vm.cluster.delays.shutdown)
        _power_off(vm)


def _power_off(vm):
    vm.stop()
    settings.apply_pending(vm)


def _power_task(call, kind, action, ha_state=None):
    managed = call.vm.ha is not None and call.vm.ha["state"] != "ignored"

    async def act(task):
        async with call.writable_vm() as vm:
            await action(task, vm)

    async def ask_manager(_):
        _set_ha(call.vm, {"state": ha_state})

    if managed and ha_state:
        kind = "hastart" if ha_state == "started" else "hastop"
        return Task(call, kind, call["vmid"], ask_manager).upid
    return Task(call, kind, call["vmid"], act).upid


@route("POST", f"{QEMU}/status/start", _COMMON, _POWER)
def start_in_task(call):
    return _power_task(call, "qmstart", _start, "started")


@route("POST", f"{QEMU}/status/stop", {**_COMMON, "overrule-shutdown": BOOLEAN.since(8, 2)}, _POWER)
def stop(call):
    if call.flag("overrule-shutdown"):
        for task in call.cluster.tasks.values():
            if (task.kind, task.subject) == ("qmshutdown", call["vmid"]):
                task.interrupt()

    async def act(task, vm):
        await task.work()
        _power_off(vm)

    return _power_task(call, "qmstop", act, "stopped")


def _check_not_paused(call):
    if call.vm.qmpstatus == "paused" and not call.flag("forceStop"):
        raise ApiError("VM is paused - cannot shutdown")


@route("POST", f"{QEMU}/status/shutdown", {**_COMMON, "forceStop": BOOLEAN}, _POWER)
def shut_down(call):
    _check_not_paused(call)
    return _power_task(call, "qmshutdown", _shut_down, "stopped")


@route("POST", f"{QEMU}/status/reboot", {"timeout": integer(0)}, _POWER)
def reboot(call):
    _check_not_paused(call)
    if not call.vm.running:
        raise ApiError(f"VM {call['vmid']} not running")

    async def act(task, vm):
        await _shut_down(task, vm)
        await _start(task, vm)

    return _power_task(call, "qmreboot", act)


def _add_instant_action(name, action):
    async def act(task, vm):
        if not vm.running:
            raise ApiError(f"VM {vm.vmid} not running")
        await task.work()
        action(vm)

    @route("POST", f"{QEMU}/status/{name}", {"skiplock": BOOLEAN}, _POWER)
    def run(call):
        return _power_task(call, f"qm{name}", act)


_add_instant_action("reset", lambda vm: vm.reboot_inside())
_add_instant_action("suspend", lambda vm: vm.pause())
_add_instant_action("resume", lambda vm: vm.resume())


def _set_ha(vm, changes):
    """Changes a VM's HA settings. The HA manager acts on them later, with no task to follow."""

    async def manage():
        await asyncio.sleep(vm.cluster.delays.ha_manager)
        async with vm.node.config_lock(vm.vmid):
            state = (vm.ha or {}).get("state")
            if state in ("started", "enabled") and not vm.running:
                await _start(NoTask(), vm)
            elif state in ("stopped", "disabled") and vm.running:
                _power_off(vm)

    vm.ha = {"state": "started"} | (vm.ha or {}) | changes
    vm.cluster.spawn(manage())


def _ha_guest(call, managed=True):
    vmid = call["sid"].removeprefix("vm:")
    vm = call.cluster.guests.get(int(vmid)) if vmid.isdigit() else None
    if not vm or (managed and vm.ha is None):
        raise ApiError(f"no such resource 'vm:{vmid}'")
    return vm


def _ha_changes(call):
    if "group" in call.parameters and call.release.since(9):
        raise ApiError("invalid parameter 'group': ha groups have been migrated to rules")
    return {key: call[key] for key in _HA_SETTINGS if key in call.parameters}


def _ha_entry(vm):
    return {"sid": f"vm:{vm.vmid}", "type": "vm", "digest": "0" * 40, **vm.ha}


@route("GET", _HA, {"type": TEXT}, needs("/", "Sys.Audit"), worker=False)
def list_ha_resources(call):
    return [_ha_entry(vm) for vm in call.cluster.guests.values() if vm.ha is not None]


@route("GET", _HA + "/{sid}", check=needs("/", "Sys.Audit"), worker=False)
def read_ha_resource(call):
    return _ha_entry(_ha_guest(call))


@route("POST", _HA, {"sid": TEXT.required, "type": TEXT, **_HA_SETTINGS}, needs("/", "Sys.Console"))
def add_ha_resource(call):
    vm = _ha_guest(call, managed=False)
    if vm.ha is not None:
        raise ApiError(f"create resource failed: resource ID 'vm:{vm.vmid}' already defined")
    _set_ha(vm, _ha_changes(call))


@route(
    "PUT", _HA + "/{sid}", {"delete": list_of(CONFIG_ID), **_HA_SETTINGS}, needs("/", "Sys.Console")
)
def update_ha_resource(call):
    vm = _ha_guest(call)
    for key in split_list(call["delete"]):
        vm.ha.pop(key, None)
    _set_ha(vm, _ha_changes(call))


@route("DELETE", _HA + "/{sid}", {"purge": BOOLEAN.since(9)}, needs("/", "Sys.Console"))
def remove_ha_resource(call):
    _ha_guest(call).ha = None
