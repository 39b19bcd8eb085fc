"""Root folders in which guestip was never built or installed, and commands that run in them."""

import fcntl
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from support.machines import debian_mirror, output_of, require_root
from support.process import Process

CACHE = Path(
    os.environ.get("GUESTIP_CACHE")
    or Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "guestip"
)


class BareRoot:
    """Runs commands with a folder as their /, as a user who is not root, on the test's network."""

    def __init__(self, folder):
        self.folder = folder
        self.shared = {}
        """Maps a path inside the root to the file or folder outside that is mounted there."""

    def write(self, path, text):
        file = self.folder / path.lstrip("/")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)

    def run(self, *argv, env=None, status=0, proc=False):
        command = ["bwrap", "--unshare-user", "--uid", "1000", "--gid", "1000", "--die-with-parent"]
        command += ["--bind", self.folder, "/", "--dev", "/dev", "--tmpfs", "/tmp", "--chdir", "/"]
        command += ["--unshare-pid", "--proc", "/proc"] if proc else []
        for inside, outside in self.shared.items():
            command += ["--bind", outside, inside]
        environment = {"PATH": "/usr/bin:/bin", "HOME": "/tmp"} | (env or {})
        process = Process([*command, *argv], env=environment)
        result = process.finish()
        assert result.returncode == status, str(process)
        return result


def busybox_root(folder):
    """Makes a root that has only a static busybox: no loader, no C library and no /etc."""
    (folder / "bin").mkdir(parents=True)
    shutil.copy(shutil.which("busybox"), folder / "bin")
    (folder / "bin/sh").symlink_to("busybox")
    return BareRoot(folder)


def extract_debian(release, folder):
    require_root()
    options = ["--quiet", "--variant=extract", "--include=busybox,libvirt0"]
    settings = output_of("apt-config", "dump", "--no-empty", "Acquire").splitlines()
    options += [f"--aptopt={line}" for line in settings if "::Proxy" in line or "::Check-" in line]
    source = f"deb {debian_mirror()} {release} main"
    with tempfile.TemporaryDirectory(dir=folder.parent) as work:
        subprocess.run(["mmdebstrap", *options, release, f"{work}/root", source], check=True)
        Path(work, "root").rename(folder)


def debian_files(release):
    """Returns a cached folder with a release's busybox and libvirt0, and their dependencies."""
    folder = CACHE / f"libvirt-client-{release}"
    CACHE.mkdir(parents=True, exist_ok=True)
    with open(CACHE / "libvirt-client.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not folder.exists():
            extract_debian(release, folder)
    return folder


def debian_root(folder, release, libvirt):
    """Makes a root from a copy of debian_files(). Unless `libvirt`, that library is left out."""
    left_out = ["dev", "var", "doc", "locale", *([] if libvirt else ["libvirt*"])]
    ignore = shutil.ignore_patterns(*left_out)
    shutil.copytree(debian_files(release), folder, symlinks=True, ignore=ignore)
    for name in "bin", "lib", "lib64":
        if not (folder / name).exists():
            (folder / name).symlink_to(f"usr/{name}")
    (folder / "bin/sh").symlink_to("busybox")
    return BareRoot(folder)
