"""The options of a VM: what each may hold, and which privilege it takes to set it."""

import re
from dataclasses import replace

from .schema import (
    BOOLEAN,
    CONFIG_ID,
    DNS_NAME,
    STORAGE_ID,
    TEXT,
    URL_ENCODED,
    VOLUME_ID,
    Properties,
    Value,
    address,
    formatted,
    integer,
    list_of,
    matching,
    number,
    one_of,
)

_RANGES = matching(r"\d+(-\d+)?(;\d+(-\d+)?)*")
_UUID = r"[a-fA-F0-9]{8}(-[a-fA-F0-9]{4}){3}-[a-fA-F0-9]{12}"
_MODELS = one_of(
    "e1000 e1000-82540em e1000-82544gc e1000-82545em e1000e i82551 i82557b i82559er "
    "ne2k_isa ne2k_pci pcnet rtl8139 virtio vmxnet3"
)


def _each(names, value):
    return dict.fromkeys(names.split(), value)


def _numbered(name, count, value):
    return {f"{name}{index}": value for index in range(count)}


AGENT = Properties(
    {
        "enabled": BOOLEAN.required,
        **_each("fstrim_cloned_disks freeze-fs-on-backup", BOOLEAN),
        **_each("freeze-fs guest-fsfreeze", BOOLEAN.since(9)),
        "type": one_of("virtio isa"),
    },
    "enabled",
)
NET = Properties(
    {
        "model": _MODELS.required,
        "macaddr": formatted(
            r"(?i)[0-9a-f][02468ace](:[0-9a-f]{2}){5}",
            "value does not look like a valid unicast MAC address",
        ),
        "bridge": formatted(r"[-\w.]+", "invalid bridge id '{}'"),
        **_each("firewall link_down", BOOLEAN),
        "mtu": integer(1, 65520),
        "queues": integer(0, 64),
        "rate": number(0),
        "tag": integer(1, 4094),
        "trunks": _RANGES,
    },
    "model",
    aliases=dict.fromkeys(_MODELS.choices, "macaddr"),
    key_is_value_of="model",
)
IP_CONFIG = Properties(
    {
        "ip": address(4, prefix=True, words="dhcp manual"),
        "gw": address(4),
        "ip6": address(6, prefix=True, words="dhcp manual auto"),
        "gw6": address(6),
    }
)
BOOT = Properties({"legacy": matching("[acdn]{1,4}"), "order": TEXT}, "legacy")
SMBIOS = Properties(
    {
        "uuid": matching(_UUID),
        "base64": BOOLEAN,
        **_each("family manufacturer product serial sku version", matching(r"[A-Za-z0-9+/]+=?=?")),
    }
)
MEMORY = Properties({"current": integer(16).required}, "current")

_VOLUME = {
    "file": formatted(
        r"(?i)none|cdrom|/.*|[a-z][a-z0-9_.-]*[a-z0-9]:.+", "unable to parse volume ID '{}'"
    ).required,
    "format": one_of("raw qcow qed qcow2 vmdk cloop"),
    "import-from": TEXT,
    "size": formatted(r"\d+(\.\d+)?[KMGT]?", "value does not look like a valid disk size"),
}
_DISK = {
    **_VOLUME,
    **_each("backup detect_zeroes replicate shared snapshot", BOOLEAN),
    **_each("bps bps_rd bps_wr iops iops_rd iops_wr iops_max iops_rd_max iops_wr_max", integer()),
    **_each("mbps mbps_rd mbps_wr mbps_max mbps_rd_max mbps_wr_max", number()),
    **{
        f"{unit}{direction}_max_length": integer(1)
        for unit in ("bps", "iops")
        for direction in ("", "_rd", "_wr")
    },
    "aio": one_of("native threads io_uring"),
    "cache": one_of("none writethrough writeback unsafe directsync"),
    "discard": one_of("ignore on"),
    "media": one_of("cdrom disk"),
    "rerror": one_of("ignore report stop"),
    "werror": one_of("enospc ignore report stop"),
    "serial": replace(URL_ENCODED, max_length=60),
}
_EMULATED = {"ssd": BOOLEAN, "wwn": matching("0x[0-9a-fA-F]{16}")}


def _drive(keys):
    return Properties(keys, "file", aliases={"volume": "file"})


