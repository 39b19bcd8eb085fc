"""Throwaway machines, on which a test may install software as root. Making one needs root."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from support.paths import ROOT
from support.process import Process

HOURS = 2 * 3600  # these commands download and compile
PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
LOCAL_AUTHORITIES = "/usr/local/share/ca-certificates"

# This script keeps the machine's own files, but sends changes to its system folders to folder $1.
OVERLAY = """
for folder in usr etc var; do
    mkdir -p "$1/$folder/upper" "$1/$folder/work"
    mount -t overlay -o "lowerdir=/$folder,upperdir=$1/$folder/upper,workdir=$1/$folder/work" \
        overlay "/$folder"
done
mount -t tmpfs -o mode=755 home /home
"""

# This script makes folder $1 the root. It avoids chroot, where the kernel allows no user namespace.
FRESH = """
mount --bind "$1" "$1"
cd "$1"
mount -t proc proc proc
mount -t sysfs sys sys
mount -t devpts -o newinstance,ptmxmode=666 pts dev/pts
mount -t tmpfs shm dev/shm
mkdir dev/net
mknod -m 666 dev/net/tun c 10 200
pivot_root . mnt
umount --lazy /mnt
"""


def output_of(*argv):
    return subprocess.check_output(argv, text=True)


def require_root():
    if os.geteuid() != 0 or os.environ.get("LAB_ROOT") == "no":
        pytest.skip("needs root, to make a throwaway machine")


class Machine:
    """A mount namespace that the script `setup` arranges. It lasts until its `with` ends."""

    def __init__(self, setup, folder):
        script = f"{setup}\necho ready\nexec cat"
        self._holder = Process(
            ["unshare", "--mount", "sh", "-ec", script, "sh", folder], stdin=subprocess.PIPE
        )
        self._holder.wait_for_stdout("ready")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._holder.kill()

    def path(self, name):
        """Returns the path at which the test finds a file of the throwaway machine."""
        return Path(f"/proc/{self._holder.pid}/root{name}")

    def run(self, script, user="root", status=0):
        """Runs shell in the user's home, as after a login. Returns all that it printed."""
        enter = ["nsenter", f"--target={self._holder.pid}", "--mount"]
        login = ["runuser", "--login", user, "--command", f"set -e; {script}"]
        environment = {"PATH": PATH, "LC_ALL": "C.UTF-8"}
        process = Process([*enter, *login], env=environment, stderr=subprocess.STDOUT)
        result = process.finish(HOURS)
        print(f"{user}$ {script}\n{result.stdout}")  # pytest shows it if the test failed
        assert result.returncode == status, script
        return result.stdout

    def add_user(self, name):
        self.run(f"useradd --create-home --shell /bin/bash {name}")

    def clone(self, user):
        """Gives the user a fresh clone of the last commit, in ~/guestip."""
        bundle = self.path("/var/tmp/guestip.bundle")
        bundle.write_bytes(
            subprocess.check_output(["git", "-C", ROOT, "bundle", "create", "-q", "-", "HEAD"])
        )
        bundle.chmod(0o644)
        self.run("git clone -q --bare /var/tmp/guestip.bundle guestip.git", user)
        self.run('git -c advice.detachedHead=false clone -q "file://$PWD/guestip.git"', user)

    def copy_program(self, name):
        """Puts one of this machine's self-contained programs on the PATH."""
        program = shutil.which(name) or pytest.skip(f"{name} is not on PATH")
        copy = self.path(f"/usr/local/bin/{name}")
        if not copy.exists():
            shutil.copy(program, copy)


def overlay_machine(folder):
    """Returns a view of this machine, with its packages and network, that keeps no changes."""
    require_root()
    return Machine(OVERLAY, folder)


def debian_mirror():
    listing = ["apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian"]
    mirrors = output_of(*listing).split() if shutil.which("apt-get") else []
    return mirrors[0] if mirrors else pytest.skip("this machine's apt has no Debian mirror")


def fresh_machine(folder, release):
    """Installs a minimal Debian, through the mirror and any proxy that this machine uses."""
    require_root()
    mirror = debian_mirror()
    settings = output_of("apt-config", "dump", "--no-empty", "Acquire").splitlines(keepends=True)
    proxy = output_of("apt-config", "dump", "--no-empty", "--format=%v", "Acquire::http::Proxy")
    command = ["unshare", "--mount", "debootstrap", "--variant=minbase", release, folder, mirror]
    environment = os.environ | {"PATH": PATH} | ({"http_proxy": proxy} if proxy else {})
    bootstrap = Process(command, env=environment)
    assert bootstrap.finish(HOURS).returncode == 0, str(bootstrap)

    folder.chmod(0o755)
    kept = [line for line in settings if "::Proxy" in line or "::Check-" in line]
    (folder / "etc/apt/apt.conf.d/host").write_text("".join(kept))
    (folder / "etc/dpkg/dpkg.cfg.d/quick").write_text("force-unsafe-io\n")
    (folder / "etc/hosts").write_text(f"127.0.0.1 localhost {os.uname().nodename}\n")
    # A proxy may have a certificate of its own. Installing ca-certificates picks these up.
    shutil.copytree(LOCAL_AUTHORITIES, folder / LOCAL_AUTHORITIES[1:], dirs_exist_ok=True)
    return Machine(FRESH, folder)
