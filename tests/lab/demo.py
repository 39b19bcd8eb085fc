"""`make demo`: boots a real guest that is slow to take its lease, and waits for it."""

import json
import subprocess
import sys
import threading
import time
from collections.abc import Iterable

from lab import Lab
from lab.guests import LibvirtGuest
from lab.image import accelerator
from lab.tools import until

INTRODUCTION = """
Booting a real VM, `web`, in a private libvirt ({how}).
It has no agent. It is granted a DHCP lease, and takes the address only some seconds later,
as a guest does that first checks for conflicts.
"""

STARTED = time.monotonic()


def say(who: str, text: str) -> None:
    sys.stdout.write(f"{time.monotonic() - STARTED:5.1f} s  {who:8}{text}\n")
    sys.stdout.flush()


def relay(lines: Iterable[str]) -> None:
    for line in lines:
        say("guestip", line.rstrip().removeprefix("guestip: "))


def play_slow_guest(guest: LibvirtGuest) -> None:
    """Has the guest obtain a lease, and take the address 4 s later, so that the gap can be seen."""
    guest.wait_until_up()
    say("guest", "Linux is up, and DHCP starts")
    granted = guest.obtain_lease()
    until(lambda: granted in guest.virsh("domifaddr"), "libvirt to list the lease")
    say("virsh", f"domifaddr already shows {granted}, at which nothing answers yet")
    time.sleep(4)
    say("guest", f"eth0 takes {granted}")
    guest.run(f"ip address add {granted}/24 dev eth0")


def main(guestip: str) -> int:
    print(INTRODUCTION.format(how="with KVM" if accelerator() == "kvm" else "emulated"))
    with Lab() as lab:
        guest = lab.guest("web", channel=None, agent="off", dhcp="off")
        say("you", "$ guestip wait --format json web")
        waiting = subprocess.Popen(
            [guestip, "wait", "--format", "json", "web"],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        assert waiting.stdout and waiting.stderr
        progress = threading.Thread(target=relay, args=(waiting.stderr,), daemon=True)
        progress.start()
        play_slow_guest(guest)
        result = json.loads(waiting.stdout.read())
        progress.join()
        say("guestip", json.dumps({key: result[key] for key in ("address", "confirmed")}))

        if waiting.wait() != 0 or result["address"] != guest.ipv4() or not result["confirmed"]:
            print(f"\nSomething is wrong: the guest says that it has {guest.ipv4()}.")
            return 1
    print("\nThe guest itself answered for that address.")
    print('On your own host, try:  ssh "$(guestip wait NAME)"')
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
