"""Real guests in a private libvirt, for use inside tests/lab/run. See docs/testing.md."""

from lab.debian import DebianGuest
from lab.guests import Guest, LibvirtGuest, PlainGuest
from lab.host import WITHOUT_CAP_NET_RAW, Lab, inside_lab
from lab.ssh import SshHost

__all__ = [
    "WITHOUT_CAP_NET_RAW",
    "DebianGuest",
    "Guest",
    "Lab",
    "LibvirtGuest",
    "PlainGuest",
    "SshHost",
    "inside_lab",
]
