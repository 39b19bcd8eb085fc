"""A real Debian guest, with systemd-networkd, cloud-init, qemu-ga and sshd."""

import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from lab.domain import domain_xml
from lab.guests import LibvirtGuest
from lab.tools import STATE, run, virsh

MEMORY_MIB = 512
BOOT_PATIENCE = 900  # seconds

BIOS = "<type arch='x86_64' machine='pc'>hvm</type>"
UEFI = """
    <type arch='x86_64' machine='q35'>hvm</type>
    <loader readonly='yes' type='pflash'>/usr/share/OVMF/OVMF_CODE_4M.fd</loader>
    <nvram template='/usr/share/OVMF/OVMF_VARS_4M.fd'/>"""


def debian_image() -> Path:
    """Returns the guest's read-only qcow2 disk. Boot a copy, or a disk that is backed by it."""
    return Path(run(Path(__file__).with_name("build-debian")))


class DebianGuest(LibvirtGuest):
    """The guest keeps its disk until it is removed, so cloud-init sees only one first boot."""

    def __init__(self, name: str) -> None:
        base = debian_image()
        super().__init__(name)
        self._folder = Path(tempfile.mkdtemp(dir=STATE))
        self._disk = self._folder / "disk.qcow2"
        run("qemu-img", "create", "-f", "qcow2", "-b", base, "-F", "qcow2", self._disk)

    def define(
        self,
        *,
        user_data: str = "",
        network_config: str | None = None,
        uefi: bool = False,
        nics: Sequence[str] = ("network",),
        channel: str | None = "unix",
        **unknown: Any,
    ) -> None:
        if unknown:
            raise TypeError(f"unknown guest options: {sorted(unknown)}")
        disks = f"""
            <disk type='file'>
              <driver type='qcow2' cache='unsafe'/>
              <source file='{self._disk}'/><target dev='vda'/>
            </disk>
            <disk type='file' device='cdrom'>
              <source file='{self._write_seed(user_data, network_config)}'/>
              <target dev='sda' bus='{"sata" if uefi else "ide"}'/>
            </disk>"""
        xml = domain_xml(
            self.name,
            self.uuid,
            self.console.path,
            boot=UEFI if uefi else BIOS,
            nics=nics,
            channel=channel,
            devices=disks,
            memory=MEMORY_MIB,
        )
        virsh("define", "/dev/stdin", input=xml)

    def wait_for_cloud_init(self) -> None:
        """Waits until cloud-init has finished in this boot."""
        self.wait_for(r"Cloud-init v\. \S+ finished", BOOT_PATIENCE)
        self.run("until [ -e /run/cloud-init/result.json ]; do sleep 0.2; done")

    def remove(self) -> None:
        super().remove()
        shutil.rmtree(self._folder)

    def _write_seed(self, user_data: str, network_config: str | None) -> Path:
        """Writes the CD-ROM that cloud-init's NoCloud source reads."""
        files = Path(tempfile.mkdtemp(dir=self._folder))
        meta_data = f"instance-id: {self.uuid}\nlocal-hostname: {self.console.path.name}\n"
        (files / "meta-data").write_text(meta_data)
        (files / "user-data").write_text(f"#cloud-config\n{user_data or '{}'}\n")
        if network_config:
            (files / "network-config").write_text(network_config)
        seed = files.with_suffix(".iso")
        run("genisoimage", "-quiet", "-V", "cidata", "-J", "-r", "-o", seed, files)
        return seed
