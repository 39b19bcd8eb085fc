"""A simulated Proxmox VE cluster. tests/sim/README.md says how to use it, and what it lacks."""

from .access import AUDITOR
from .cluster import Proxmox
from .guest_os import Boot
from .release import VERSIONS

__all__ = ["AUDITOR", "VERSIONS", "Boot", "Proxmox"]
