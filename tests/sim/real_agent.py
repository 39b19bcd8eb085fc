"""A real qemu-ga with no VM around it, in a network namespace of its own.

It runs on this host, so every command that could change or read the host is blocked.
"""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

from .background import PATIENCE

HARMLESS_COMMANDS = frozenset(
    {
        "guest-sync",
        "guest-sync-delimited",
        "guest-ping",
        "guest-info",
        "guest-fsfreeze-status",
        "guest-network-get-interfaces",
        "guest-network-get-route",
    }
)
_SEARCH_PATH = os.pathsep.join([os.environ.get("PATH", os.defpath), "/usr/sbin", "/sbin"])
_AS_OWN_ROOT = [] if os.geteuid() == 0 else ["--user", "--map-root-user"]


def _find(program):
    return shutil.which(program, path=_SEARCH_PATH)


def why_unavailable():
    """The reason to skip a test that needs a RealAgent, or None."""
    for program in ("qemu-ga", "unshare", "nsenter", "ip"):
        if not _find(program):
            return f"{program} is not installed"
    trial = subprocess.run(
        ["unshare", *_AS_OWN_ROOT, "--net", "true"], capture_output=True, text=True, check=False
    )
    return f"no network namespace: {trial.stderr.strip()}" if trial.returncode else None


class RealAgent:
    """A context manager; the agent listens on .path. `blocked` names further commands to block."""

    def __init__(self, blocked=()):
        self._folder = Path(tempfile.mkdtemp(prefix="qga-"))
        self.path = str(self._folder / "agent.sock")
        program = _find("qemu-ga")
        commands = subprocess.check_output([program, "-b", "help"], text=True).split()
        refused = [name for name in commands if name not in HARMLESS_COMMANDS or name in blocked]
        self._process = subprocess.Popen(
            [
                *("unshare", *_AS_OWN_ROOT, "--net", program),
                *("-m", "unix-listen", "-p", self.path, "-b", ",".join(refused)),
                *("-t", self._folder, "-f", self._folder / "pid", "-l", self._folder / "log"),
            ],
            env={**os.environ, "QGA_CONF": str(self._folder / "no-configuration")},
        )
        try:
            self._wait_until_listening()
            self.ip("link", "set", "lo", "up")
        except BaseException:
            self.close()
            raise

    def _wait_until_listening(self):
        deadline = time.monotonic() + PATIENCE
        while self._process.poll() is None and time.monotonic() < deadline:
            with socket.socket(socket.AF_UNIX) as probe:
                if probe.connect_ex(self.path) == 0:
                    return
            time.sleep(0.01)  # qemu-ga has no way to announce that it listens
        raise RuntimeError(f"qemu-ga did not start (exit status {self._process.returncode})")

    def ip(self, *arguments):
        """Runs ip(8) in the agent's namespace."""
        user = ["--user", "--preserve-credentials"] if _AS_OWN_ROOT else []
        enter = ["nsenter", "--target", str(self._process.pid), *user, "--net"]
        subprocess.run([*enter, _find("ip"), *arguments], check=True)

    def add_interface(self, name, mac, *addresses):
        """Adds an interface: an empty bridge, since that needs no peer."""
        self.ip("link", "add", name, "address", mac, "type", "bridge")
        self.ip("link", "set", name, "addrgenmode", "none", "up")
        for address in addresses:
            self.add_address(name, address)

    def add_address(self, name, address):
        self.ip("address", "add", address, "dev", name)

    def close(self):
        self._process.kill()
        self._process.wait()
        shutil.rmtree(self._folder, ignore_errors=True)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()
