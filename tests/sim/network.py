"""Builders for what a guest agent says about its network: interfaces and routes."""

import ipaddress
from dataclasses import dataclass

_UP = 0x1
_VIA_GATEWAY = 0x2


def interface(name, mac, *addresses):
    """One entry of guest-network-get-interfaces. The MAC may be None.

    An address is "ADDRESS/PREFIX", or bare for /24 or /64. Its text is passed on unchecked.
    """
    entry = {"name": name}
    if addresses:
        entry["ip-addresses"] = [_address(text) for text in addresses]
    if mac is not None:
        entry["hardware-address"] = mac.lower()
    return entry


def _address(text):
    address, _, prefix = text.partition("/")
    family, usual_prefix = ("ipv6", 64) if ":" in address else ("ipv4", 24)
    return {"ip-address-type": family, "ip-address": address, "prefix": int(prefix or usual_prefix)}


def linux(*interfaces):
    """The list of a Linux guest: loopback, then the given interfaces."""
    return [interface("lo", "00:00:00:00:00:00", "127.0.0.1/8", "::1/128"), *interfaces]


def windows(*interfaces):
    """The list of a Windows guest: the given interfaces, then a loopback that has no MAC."""
    return [*interfaces, interface("Loopback Pseudo-Interface 1", None, "::1/128", "127.0.0.1/8")]


def slaac(mac, prefix="fe80::"):
    """The address that a NIC derives from its MAC: link-local, unless a prefix is given."""
    octets = bytes.fromhex(mac.replace(":", ""))
    identifier = bytes([octets[0] ^ 2]) + octets[1:3] + b"\xff\xfe" + octets[3:]
    return f"{ipaddress.IPv6Address(prefix) + int.from_bytes(identifier, 'big')}/64"


def has_address(interfaces):
    """Says whether a list holds any address but loopback and link-local ones."""
    return any(
        not str(address.get("ip-address")).startswith(("127.", "::1", "169.254.", "fe80:"))
        for entry in interfaces
        for address in entry.get("ip-addresses", ())
    )


@dataclass(frozen=True)
class Route:
    """A route of a Linux guest, such as Route("eth0", "0.0.0.0/0", "10.0.0.1")."""

    device: str
    destination: str
    gateway: str = ""
    metric: int = 0

    @property
    def network(self):
        return ipaddress.ip_network(self.destination)

    @property
    def next_hop(self):
        return type(self.network.network_address)(self.gateway or 0)

    @property
    def flags(self):
        return _UP | _VIA_GATEWAY if self.gateway else _UP

    def as_reported(self):
        """Returns the route's entry in the reply to guest-network-get-route."""
        network = self.network
        entry = {"iface": self.device, "version": network.version, "flags": self.flags}
        entry.update(destination=str(network.network_address), metric=self.metric, refcnt=0, use=0)
        if network.version == 4:
            entry.update(mask=str(network.netmask), gateway=str(self.next_hop))
            entry.update(mtu=0, window=0, irtt=0)
        else:
            entry.update(desprefixlen=str(network.prefixlen), nexthop=str(self.next_hop))
            entry.update(source="::", srcprefixlen="0")
        return entry


def route_files(routes):
    """The two files in which the kernel of a little-endian guest shows these routes."""
    ipv4 = ["Iface\tDestination\tGateway \tFlags\tRefCnt\tUse\tMetric\tMask\t\tMTU\tWindow\tIRTT"]
    ipv4 += [_ipv4_line(route) for route in routes if route.network.version == 4]
    ipv6 = [_ipv6_line(route) for route in routes if route.network.version == 6]
    nothing = "0" * 32
    ipv6.append(f"{nothing} 00 {nothing} 00 {nothing} ffffffff 00000001 00000000 00200200       lo")
    return {
        "/proc/net/route": "".join(f"{line:127}\n" for line in ipv4),
        "/proc/net/ipv6_route": "".join(f"{line}\n" for line in ipv6),
    }


def _ipv4_line(route):
    destination, gateway, mask = (
        address.packed[::-1].hex().upper()
        for address in (route.network.network_address, route.next_hop, route.network.netmask)
    )
    fields = [route.device, destination, gateway, f"{route.flags:04X}", 0, 0, route.metric, mask]
    return "\t".join(map(str, [*fields, 0, 0, 0]))


def _ipv6_line(route):
    network = route.network
    return (
        f"{int(network.network_address):032x} {network.prefixlen:02x} {0:032x} 00 "
        f"{int(route.next_hop):032x} {route.metric:08x} 00000001 00000000 {route.flags:08x} "
        f"{route.device:>8}"
    )
