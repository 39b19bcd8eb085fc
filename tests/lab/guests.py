"""The lab's guests: under libvirt, or under plain QEMU."""

import re
import subprocess
import uuid
from typing import Any
from xml.etree import ElementTree

from lab import image
from lab.console import Console, Event
from lab.domain import domain_xml
from lab.tools import PATIENCE, STATE, LabError, until, virsh


class Guest:
    """A guest of any kind, which the test watches and commands through its serial console."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.console = Console(STATE / re.sub(r"[^A-Za-z0-9-]", "-", name))

    def wait_for(self, pattern: str, timeout: float = PATIENCE) -> Event:
        """Waits for a console line of this boot that matches, and returns the first."""
        return self.console.wait_for(pattern, timeout)

    def wait_until_up(self) -> None:
        self.wait_for("LAB up")

    def run(self, command: str) -> str:
        """Runs a line of shell, which must succeed, once the guest is up. Returns its output."""
        self.wait_until_up()
        return self.console.run(command)

    def ipv4(self, interface: str = "eth0") -> str:
        """Waits until the guest logs an IPv4 address on the interface, and returns the first."""
        return self.wait_for(rf"LAB addr {interface} inet ([\d.]+)").match[1]

    def ipv6(self, interface: str = "eth0", prefix: str = "2001:") -> str:
        """Waits for a usable IPv6 address that starts with `prefix`."""
        return self.wait_for(rf"LAB addr {interface} inet6 ({prefix}[\da-f:]*)").match[1]

    def obtain_lease(self) -> str:
        """Has DHCP grant eth0 an address, and returns it. The guest does not take it."""
        output = self.run("ip link set eth0 up; udhcpc -q -T 1 -i eth0 -s /bin/true 2>&1")
        return str(re.findall(r"lease of (\S+) obtained", output)[0])

    def reset(self) -> None:
        """Stops the agent, removes all addresses and takes the NICs down, which saves a boot."""
        self.run("stop_agent; reset_network")
        self.console.forget()
        self.console.send("echo LAB up >/dev/console")

    def reboot(self) -> None:
        """Orders a reboot from inside. Later waits see only the new boot."""
        self.wait_until_up()
        self.console.forget()
        self.console.send("reboot -f")

    def remove(self) -> None:
        self.console.close()


class LibvirtGuest(Guest):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.uuid = str(uuid.uuid4())

    def define(self, **options: Any) -> None:
        """Sets the options for the next start. A NIC that is given no MAC gets a new one."""
        xml = domain_xml(self.name, self.uuid, self.console.path, **options)
        virsh("define", "/dev/stdin", input=xml)

    def virsh(self, command: str, *args: object) -> str:
        return virsh(command, self.uuid, *args)

    def start(self) -> None:
        self.console.forget()
        self.virsh("start")

    def destroy(self) -> None:
        self.virsh("destroy")

    def xml(self) -> ElementTree.Element:
        return ElementTree.fromstring(self.virsh("dumpxml"))

    @property
    def macs(self) -> list[str]:
        return [mac.attrib["address"] for mac in self.xml().findall("devices/interface/mac")]

    def wait_for_agent(self, state: str = "connected") -> None:
        """Waits until libvirt shows the agent's channel in that state."""
        path = f"devices/channel/target[@state='{state}']"
        until(lambda: self.xml().findall(path), f"{self.name}'s agent to be {state}")

    def remove(self) -> None:
        try:
            self.destroy()
        except LabError:
            # The guest may power itself off at any moment, so this cannot be asked beforehand.
            if self.uuid in virsh("list", "--uuid"):
                raise
        if self.uuid in virsh("list", "--all", "--uuid"):
            self.virsh("undefine", "--managed-save", "--nvram")
        super().remove()


class PlainGuest(Guest):
    """QEMU with no libvirt: one NIC behind user-mode NAT, and the agent on `socket`."""

    mac = "52:54:00:12:34:56"

    def __init__(self, name: str, **options: object) -> None:
        super().__init__(name)
        self.socket = self.console.path.with_suffix(".qga")
        self._command_line = image.command_line(name=self.console.path.name, **options)
        self._qemu: subprocess.Popen[bytes] | None = None

    def start(self) -> None:
        self.console.forget()
        options = [
            ("-accel", image.accelerator()),
            ("-m", str(image.MEMORY_MIB)),
            ("-display", "none"),
            ("-kernel", str(image.kernel())),
            ("-initrd", str(image.initrd())),
            ("-append", self._command_line),
            ("-serial", f"pipe:{self.console.path}"),
            ("-netdev", "user,id=net"),
            ("-device", f"virtio-net,netdev=net,mac={self.mac},romfile="),
            ("-chardev", f"socket,id=qga,path={self.socket},server=on,wait=off"),
            ("-device", "virtio-serial"),
            ("-device", "virtserialport,chardev=qga,name=org.qemu.guest_agent.0"),
        ]
        words = [word for option in options for word in option]
        self._qemu = subprocess.Popen(
            ["qemu-system-x86_64", "-nodefaults", *words], stdin=subprocess.DEVNULL
        )
        until(self.socket.exists, "QEMU to make the agent's socket")

    def destroy(self) -> None:
        if self._qemu:
            self._qemu.kill()
            self._qemu.wait()
        self.socket.unlink(missing_ok=True)

    def remove(self) -> None:
        self.destroy()
        super().remove()
