"""Real guests in a private libvirt, for use inside tests/lab/run. See docs/testing.md."""

from lab.guests import Guest, LibvirtGuest, PlainGuest
from lab.host import Lab, inside_lab

__all__ = ["Guest", "Lab", "LibvirtGuest", "PlainGuest", "inside_lab"]
