"""Reads from the Debian guest's console which addresses it held in each boot, and when."""

import math
import re
from dataclasses import dataclass, field

from lab.debian import BOOT_PATIENCE
from lab.tools import until

# Seconds by which the console and guestip's output may be out of step, as each takes its own way
# to the test. An answer from the wrong boot is early by the length of a boot, which is far more.
CONSOLE_DELAY = 3


@dataclass
class Holding:
    address: str
    since: float
    until: float = math.inf


@dataclass
class Boot:
    holdings: list[Holding] = field(default_factory=list)
    cloud_init_finished: float | None = None
    ended: float = math.inf

    def end(self, when):
        self.ended = min(self.ended, when)
        self.release(when)

    def release(self, when, address=None):
        for holding in self.holdings:
            if address in (None, holding.address):
                holding.until = min(holding.until, when)

    def ipv4_addresses(self):
        """Returns the IPv4 addresses in the order of their arrival, even those that have gone."""
        return [holding.address for holding in self.holdings if "." in holding.address]

    def held(self, address, moment):
        return any(
            holding.address == address
            and holding.since - CONSOLE_DELAY <= moment <= holding.until + CONSOLE_DELAY
            for holding in self.holdings
        )


def boots(guest):
    """The guest's boots so far, oldest first. Times are by time.time()."""
    found = [Boot()]  # This one takes the lines that come before the first "LAB boot".
    for when, line in guest.console.history():
        if "LAB boot" in line:
            found[-1].end(when)
            found.append(Boot())
        elif match := re.search(r"LAB addr eth0 inet6? (\S+)/", line):
            found[-1].holdings.append(Holding(match[1], when))
        elif match := re.search(r"LAB del eth0 inet6? (\S+)/", line):
            found[-1].release(when, match[1])
        elif re.search("reboot: (Restarting system|Power down)", line):
            found[-1].end(when)
        elif re.search(r"Cloud-init v\. \S+ finished", line):
            found[-1].cloud_init_finished = when
    return found[1:]


def wait_for_boot(guest, index, condition):
    """Waits until that boot, of which the first is 0, meets the condition. Returns the Boot."""

    def find():
        return next(filter(condition, boots(guest)[index : index + 1]), None)

    return until(find, f"boot {index} of {guest.name}", BOOT_PATIENCE)


def boot_with_address(guest, index):
    return wait_for_boot(guest, index, Boot.ipv4_addresses)


def boot_after_cloud_init(guest, index):
    return wait_for_boot(guest, index, lambda boot: boot.cloud_init_finished)
