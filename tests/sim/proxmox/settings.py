"""Changing a VM's options: who may, how values are stored, and what must wait for a restart."""

import base64
import hashlib
import re
import uuid
from urllib.parse import unquote

from . import drives
from .errors import ApiError, ParameterError
from .options import (
    AGENT,
    BOOT,
    CLOUD_INIT,
    DRIVE,
    DRIVES,
    MEMORY,
    NET,
    OPTIONS,
    PRIVILEGE_OF,
    is_nic,
)
from .schema import check_parameters, integer, split_list

_ALWAYS_LIVE = {
    *CLOUD_INIT,
    *("cpulimit", "cpuunits", "description", "hookscript", "lock", "migrate_downtime"),
    *("migrate_speed", "name", "onboot", "protection", "shares", "startup", "tags"),
    "vmstatestorage",
}
_HOTPLUG_FEATURE = {"net": "network", "tablet": "usb", "usb": "usb", "vcpus": "cpu"}
_HOTPLUG_FEATURE |= {"memory": "memory", "scsi": "disk", "virtio": "disk"}
_FIXED_WHILE_RUNNING = ("aio", "cache", "discard", "iothread", "queues", "ro", "ssd")


def prepare(call):
    """Gives the options of a request, checked and in the form in which they are stored."""
    options = {key: text for key, text in call.parameters.items() if key in OPTIONS}
    if "cdrom" in options:
        options["ide2"] = f"{options.pop('cdrom')},media=cdrom"
    if not call.release.since(8, 1) and "memory" in options:
        check_parameters({"memory": options["memory"]}, {"memory": integer(16)}, call.release)
    _check_ssh_keys(unquote(options.get("sshkeys", "")))
    for key, text in options.items():
        check_privilege(call, key, text)
        if key in DRIVES:
            drives.check_request(call, key, DRIVE.parse(text))
    return {key: _normalised(call.cluster, key, text) for key, text in options.items()}


def _check_ssh_keys(text):
    def is_key(kind, data):
        try:
            return base64.b64decode(data, validate=True)[4:].startswith(kind.encode())
        except ValueError:
            return False

    for words in filter(None, (line.split() for line in text.split("\n"))):
        if not any(map(is_key, words, words[1:])):
            raise ApiError("SSH public key validation error")


def check_privilege(call, key, text):
    if call.is_root:
        return
    privileges = [PRIVILEGE_OF[key]]
    if privileges == [None]:
        raise ApiError(f"only root can set '{key}' config")
    is_device = text and re.fullmatch(r"(serial|usb|hostpci)\d+", key)
    if is_device and not re.search("socket|spice|mapping=", text):
        raise ApiError(f"only root can set '{key}' config for real devices")
    if key in CLOUD_INIT:
        privileges.append("VM.Config.Network")
    elif key in DRIVES and ("media=cdrom" in text or "cloudinit" in text):
        privileges = ["VM.Config.CDROM"]
    call.require(f"/vms/{call['vmid']}", *privileges, pool=call.get("pool"))
    if key == "startup":
        call.require("/", "Sys.Modify")
    if is_nic(key) and call.release.since(8) and (bridge := NET.parse(text).get("bridge")):
        call.require(f"/sdn/zones/localnetwork/{bridge}", "SDN.Use")


def _normalised(cluster, key, text):
    if is_nic(key):
        nic = NET.parse(text)
        return NET.print(nic | {"macaddr": nic.get("macaddr") or cluster.new_mac()})
    if key == "tags":
        return ";".join(sorted(set(split_list(text.lower())))) or " "
    if key == "description":
        return text.rstrip()
    if key == "vmgenid" and text == "1":
        return str(uuid.uuid4())
    if key == "boot" and (order := BOOT.parse(text).get("order")):
        return _boot_order(split_list(order))
    return text


def _boot_order(devices):
    return f"order={';'.join(devices)}" if devices else " "


def is_windows(config):
    return config.get("ostype", "").startswith("w")


def store_password(vm, password):
    vm.cloud_init_password = password
    hashed = f"$5$simulated${hashlib.sha256(password.encode()).hexdigest()}"
    vm.config["cipassword"] = password if is_windows(vm.config) else hashed


def check_storable(key, text):
    if key not in ("description", "cipassword") and re.search(r"[\r\n]", text):
        raise ApiError(f"unable to parse value of '{key}' - property contains a line feed")


def check_balloon(config):
    if int(config.get("balloon", 0)) > int(MEMORY.parse(config.get("memory", "512"))["current"]):
        raise ApiError("balloon value too large (must be smaller than assigned memory)")


def add_defaults(vm):
    """Adds the options that Proxmox gives a new VM, such as its boot order and UUID."""
    found = drives.of(vm.config)
    cdroms = [key for key in found if found[key].get("media") == "cdrom"]
    disks = [key for key in found if key not in (*cdroms, "efidisk0", "tpmstate0")]
    nics = [f"net{index}" for index in vm.nics()]
    vm.config.setdefault("boot", _boot_order([*disks[:1], *cdroms[:1], *nics[:1]]))
    vm.config.setdefault("vmgenid", str(uuid.uuid4()))
    if "uuid=" not in vm.config.setdefault("smbios1", ""):
        vm.config["smbios1"] = f"uuid={uuid.uuid4()},{vm.config['smbios1']}".rstrip(",")
    machine = vm.config.get("machine", "pc")
    if is_windows(vm.config) and machine in ("pc", "q35"):
        vm.config["machine"] = f"pc-{'q35' if machine == 'q35' else 'i440fx'}-7.2"
    vm.config["meta"] = "creation-qemu=7.2.0,ctime=1700000000"


