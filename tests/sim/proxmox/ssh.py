"""A real sshd that gives access to a simulated node's storage.

Each connection gets an sshd of its own inside bubblewrap. That sees this host's /usr, read-only,
and the node's storage at its usual paths; it has no network and can write nowhere else.
"""

import asyncio
import functools
import json
import os
import shutil
import signal
import socket
import subprocess
from pathlib import Path

from ..background import loop, run
from . import commands
from .errors import ApiError

_SSHD = "/usr/sbin/sshd"
_USERS = ("root", "terraform")
_UID = "1000"  # an sshd that is not root's needs no privileges, and serves only its own uid
_CONFIG = """\
HostKey /etc/host_key
AuthorizedKeysFile /etc/user_key.pub
PasswordAuthentication yes
PermitRootLogin yes
StrictModes no
UsePAM no
SetEnv PATH=/usr/sbin:/usr/bin:/bin
Subsystem sftp internal-sftp
"""
_SUDO = '#!/bin/sh\n[ "$1" = -n ] && shift\nexec "$@"\n'


@functools.cache
def why_unavailable():
    """The reason to skip a test that needs an SshServer, or None."""
    for program in (_SSHD, "ssh-keygen", "bwrap"):
        if not shutil.which(program):
            return f"{program} is not installed"
    command = ["bwrap", "--unshare-all", "--unshare-user", "--ro-bind", "/", "/", "true"]
    trial = subprocess.run(command, capture_output=True, text=True, check=False)
    return f"bubblewrap cannot run: {trial.stderr.strip()}" if trial.returncode else None


class SshServer:
    """Made by cluster.serve_ssh(). "root" and "terraform" log in by key or cluster.password."""

    def __init__(self, cluster, node, address, port):
        self._cluster = cluster
        self._node = node
        self._folder = cluster.folder / f"ssh-{node.name}"
        self._processes = []
        self._write_files()
        self.key_file = str(self._folder / "etc/user_key")
        self.host_key = " ".join((self._folder / "etc/host_key.pub").read_text().split()[:2])
        self._listener = socket.create_server((address, port))
        self.address, self.port = self._listener.getsockname()
        self.known_hosts_line = f"[{self.address}]:{self.port} {self.host_key}\n"
        run(self._listen())

    def _write_files(self):
        etc, sbin = self._folder / "etc", self._folder / "sbin"
        etc.mkdir(parents=True)
        sbin.mkdir()
        for name in ("host_key", "user_key"):
            subprocess.run(["ssh-keygen", "-qt", "ed25519", "-N", "", "-f", etc / name], check=True)
        hashed = subprocess.check_output(
            ["openssl", "passwd", "-6", "-stdin"], input=self._cluster.password, text=True
        ).strip()
        accounts = (f"{user}:{hashed}:{_UID}:{_UID}::/tmp:/bin/bash\n" for user in _USERS)
        (etc / "passwd").write_text("".join(accounts))
        (etc / "group").write_text(f"root:x:{_UID}:\n")
        (etc / "sshd_config").write_text(_CONFIG)
        helper = Path(__file__).with_name("node_command.py").read_text()
        for name, text in (("qm", helper), ("pvesm", helper), ("sudo", _SUDO)):
            (sbin / name).write_text(text)
            (sbin / name).chmod(0o755)

    async def _listen(self):
        path = self._folder / "simulator.sock"
        self._command_server = await asyncio.start_unix_server(self._run_command, path)
        loop.add_reader(self._listener, self._accept)

    def _sandbox(self):
        # Not --die-with-parent, which kills a command when its sshd ends. A node lets it finish.
        words = ["bwrap", "--unshare-all", "--unshare-user"]
        words += ["--uid", _UID, "--gid", _UID, "--dev", "/dev", "--tmpfs", "/tmp"]
        for path in ("/usr", "/bin", "/lib", "/lib64"):
            words += ["--ro-bind-try", path, path]
        words += ["--ro-bind", _SSHD, "/run/sshd-program"]
        words += ["--ro-bind", self._folder / "etc", "/etc"]
        words += ["--ro-bind", self._folder / "sbin", "/usr/sbin"]
        words += ["--ro-bind", self._folder / "simulator.sock", "/run/simulator.sock"]
        for store in self._node.stores.values():
            if store.storage.path and store.folder.exists():
                words += ["--bind", store.folder, store.storage.path]
        return [*words, "--remount-ro", "/"]

    def _accept(self):
        connection, _ = self._listener.accept()
        command = [*self._sandbox(), "/run/sshd-program", "-i", "-e", "-f", "/etc/sshd_config"]
        with connection, (self._folder / "log").open("a") as log:
            process = subprocess.Popen(
                command, stdin=connection, stdout=connection, stderr=log, start_new_session=True
            )
        self._processes.append(process)

    async def _run_command(self, reader, writer):
        words = json.loads(await reader.readline())
        try:
            result = True, await commands.run(self._cluster, self._node, words)
        except ApiError as error:
            result = False, str(error)
        writer.write(json.dumps(result).encode() + b"\n")
        writer.close()

    def close(self):
        loop.remove_reader(self._listener)
        self._listener.close()
        self._command_server.close()
        for process in self._processes:
            os.killpg(process.pid, signal.SIGKILL)  # it has not been reaped, so the id is its own
            process.wait()
