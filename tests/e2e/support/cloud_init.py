"""Real cloud-init and a real qemu-ga, in a sandbox that stands in for a guest.

The sandbox has its own /etc, /var, /run, processes and network, and sees /usr read-only. Its
shutdown command only leaves a note, so the test decides when the "reboot" happens. cloud-init is
the distribution's package, unpacked and never installed.
"""

import os
import shutil
import subprocess
import tempfile
import time
import uuid
from pathlib import Path

from .paths import ROOT
from .process import Process

ADDRESS = "192.0.2.5"
STAGES = ["init --local", "init", "modules --mode config", "modules --mode final"]
PATH = "/opt/bin:/opt/cloud-init/usr/bin:/usr/sbin:/usr/bin"

SETTINGS = """\
datasource_list: [NoCloud]
network: {config: disabled}
system_info: {distro: debian}
cloud_init_modules: [write_files]
cloud_config_modules: [runcmd]
cloud_final_modules: [scripts_user, power_state_change]
"""

# qemu-ga reads the blocked commands from $1; then each line of input is a command to run.
INIT = f"""\
ip link add eth0 address 52:54:00:2e:06:6f type bridge
ip address add {ADDRESS}/24 dev eth0
qemu-ga -m unix-listen -p /host/agent.sock -t /run -f /run/qga.pid -b "$1" &
while read -r line; do
    eval "$line" >&2
    echo done
done
"""
ALLOWED = ("guest-sync", "guest-ping", "guest-file-", "guest-exec", "guest-network-get-")


def why_unavailable():
    """Returns the reason to skip a test that needs a CloudGuest, or None."""
    for program in ("bwrap", "apt-get", "qemu-ga"):
        if not shutil.which(program, path=PATH):
            return f"{program} is not installed"
    trial = ["bwrap", "--unshare-all", "--ro-bind", "/", "/", "true"]
    return (
        "bwrap may not make namespaces" if subprocess.run(trial, check=False).returncode else None
    )


def fetch_cloud_init():
    """Returns the folder in which cloud-init's package is unpacked, downloading it if need be."""
    return subprocess.check_output([ROOT / "scripts/fetch-cloud-init"], text=True).strip()


class CloudGuest:
    """The sandbox. Its files last from one boot() to the next, and its agent is at `uri`."""

    def __init__(self, cloud_init, user_data=""):
        self._cloud_init = cloud_init
        self._root = Path(tempfile.mkdtemp(prefix="guest-"))
        self._init = None
        self.socket = self._root / "host/agent.sock"
        self.uri = f"qga://{self.socket}"

        self._write("etc/cloud/cloud.cfg", SETTINGS)
        self._write("etc/passwd", "root:x:0:0::/root:/bin/sh\n")
        self._write("etc/group", "root:x:0:\n")
        self._write("var/log/cloud-init.log", "")
        self._write("var/lib/cloud/seed/nocloud/user-data", f"#cloud-config\n{user_data or '{}'}\n")
        self._write("bin/shutdown", '#!/bin/sh\necho "$@" >/host/shutdown\n').chmod(0o755)
        self.set_instance("first")

    def _write(self, name, text):
        path = self._root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def set_instance(self, name):
        """Sets the instance id. With a new one, cloud-init takes the next boot for a clone's."""
        self._write("var/lib/cloud/seed/nocloud/meta-data", f"instance-id: {name}\n")

    def _sandbox(self):
        # The kernel is the host's, so the files that tell one boot from the next are replaced.
        boot_facts = {
            "/proc/sys/kernel/random/boot_id": f"{uuid.uuid4()}\n",
            "/proc/stat": f"cpu 0\nbtime {time.time()}\n",
            "/proc/uptime": "1.00 1.00\n",
            "/proc/cmdline": "ro\n",
        }
        arguments = ["bwrap", "--unshare-all", "--die-with-parent", "--uid", "0", "--gid", "0"]
        arguments += ["--cap-drop", "ALL", "--cap-add", "CAP_NET_ADMIN", "--proc", "/proc"]
        arguments += ["--dev", "/dev", "--dir", "/run", "--dir", "/tmp", "--dir", "/sys/class/net"]
        for folder in ("/usr", "/bin", "/lib", "/lib64"):
            arguments += ["--ro-bind-try", folder, folder]
        for name in ("etc", "var", "host"):
            arguments += ["--bind", self._root / name, f"/{name}"]
        for target, text in boot_facts.items():
            arguments += ["--ro-bind", self._write(f"host/{Path(target).name}", text), target]
        arguments += ["--ro-bind", self._root / "bin", "/opt/bin"]
        return [*arguments, "--ro-bind", self._cloud_init, "/opt/cloud-init"]

    def boot(self, blocked=()):
        """Starts the sandbox and its agent, with `blocked` commands disabled, but no cloud-init."""
        self.power_off()
        environment = {"PATH": PATH, "PYTHONPATH": "/opt/cloud-init/usr/lib/python3/dist-packages"}
        listing = subprocess.check_output(["qemu-ga", "-b", "help"], env=environment, text=True)
        refused = [
            name
            for name in listing.split()
            if not name.startswith(ALLOWED) or name.startswith(tuple(blocked))
        ]
        self._commands, writer = os.pipe()
        self._input = os.fdopen(writer, "w", buffering=1)
        self._init = Process(
            [*self._sandbox(), "sh", "-c", INIT, "init", ",".join(refused)],
            env=environment,
            stdin=self._commands,
        )
        # The socket's file exists before the agent listens on it. This flag is set only then.
        self.run("until grep -q ' 00010000 .*/agent.sock' /proc/net/unix; do sleep 0.01; done")

    def run(self, command):
        print(command, file=self._input)
        self._init.wait_for_stdout("^done$")

    def run_stages(self, stages=STAGES):
        for stage in stages:
            self.run(f"cloud-init {stage}")

    def power_off(self):
        if self._init:
            self._input.close()
            os.close(self._commands)
            print(self._init.finish().stderr)
            self._init = None
        self.socket.unlink(missing_ok=True)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.power_off()
        shutil.rmtree(self._root)
