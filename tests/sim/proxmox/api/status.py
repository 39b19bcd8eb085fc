"""Calls that read the state and settings of VMs and containers."""

from ..errors import ApiError
from ..options import as_shown
from ..routes import LXC, QEMU, route, vm_needs
from ..schema import BOOLEAN, CONFIG_ID

_AUDIT = vm_needs("VM.Audit")
_CONFIG = {"current": BOOLEAN, "snapshot": CONFIG_ID}
_CONTAINER_NUMBERS = {"console", "onboot", "protection", "swap", "template", "tty", "unprivileged"}
_CONTAINER_NUMBERS |= {"cores", "memory"}


def _summary(guest):
    entry = {"vmid": guest.vmid, "status": "running" if guest.running else "stopped"}
    entry.update(guest.figures(), cpus=guest.cpus, maxdisk=0)
    entry.update({key: guest.config[key] for key in ("lock", "tags") if key in guest.config})
    if guest.running:
        entry["pid"] = guest.pid
    if guest.is_template:
        entry["template"] = 1
    if guest.kind == "lxc":
        entry["type"] = "lxc"
    return entry


@route("GET", "/nodes/{node}/qemu", {"full": BOOLEAN})
def list_vms(call):
    return [
        _summary(vm) | ({"qmpstatus": vm.qmpstatus} if call.flag("full") else {})
        for vm in reversed(call.visible(call.node.guests("qemu")))
    ]


@route("GET", "/nodes/{node}/lxc")
def list_containers(call):
    return [_summary(container) for container in reversed(call.visible(call.node.guests("lxc")))]


@route("GET", f"{QEMU}/status/current", check=_AUDIT)
def vm_status(call):
    vm = call.vm
    status = _summary(vm) | {"qmpstatus": vm.qmpstatus}
    status["ha"] = {"managed": 0} if vm.ha is None else {"managed": 1, **vm.ha}
    return status | {"agent": 1} if vm.agent_enabled else status


@route("GET", f"{LXC}/status/current", check=_AUDIT)
def container_status(call):
    return _summary(call.container) | {"ha": {"managed": 0}}


def _config(call, guest):
    if call["snapshot"]:
        raise ApiError(f"snapshot '{call['snapshot']}' does not exist")
    config = guest.config if call.flag("current") else guest.future_config
    shown = {key: as_shown(key, text, call.release) for key, text in config.items()}
    return shown | {"digest": guest.digest}


@route("GET", f"{QEMU}/config", _CONFIG, _AUDIT, worker=False)
def vm_config(call):
    return _config(call, call.vm)


@route("GET", f"{LXC}/config", _CONFIG, _AUDIT, worker=False)
def container_config(call):
    config = _config(call, call.container)
    return config | {key: int(config[key]) for key in _CONTAINER_NUMBERS & set(config)}


@route("GET", f"{QEMU}/pending", check=_AUDIT, worker=False)
def vm_pending(call):
    vm = call.vm
    entries = {"digest": {"key": "digest", "value": vm.digest}}
    for field, options in (("value", vm.config), ("pending", vm.pending)):
        for key, text in options.items():
            entries.setdefault(key, {"key": key})[field] = as_shown(key, text, call.release)
    for key, force in vm.pending_deletes.items():
        entries.setdefault(key, {"key": key})["delete"] = 2 if force else 1
    return list(entries.values())


@route("GET", f"{LXC}/interfaces", check=_AUDIT, since=(8, 1))
def container_interfaces(call):
    # At first this call was not forwarded, so it saw only the node that was asked.
    node = call.node if call.release.since(8, 3) else call.entry_node
    container = node.find_guest(int(call["vmid"]), "lxc")
    if not container or not container.running:
        return None
    return [_container_interface(entry, call.release) for entry in container.interfaces]


def _container_interface(source, release):
    entry = {"name": source["name"], "hwaddr": source["hardware-address"]}
    addresses = []
    for address in source.get("ip-addresses", ()):
        family = "inet6" if address["ip-address-type"] == "ipv6" else "inet"
        entry[family] = f"{address['ip-address']}/{address['prefix']}"
        addresses.append(address | {"ip-address-type": family, "prefix": str(address["prefix"])})
    if release.since(8, 4):
        entry["hardware-address"] = entry["hwaddr"]
        if addresses:
            entry["ip-addresses"] = addresses
    return entry