DRIVE = _drive({**_DISK, **_EMULATED, **_each("iothread ro scsiblock pre-enrolled-keys", BOOLEAN)})
"""Reads and prints a drive of any kind; the formats below check them."""

_IDE = _drive({**_DISK, **_EMULATED, "model": replace(URL_ENCODED, max_length=120)})
_SCSI = _drive(
    {
        **_DISK,
        **_EMULATED,
        **_each("iothread ro scsiblock", BOOLEAN),
        "queues": integer(2),
        "product": matching(r"[-\w\s]{0,16}").since(8, 2),
        "vendor": matching(r"[-\w\s]{0,8}").since(8, 2),
    }
)
_EFI_DISK = _drive(
    {
        **_VOLUME,
        "efitype": one_of("2m 4m"),
        "pre-enrolled-keys": BOOLEAN,
        "ms-cert": one_of("2011 2023 2023w 2023k").since(8, 4),
    }
)
_TPM = _drive(
    {**_VOLUME, "format": one_of("raw qcow2 vmdk").since(9), "version": one_of("v1.2 v2.0")}
)
DRIVES = {
    **_numbered("ide", 4, _IDE.value),
    **_numbered("scsi", 31, _SCSI.value),
    **_numbered("virtio", 16, _drive({**_DISK, **_each("iothread ro", BOOLEAN)}).value),
    **_numbered("sata", 6, _drive({**_DISK, **_EMULATED}).value),
    "efidisk0": _EFI_DISK.value,
    "tpmstate0": _TPM.value,
}

_CPU = Properties(
    {
        **_each("cputype hv-vendor-id phys-bits reported-model", TEXT),
        "guest-phys-bits": integer(32, 64).since(8, 4),
        "flags": matching(r"[+-][\w.-]+(;[+-][\w.-]+)*"),
        "hidden": BOOLEAN,
    },
    "cputype",
)
_NUMA_NODE = Properties(
    {
        "cpus": _RANGES.required,
        "hostnodes": _RANGES,
        "memory": number(),
        "policy": one_of("preferred bind interleave"),
    }
)
_MACHINE = Properties(
    {
        "type": matching(r"pc|q35|virt|(pc(-i440fx|-q35)?|virt)-\d+(\.\d+)+(\+pve\d+)?(\.pxe)?"),
        "viommu": one_of("intel virtio").since(8, 2),
        **_each("enable-s3 enable-s4", BOOLEAN.since(8, 4)),
        "aw-bits": number(32, 64).since(9),
    },
    "type",
)
_VGA = Properties(
    {
        "type": one_of(
            "cirrus qxl qxl2 qxl3 qxl4 none serial0 serial1 serial2 serial3 std virtio "
            "virtio-gl vmware"
        ),
        "memory": integer(4, 512),
        "clipboard": one_of("vnc").since(8, 1),
    },
    "type",
)
_AUDIO = Properties(
    {"device": one_of("ich9-intel-hda intel-hda AC97").required, "driver": one_of("spice none")}
)
_RNG = Properties(
    {
        "source": one_of("/dev/urandom /dev/random /dev/hwrng").required,
        **_each("max_bytes period", integer()),
    },
    "source",
)
_WATCHDOG = Properties(
    {
        "model": one_of("i6300esb ib700"),
        "action": one_of("reset shutdown poweroff pause debug none"),
    },
    "model",
)
_USB = Properties({"host": TEXT, "mapping": CONFIG_ID.since(8), "usb3": BOOLEAN}, "host")
_PCI = Properties(
    {
        **_each("host mdev romfile vendor-id device-id sub-vendor-id sub-device-id", TEXT),
        **_each("legacy-igd pcie rombar x-vga", BOOLEAN),
        "mapping": CONFIG_ID.since(8),
    },
    "host",
)
_HOTPLUG = formatted(r"[01]|network|disk|cpu|memory|usb|cloudinit", "invalid hotplug feature '{}'")

CLOUD_INIT = {
    **_each("cipassword ciuser searchdomain", TEXT),
    "cicustom": Properties(_each("meta network user vendor", VOLUME_ID)).value,
    "citype": one_of("configdrive2 nocloud opennebula"),
    "ciupgrade": BOOLEAN.since(8),
    "nameserver": list_of(formatted(r"[\w.:-]+", "value does not look like a valid address: {}")),
    "sshkeys": URL_ENCODED,
    **_numbered("ipconfig", 32, IP_CONFIG.value),
}

