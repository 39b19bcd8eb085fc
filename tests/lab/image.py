"""The files that the lab guest boots from, and the options that it takes."""

import os
import tempfile
from pathlib import Path

from lab.tools import run

MEMORY_MIB = 256
KERNEL_OPTIONS = "console=ttyS0 quiet panic=-1 mitigations=off no_timer_check cryptomgr.notests"
GUEST_OPTIONS = {"agent", "block", "cdrom", "dhcp", "name", "ssh", "static"}


def kernel() -> Path:
    return Path(os.environ["LAB_GUEST"], "vmlinuz")


def initrd() -> Path:
    return Path(os.environ["LAB_GUEST"], "initrd")


def accelerator() -> str:
    return os.environ["LAB_ACCEL"]


def command_line(**options: object) -> str:
    if unknown := options.keys() - GUEST_OPTIONS:
        raise TypeError(f"unknown guest options: {sorted(unknown)}")
    return " ".join([KERNEL_OPTIONS, *(f"lab_{name}={value}" for name, value in options.items())])


def write_disk(path: Path, **options: object) -> None:
    """Writes a 64 MiB qcow2 disk from which a BIOS boots the guest with these options."""
    with tempfile.TemporaryDirectory() as folder:
        raw, settings = Path(folder, "disk.raw"), Path(folder, "syslinux.cfg")
        settings.write_text(f"DEFAULT vmlinuz initrd=initrd {command_line(**options)}\n")
        run("mformat", "-C", "-i", raw, "-t", 64, "-h", 64, "-s", 32, "::")
        run("mcopy", "-i", raw, kernel(), initrd(), settings, "::")
        run("syslinux", raw)
        run("qemu-img", "convert", "-O", "qcow2", raw, path)
