"""What runs inside a simulated VM: an agent, and a network that follows the VM's settings."""

from dataclasses import dataclass

from .. import network
from ..agent import Agent
from ..background import loop
from .options import IP_CONFIG


@dataclass(frozen=True)
class Boot:
    """How a guest behaves at each start. Clones inherit it.

    Times are real seconds from the start. None is never, unless the test brings it about with
    vm.start_agent() or vm.bring_up().
    """

    agent_after: float | None = 0
    ipv4_after: float | None = 0
    ipv6_after: float | None = 0
    slaac: bool = False
    """Whether a NIC gets a global IPv6 address even if its ipconfig asks for none."""
    windows: bool = False
    extra_interfaces: tuple = ()
    """Interfaces, such as docker0, that the agent lists after the NICs."""


class GuestOs:
    def __init__(self, vm, boot):
        self.boot = boot
        self.agent = Agent(running=False)
        self._vm = vm
        self._addresses = {}
        self._families = set()
        self._ip_configs = {}
        self._timers = []

    def start(self):
        self.stop()
        self.boot = self._vm.cluster.boots.get(self._vm.name, self.boot)
        self._ip_configs = {
            index: IP_CONFIG.parse(self._vm.config.get(f"ipconfig{index}", ""))
            for index in self._vm.nics()
        }
        self.report()
        self._after(self.boot.ipv4_after, self.bring_up, 4)
        self._after(self.boot.ipv6_after, self.bring_up, 6)
        self._after(self.boot.agent_after, lambda: self.agent.set(running=True))

    def stop(self):
        while self._timers:
            self._timers.pop().cancel()
        self._addresses.clear()
        self._families.clear()
        self.agent.restart()
        self.agent.set(running=False)

    def bring_up(self, *families):
        self._families.update(families)
        self.report()

    def set_addresses(self, index, addresses):
        self._addresses[index] = addresses
        self.report()

    def report(self):
        interfaces, routes = [], []
        for index, nic in self._vm.nics().items():
            name = f"eth{len(interfaces)}"
            if self.boot.windows:
                name = f"Ethernet {len(interfaces) + 1}".removesuffix(" 1")
            addresses = [] if nic.get("link_down") == "1" else self._addresses_of(index, nic)
            interfaces.append(network.interface(name, nic["macaddr"], *addresses))
            routes += self._default_routes(index, name) if addresses else []
        build = network.windows if self.boot.windows else network.linux
        self.agent.set(interfaces=build(*interfaces, *self.boot.extra_interfaces), routes=routes)

    def _after(self, seconds, function, *arguments):
        if seconds:
            self._timers.append(loop.call_later(seconds, function, *arguments))
        elif seconds is not None:
            function(*arguments)

    def _wanted(self, index):
        """The NIC's ipconfig; one that says nothing means DHCP."""
        wanted = self._ip_configs.get(index) or {"ip": "dhcp"}
        return {"ip6": "auto", **wanted} if self.boot.slaac else wanted

    def _addresses_of(self, index, nic):
        link_local = network.slaac(nic["macaddr"])
        if self.boot.windows:
            link_local = link_local.replace("/", f"%{index + 4}/")
        if index in self._addresses:
            return [*self._addresses[index], link_local]
        wanted = self._wanted(index)
        ipv4 = wanted.get("ip", "manual") if 4 in self._families else "manual"
        ipv6 = wanted.get("ip6", "manual") if 6 in self._families else "manual"
        if ipv4 == "dhcp":
            ipv4 = f"{self._vm.dhcp_address(index)}/16"
        if ipv6 == "dhcp":
            ipv6 = f"2001:db8:{index + 1}::{self._vm.vmid % 10000}/128"
        elif ipv6 == "auto":
            ipv6 = network.slaac(nic["macaddr"], f"2001:db8:{index + 1}::")
        return [address for address in (ipv4, ipv6, link_local) if address != "manual"]

    def _default_routes(self, index, name):
        wanted = self._wanted(index)
        ipv4 = f"10.{index + 1}.0.1" if wanted.get("ip") == "dhcp" else wanted.get("gw")
        ipv6 = "fe80::1" if wanted.get("ip6") in ("dhcp", "auto") else wanted.get("gw6")
        return [
            network.Route(name, everywhere, gateway, 100 + index)
            for family, everywhere, gateway in ((4, "0.0.0.0/0", ipv4), (6, "::/0", ipv6))
            if gateway and family in self._families
        ]