_BY_PRIVILEGE = {
    "VM.Config.CPU": {
        **_each("cores smp sockets vcpus", integer(1)),
        "cpu": _CPU.value,
        "cpulimit": number(0, 128),
        "cpuunits": integer(1, 262144),
        "numa": BOOLEAN,
        **_numbered("numa", 8, _NUMA_NODE.value),
    },
    "VM.Config.Memory": {
        "memory": MEMORY.value,
        "balloon": integer(0),
        "shares": integer(0, 50000),
        "allow-ksm": BOOLEAN.since(9),
    },
    "VM.Config.HWType": {
        **_each("acpi kvm tablet", BOOLEAN),
        "audio0": _AUDIO.value,
        "hotplug": list_of(_HOTPLUG),
        "machine": _MACHINE.value,
        "rng0": _RNG.value,
        "scsihw": one_of("lsi lsi53c810 virtio-scsi-pci virtio-scsi-single megasas pvscsi"),
        "smbios1": replace(SMBIOS.value, max_length=512),
        "vga": _VGA.value,
        "watchdog": _WATCHDOG.value,
        **_numbered("serial", 4, matching("/dev/.+|socket")),
        **_numbered("usb", 14, _USB.value),
        **_numbered("hostpci", 16, _PCI.value),
        **_numbered("virtiofs", 10, TEXT.since(8, 4)),
    },
    "VM.Config.Options": {
        **_each("autostart localtime onboot protection reboot tdf template", BOOLEAN),
        "agent": AGENT.value,
        "bios": one_of("seabios ovmf"),
        "description": Value(max_length=8192),
        "keyboard": one_of(
            "de de-ch da en-gb en-us es fi fr fr-be fr-ca fr-ch hu is it ja lt mk nl no pl pt "
            "pt-br sv sl tr"
        ),
        "migrate_downtime": number(0),
        "migrate_speed": integer(0),
        "name": DNS_NAME,
        "ostype": one_of("other wxp w2k w2k3 w2k8 wvista win7 win8 win10 win11 l24 l26 solaris"),
        "startdate": matching(r"now|\d{4}-\d\d?-\d\d?(T\d\d?:\d\d?:\d\d?)?"),
        "startup": formatted(r"(((order|up|down)=)?\d+(,|$))+", "unable to parse startup options"),
        "tags": list_of(formatted(r"\w[-\w+.]*", "invalid characters in tag")),
    },
    "VM.PowerMgmt": {"freeze": BOOLEAN},
    "VM.Config.Disk": {
        **DRIVES,
        **_numbered("unused", 256, _drive({"file": VOLUME_ID.required}).value),
        "boot": BOOT.value,
        "bootdisk": matching(r"(ide|sata|scsi|virtio)\d+"),
        "vmstatestorage": STORAGE_ID,
    },
    "VM.Config.CDROM": {"cdrom": _IDE.value},
    "VM.Config.Network": _numbered("net", 32, NET.value),
    "VM.Config.Cloudinit": CLOUD_INIT,
    None: {
        **_each("affinity args ivshmem spice_enhancements", TEXT),
        "amd-sev": TEXT.since(8, 3),
        "intel-tdx": TEXT.since(9),
        "arch": one_of("x86_64 aarch64"),
        "hookscript": VOLUME_ID,
        "hugepages": one_of("any 2 1024"),
        "keephugepages": BOOLEAN,
        "lock": one_of(
            "backup clone create migrate rollback snapshot snapshot-delete suspending suspended"
        ),
        "vmgenid": matching(f"{_UUID}|[01]"),
        **_numbered("parallel", 3, matching(r"/dev/parport\d+|/dev/usb/lp\d+")),
    },
}

OPTIONS = {name: value for group in _BY_PRIVILEGE.values() for name, value in group.items()}
PRIVILEGE_OF = {name: privilege for privilege, group in _BY_PRIVILEGE.items() for name in group}
"""The privilege that it takes to set each option, or None if only root@pam may set it."""


def is_nic(name):
    return bool(re.fullmatch(r"net\d+", name))


def as_shown(name, text, release):
    """An option's value as the API gives it."""
    if name == "cipassword":
        return "*" * 10
    is_number = name in OPTIONS and OPTIONS[name].type in ("integer", "boolean")
    if name == "memory":
        is_number = not release.since(8, 1)
    return int(text) if is_number and text.isdigit() else text
