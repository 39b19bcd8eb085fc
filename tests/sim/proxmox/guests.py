"""VMs and containers. Their @on_loop methods take effect at once, with no task or check."""

import hashlib
import itertools
import time

from ..agent import Agent
from ..background import on_loop
from ..network import has_address, interface, linux, slaac
from .agent_link import AgentLink
from .errors import ApiError
from .guest_os import Boot, GuestOs
from .options import AGENT, MEMORY, NET, is_nic

_pids = itertools.count(2000)


class Guest:
    kind = None
    name_key = None

    def __init__(self, cluster, node, vmid):
        self.cluster = cluster
        self.node = node
        self.vmid = vmid
        self.config = {}
        self.pending = {}
        self.pending_deletes = {}
        """Maps each option that awaits deletion to whether its disk is to be destroyed too."""
        self.pool = None
        self.ha = None
        """Its settings as an HA resource, if it is one."""
        self.running = False
        self.qmpstatus = "stopped"
        self.starts = 0
        self.pid = None
        self.started_at = None

    @property
    def name(self):
        nameless = f"VM {self.vmid}" if self.kind == "qemu" else f"CT{self.vmid}"
        return self.config.get(self.name_key, nameless)

    @property
    def is_template(self):
        return self.config.get("template") == "1"

    @property
    def digest(self):
        state = [sorted(part.items()) for part in (self.config, self.pending, self.pending_deletes)]
        return hashlib.sha1(repr(state).encode()).hexdigest()

    @property
    def future_config(self):
        """The config with pending changes applied."""
        merged = self.config | self.pending
        return {key: value for key, value in merged.items() if key not in self.pending_deletes}

    def figures(self):
        """Returns the name and the usage figures that every list of guests includes."""
        memory = int(MEMORY.parse(self.config.get("memory", "512"))["current"]) << 20
        return {
            "name": self.name,
            "uptime": int(time.monotonic() - self.started_at) if self.running else 0,
            "maxmem": memory,
            "mem": memory // 4 if self.running else 0,
            **dict.fromkeys(("cpu", "disk", "diskread", "diskwrite", "netin", "netout"), 0),
        }

    @property
    def cpus(self):
        return int(self.config.get("cores", 1)) * int(self.config.get("sockets", 1))

    def check_unlocked(self):
        if "lock" in self.config:
            raise ApiError(f"VM is locked ({self.config['lock']})")

    @on_loop
    def configure(self, **options):
        """Writes options as they are given; None removes one."""
        for key, value in options.items():
            if value is None:
                self.config.pop(key, None)
            else:
                self.config[key] = str(value)
        self.changed()

    @on_loop
    def start(self):
        self.running, self.qmpstatus = True, "running"
        self.pid, self.started_at = next(_pids), time.monotonic()
        self.starts += 1
        self.changed()

    @on_loop
    def stop(self):
        self.running, self.qmpstatus, self.pid = False, "stopped", None
        self.changed()

    @on_loop
    def migrate(self, node):
        """Moves the guest's config to the node of that name, as the end of a migration does."""
        self.node = self.cluster.nodes[node]
        self.changed()

    @on_loop
    def delete(self):
        self.stop()
        del self.cluster.guests[self.vmid]
        self.cluster.access.forget_path(f"/vms/{self.vmid}")
        self.changed()

    def changed(self):
        self.cluster.changes.notify()


class Vm(Guest):
    kind = "qemu"
    name_key = "name"

    def __init__(self, cluster, node, vmid, guest):
        super().__init__(cluster, node, vmid)
        self.os = GuestOs(self, guest) if isinstance(guest, Boot) else None
        self.agent = self.os.agent if self.os else guest
        """An Agent, or the path of a real agent's socket."""
        self.agent_port = None
        """The type of the agent's port, if QEMU was started with one."""
        self.link = AgentLink(self)
        self.cloud_init_password = None
        """The last cipassword, as it was received."""

    @property
    def agent_enabled(self):
        return AGENT.parse(self.config.get("agent", "0")).get("enabled") == "1"

    @property
    def address_time(self):
        """time.monotonic() when its scripted agent first had an address to report."""
        return self.agent.address_time

    def nics(self):
        nics = {int(key[3:]): NET.parse(text) for key, text in self.config.items() if is_nic(key)}
        return {index: nics[index] for index in sorted(nics) if "macaddr" in nics[index]}

    def mac(self, nic=0):
        return self.nics()[nic]["macaddr"]

    def dhcp_address(self, nic=0):
        """What DHCP gives this NIC: 10.1.0.100 for net0 of VM 100."""
        return f"10.{nic + 1}.{self.vmid >> 8 & 255}.{self.vmid & 255}"

    @on_loop
    def start(self):
        port = AGENT.parse(self.config.get("agent", "0")).get("type", "virtio")
        self.agent_port = port if self.agent_enabled else None
        self.reboot_inside()
        super().start()

    @on_loop
    def stop(self):
        if self.os:
            self.os.stop()
        super().stop()

    @on_loop
    def reboot_inside(self):
        """The guest reboots, and QEMU keeps running."""
        if self.os:
            self.os.start()

    @on_loop
    def pause(self, qmpstatus="paused"):
        self.qmpstatus = qmpstatus
        self.changed()

    def resume(self):
        self.pause("running")

    def start_agent(self):
        self.agent.set(running=True)

    @on_loop
    def bring_up(self, *families):
        """Gives each NIC the addresses that its settings ask for, of family 4, 6 or both."""
        self.os.bring_up(*families or (4, 6))

    @on_loop
    def set_addresses(self, *addresses, nic=0):
        """Gives a NIC these addresses and its link-local one, until the next boot."""
        self.os.set_addresses(nic, addresses)

    def changed(self):
        if isinstance(self.agent, Agent):
            self.agent.changes.notify()  # calls that wait for the agent must see a stop
        super().changed()


class Container(Guest):
    kind = "lxc"
    name_key = "hostname"

    def __init__(self, cluster, node, vmid):
        super().__init__(cluster, node, vmid)
        self.interfaces = linux()
        self.address_time = None

    def _nic(self, index):
        return dict(part.split("=", 1) for part in self.config[f"net{index}"].split(","))

    def mac(self, nic=0):
        return self._nic(nic)["hwaddr"]

    @on_loop
    def set_addresses(self, *addresses, nic=0):
        """Gives a NIC these addresses and its link-local one."""
        name, mac = self._nic(nic)["name"], self.mac(nic)
        others = [entry for entry in self.interfaces if entry["name"] != name]
        self.interfaces = [*others, interface(name, mac, *addresses, slaac(mac))]
        since = self.address_time or time.monotonic()
        self.address_time = since if has_address(self.interfaces) else None
        self.changed()
