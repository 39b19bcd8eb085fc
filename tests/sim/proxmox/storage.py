"""The simulated storage. Images and snippets are real files, but VM disks are only records."""

import asyncio
import itertools
import re
from dataclasses import dataclass

from .errors import ApiError
from .lock import Lock

FOLDERS = {
    "iso": "template/iso",
    "vztmpl": "template/cache",
    "snippets": "snippets",
    "import": "import",
}


@dataclass(frozen=True)
class Storage:
    """A storage's definition. Its type is dir, nfs, lvmthin or rbd."""

    name: str
    type: str
    content: tuple

    @property
    def shared(self):
        return self.type in ("nfs", "rbd")

    @property
    def path(self):
        """The folder in which a node has this storage, or None for block storage."""
        if self.type not in ("dir", "nfs"):
            return None
        return "/var/lib/vz" if self.name == "local" else f"/mnt/pve/{self.name}"

    @property
    def formats(self):
        return ("raw", "qcow2", "vmdk") if self.path else ("raw",)


@dataclass
class Volume:
    volid: str
    content: str
    format: str
    size: int
    vmid: int | None = None
    parent: str | None = None

    @property
    def storage(self):
        return self.volid.partition(":")[0]

    @property
    def is_base(self):
        return bool(re.search(r"[:/]base-[^/]+$", self.volid))


class Store:
    """A storage's contents on one node, or on all of them if it is shared."""

    def __init__(self, cluster, storage, folder):
        self.storage = storage
        self.folder = folder
        self.disks = {}
        self._cluster = cluster
        self._lock = Lock.on_file(f"/var/lock/pve-manager/pve-storage-{storage.name}")
        if storage.shared:
            self._lock = Lock(f"cfs-lock 'storage-{storage.name}' error: got lock request timeout")
        for content in FOLDERS.keys() & set(storage.content):
            (folder / FOLDERS[content]).mkdir(parents=True)

    def file(self, volid):
        """The path on this host of a volume such as "local:iso/a.iso"; None for a disk."""
        content, _, name = volid.partition(":")[2].partition("/")
        if content not in FOLDERS or not self.storage.path:
            return None
        if name in ("", ".", "..") or "/" in name:
            raise ApiError(f"unable to parse directory volume name '{content}/{name}'")
        return self.folder / FOLDERS[content] / name

    def path_on_node(self, volid):
        name = volid.partition(":")[2]
        if file := self.file(volid):
            return f"{self.storage.path}/{file.relative_to(self.folder)}"
        return f"{self.storage.path}/images/{name}" if self.storage.path else f"/dev/pve/{name}"

    def volumes(self):
        files = [
            self.volume(f"{self.storage.name}:{content}/{path.name}")
            for content in self.storage.content
            if content in FOLDERS
            for path in sorted((self.folder / FOLDERS[content]).iterdir())
            if path.is_file()
        ]
        return [*self.disks.values(), *files]

    def volume(self, volid):
        file = self.file(volid)
        if file and file.is_file():
            content = volid.partition(":")[2].partition("/")[0]
            formats = {"iso": "iso", "snippets": "snippet", "vztmpl": "tgz"}
            return Volume(
                volid, content, formats.get(content, file.suffix[1:]), file.stat().st_size
            )
        if volid not in self.disks:
            raise ApiError(f"volume '{volid}' does not exist")
        return self.disks[volid]

    def image_size(self, volume):
        """The size of the disk that an image holds."""
        if file := self.file(volume.volid):
            with file.open("rb") as stream:
                header = stream.read(32)
            if header.startswith(b"QFI\xfb"):
                return int.from_bytes(header[24:], "big")
        return volume.size

    async def allocate(self, vmid, size, disk_format=None, suffix=None, base=None):
        """Makes a disk, under the storage's lock; with `base`, a linked clone of that volume."""
        limits = self._cluster.limits
        timeout = limits.shared_storage_lock if self.storage.shared else limits.storage_lock
        async with self._lock.held(timeout):
            await asyncio.sleep(self._cluster.delays.allocate)
            return self.add_disk(vmid, size, disk_format, suffix, base)

    def add_disk(self, vmid, size, disk_format=None, suffix=None, base=None):
        disk_format = disk_format or "raw"
        if disk_format not in self.storage.formats:
            raise ApiError(f"unsupported format '{disk_format}'")
        name = f"vm-{vmid}-{suffix or self._free_suffix(vmid)}"
        if self.storage.path:
            name = f"{vmid}/{name}.{disk_format}"
        # A thin LVM snapshot does not depend on its origin.
        parent = base.volid if base and self.storage.type != "lvmthin" else None
        volid = f"{parent}/{name}" if parent else f"{self.storage.name}:{name}"
        if volid in self.disks:
            raise ApiError(f"disk image '{self.path_on_node(volid)}' already exists")
        self.disks[volid] = Volume(volid, "images", disk_format, size, vmid, parent)
        return self.disks[volid]

    def _free_suffix(self, vmid):
        taken = {n for volid in self.disks for n in re.findall(rf"-{vmid}-(disk-\d+)", volid)}
        return next(f"disk-{n}" for n in itertools.count() if f"disk-{n}" not in taken)

    def make_base(self, volume):
        del self.disks[volume.volid]
        volume.volid = re.sub(r"vm-(?=[^/]+$)", "base-", volume.volid)
        self.disks[volume.volid] = volume

    def check_unused_as_base(self, volid):
        if any(disk.parent == volid for disk in self.disks.values()):
            raise ApiError(f"base volume '{volid}' is still in use by linked cloned")

    def free(self, volid):
        self.check_unused_as_base(volid)
        if file := self.file(volid):
            file.unlink(missing_ok=True)
        self.disks.pop(volid, None)