async def update(task, vm, options, deletions=(), force=False):
    """Stages the changes one by one, then applies those that the VM's state allows."""
    for key in deletions:
        _stage_deletion(task, vm, key, force)
    for key, text in options.items():
        await _stage(task, vm, key, text, {*options, *vm.config, *vm.pending} - {*deletions})
    if "boot" in options:
        vm.pending["boot"] = options["boot"]
    for key in [key for key, text in vm.pending.items() if vm.config.get(key) == text]:
        del vm.pending[key]
    apply_pending(vm, {*options, *deletions} if vm.running else None)


def _boot_devices(vm):
    return split_list(BOOT.parse(vm.future_config.get("boot", "")).get("order"))


def _stage_deletion(task, vm, key, force):
    if key not in vm.config and key not in vm.pending:
        task.log.append(f"cannot delete '{key}' - not set in current configuration!")
        return
    if (key in DRIVES or key.startswith("unused")) and vm.config.get("protection") == "1":
        raise ApiError(f"can't remove drive '{key}' - protection mode enabled")
    if key in (devices := _boot_devices(vm)):
        vm.pending["boot"] = _boot_order([device for device in devices if device != key])
    staged = vm.pending.pop(key, None)
    if staged and key in DRIVES:
        drives.detach(vm, staged)
    if key.startswith("unused"):
        drives.detach(vm, vm.config.pop(key), destroy=True)
    elif key in vm.config:
        vm.pending_deletes[key] = force


async def _stage(task, vm, key, text, existing):
    check_storable(key, text)
    vm.pending_deletes.pop(key, None)
    if key == "cipassword":
        store_password(vm, text)
        return
    if key == "boot":
        for device in split_list(BOOT.parse(text).get("order")):
            if device not in existing:
                raise ApiError(f"invalid bootorder: device '{device}' does not exist'")
    if key in DRIVES:
        text = await drives.realise(task, vm, key, text)
        drive, devices = DRIVE.parse(text), _boot_devices(vm)
        if key in vm.pending and DRIVE.parse(vm.pending[key])["file"] != drive["file"]:
            drives.detach(vm, vm.pending[key])
        if devices and key not in devices and drives.is_cdrom(drive):
            vm.pending["boot"] = _boot_order([*devices, key])
    vm.pending[key] = text


def apply_pending(vm, hot_plug=None):
    """Applies all pending changes; with `hot_plug`, those of these keys that can be made live."""
    errors = {}
    for key, new in [*dict.fromkeys(vm.pending_deletes).items(), *vm.pending.items()]:
        try:
            if hot_plug is None or (key in hot_plug and _can_change_live(vm, key, new)):
                _commit(vm, key, new)
        except ApiError as error:
            errors[key] = f"hotplug problem - {error}\n"
    drives.drop_unused_in_use(vm)
    if vm.running and vm.os:
        vm.os.report()
    vm.changed()
    if errors:
        raise ParameterError(errors)


def _commit(vm, key, new):
    destroy = vm.pending_deletes.pop(key, False)
    vm.pending.pop(key, None)
    old = vm.config.pop(key, None)
    if key in DRIVES and old and (not new or DRIVE.parse(new)["file"] != DRIVE.parse(old)["file"]):
        drives.detach(vm, old, destroy)
    if new:  # an empty value is written to the file, but never read back
        vm.config[key] = new


def _can_change_live(vm, key, new):
    old = vm.config.get(key)
    if key in _ALWAYS_LIVE:
        return True
    if key == "hotplug":
        return not re.search("cpu|memory", f"{old} {new}")
    if key == "balloon":
        return (old == "0") == (new == "0")
    if key == "agent" and old and new:
        before, after = (AGENT.parse(text) | {"fstrim_cloned_disks": ""} for text in (old, new))
        return before == after
    if key in DRIVES and old and new:
        before, after = DRIVE.parse(old), DRIVE.parse(new)
        if before.get("media", "disk") != after.get("media", "disk"):
            raise ApiError("unable to change media type")
        if after.get("media") == "cdrom":
            return True
        if before["file"] == after["file"] and key not in ("efidisk0", "tpmstate0"):
            return all(before.get(name) == after.get(name) for name in _FIXED_WHILE_RUNNING)
    if is_nic(key) and old and new:
        before, after = NET.parse(old), NET.parse(new)
        if all(before.get(k) == after.get(k) for k in ("model", "macaddr", "queues", "mtu")):
            return True
    features = vm.config.get("hotplug", "1").replace("1", "network,disk,usb")
    return _HOTPLUG_FEATURE.get(key.rstrip("0123456789")) in split_list(features)
