"""The lab's host: its libvirtd, and the guests that one test makes on it."""

import base64
import json
import os
import signal
import tempfile
from pathlib import Path
from typing import Any

from lab import image, tools
from lab.debian import DebianGuest, debian_image
from lab.guests import Guest, LibvirtGuest, PlainGuest
from lab.ssh import SshHost
from lab.tools import PATIENCE, STATE, LabError, run, until, virsh

PID_FILE = Path("/run/libvirtd.pid")

# A command prefix. Without that capability guestip cannot read or send frames, like most users.
WITHOUT_CAP_NET_RAW = ("setpriv", "--bounding-set=-net_raw", "--inh-caps=-net_raw")


def inside_lab() -> bool:
    return "LAB_INSIDE" in os.environ and STATE.is_dir()


class Lab:
    """Owns the guests that it makes. As a context manager, it removes them at the end."""

    uri = tools.URI
    read_only_uri = "qemu+unix:///system?socket=/run/libvirt/libvirt-sock-ro"
    remote_uri = "qemu+tcp://127.0.0.1/system"

    virsh = staticmethod(virsh)
    debian_image = staticmethod(debian_image)

    def __init__(self) -> None:
        if not inside_lab():
            raise LabError("this works only inside tests/lab/run")
        run(Path(__file__).with_name("services"))
        self._guests: list[Guest] = []

    def __enter__(self) -> "Lab":
        return self

    def __exit__(self, *exception: object) -> None:
        if not PID_FILE.exists():
            self.start_libvirtd()
        while self._guests:
            self.remove(self._guests[-1])

    @property
    def has_macvtap(self) -> bool:
        """Whether macvtap NICs work. Only the real root can make their device nodes."""
        return os.environ["LAB_ROOT"] == "yes"

    def ssh_host(self) -> SshHost:
        """Starts an sshd on this host, which then runs for as long as the lab does."""
        return SshHost()

    def guest(self, name: str, *, start: bool = True, **options: Any) -> LibvirtGuest:
        """Defines and starts a guest, without waiting for its boot."""
        guest = LibvirtGuest(name)
        self._guests.append(guest)
        guest.define(**options)
        if start:
            guest.start()
        return guest

    def debian_guest(self, name: str, *, start: bool = True, **options: Any) -> DebianGuest:
        guest = DebianGuest(name)
        self._guests.append(guest)
        guest.define(**options)
        if start:
            guest.start()
        return guest

    def plain_guest(self, name: str, *, start: bool = True, **options: object) -> PlainGuest:
        guest = PlainGuest(name, **options)
        self._guests.append(guest)
        if start:
            guest.start()
        return guest

    def remove(self, guest: Guest) -> None:
        self._guests.remove(guest)
        guest.remove()

    def disk_image(self, **options: object) -> Path:
        """Makes a qcow2 disk that boots the busybox guest, which reads any cloud-init CD-ROM."""
        path = Path(tempfile.mkdtemp(dir=STATE), "guest.qcow2")
        image.write_disk(path, cdrom=1, **options)
        return path

    def agent_run(self, domain: str, command: str) -> str:
        """Runs shell in any domain, through its agent once that answers. Returns the output."""

        def call(name: str, **arguments: object) -> Any:
            request = json.dumps({"execute": name, "arguments": arguments})
            # An emulated guest on a busy machine can need more than libvirt's usual 5 s.
            reply = virsh("qemu-agent-command", "--timeout", PATIENCE, domain, request)
            return json.loads(reply)["return"]

        def outcome() -> Any:
            status = call("guest-exec-status", pid=child["pid"])
            return status if status["exited"] else None

        until(lambda: "state='connected'" in virsh("dumpxml", domain), f"{domain}'s agent")
        script = f"[ ! -e /etc/functions ] || . /etc/functions; exec 2>&1; {command}"
        child = call("guest-exec", path="/bin/sh", arg=["-c", script], **{"capture-output": True})
        status = until(outcome, f"`{command}` in {domain}")
        output = base64.b64decode(status.get("out-data", "")).decode().strip()
        if status.get("exitcode") != 0:
            raise LabError(f"{domain}: `{command}` failed: {output}")
        return output

    def stop_libvirtd(self) -> None:
        """Stops libvirtd but not its guests. This takes 30 s while a call to an agent is hung."""
        pid = int(PID_FILE.read_text())
        os.kill(pid, signal.SIGTERM)
        until(lambda: not Path(f"/proc/{pid}").exists(), "libvirtd to stop")

    def start_libvirtd(self) -> None:
        run("libvirtd", "--daemon", "--listen")
        virsh("list")
