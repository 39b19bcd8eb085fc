"""Guests with no agent channel, and a `guestip watch` that reads only their Ethernet frames.

Reading those frames on the host is the source that guestip calls "wire".
"""

import json

import pytest


class Listener:
    """Starts `guestip watch --source wire`, waits until it captures, and reads its results."""

    def __init__(self, guestip, name, *options):
        self.process = guestip.start("watch", "-v", "--source", "wire", *options, name)
        self.process.wait_for_stderr(r": wire: ")

    def until(self, condition):
        """Waits for a result that meets the condition, later than the previous one."""
        while True:
            result = json.loads(self.process.wait_for_stdout(r"^\{.*")[0])
            if condition(result):
                return result

    def until_ready(self):
        return self.until(lambda result: result["status"] == "ready")

    def until_reported(self, address):
        return self.until(lambda result: address in result["addresses"])

    def ever_saw(self, address):
        """Whether any result has listed the address, even as one that does not count."""
        return f'"{address}"' in self.process.stdout

    def ever_reported(self, address):
        lines = self.process.stdout.splitlines()
        return any(address in json.loads(line)["addresses"] for line in lines)


@pytest.fixture
def listen(guestip):
    return lambda guest, *options: Listener(guestip, guest.name, *options)


@pytest.fixture(scope="module")
def shared_guest(module_lab):
    return module_lab.guest("web", nics=["bridge"], channel=None, agent="off", dhcp="off")


@pytest.fixture
def web(shared_guest):
    """A guest on br0, whose NIC is down and has no address."""
    shared_guest.reset()
    return shared_guest
