"""The files that the lab guest boots from, and the options that it takes."""

import os
import tempfile
from pathlib import Path

from lab.tools import run

MEMORY_MIB = 256
# Emulated boots are most of the suite's time, so the kernel leaves out what no test needs.
KERNEL_OPTIONS = [
    "console=ttyS0 quiet panic=-1 no_timer_check cryptomgr.notests",
    "mitigations=off nokaslr init_on_alloc=0 rodata=off noreplace-smp",
    "norandmaps",  # QEMU translates a program's code again for each address that it runs at
    "acpi=noirq",  # or ACPI's slow routing method is interpreted for each PCI device
    "initcall_blacklist=tracer_init_tracefs,trace_eval_init,init_kprobe_trace,slab_sysfs_init",
]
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
    return " ".join(KERNEL_OPTIONS + [f"lab_{name}={value}" for name, value in options.items()])


def write_disk(path: Path, **options: object) -> None:
    """Writes a 64 MiB qcow2 disk from which a BIOS boots the guest with these options."""
    with tempfile.TemporaryDirectory() as folder:
        raw, settings = Path(folder, "disk.raw"), Path(folder, "syslinux.cfg")
        settings.write_text(f"DEFAULT vmlinuz initrd=initrd {command_line(**options)}\n")
        run("mformat", "-C", "-i", raw, "-t", 64, "-h", 64, "-s", 32, "::")
        run("mcopy", "-i", raw, kernel(), initrd(), settings, "::")
        run("syslinux", raw)
        run("qemu-img", "convert", "-O", "qcow2", raw, path)
