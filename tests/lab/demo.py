"""`make demo`: boots a real guest that makes its address hard to find, and waits for it."""

import subprocess
import sys
import threading
import time
from collections.abc import Iterable

from lab import Guest, Lab
from lab.image import accelerator

INTRODUCTION = """
Booting a real VM, `web`, in a private libvirt ({how}).
It is on a bridge, so libvirt has no lease for it. Its agent starts late,
and its first addresses are of no use to you.
"""

STARTED = time.monotonic()


def say(who: str, text: str) -> None:
    sys.stdout.write(f"{time.monotonic() - STARTED:5.1f} s  {who:8}{text}\n")
    sys.stdout.flush()


def relay(lines: Iterable[str]) -> None:
    for line in lines:
        say("guestip", line.rstrip().removeprefix("guestip: "))


def play_slow_guest(guest: Guest) -> None:
    """The pauses are for the reader."""
    guest.wait_until_up()
    say("guest", "Linux is up")
    say("guest", f"eth0 has only a link-local address, {guest.ipv6(prefix='fe80')}")
    guest.run("ip link add docker0 type bridge; ip address add 172.17.0.1/16 dev docker0")
    say("guest", "docker0 has 172.17.0.1")
    say("guest", "the agent starts")
    guest.run("start_agent")
    time.sleep(3)
    say("guest", "DHCP starts")
    guest.run("start_dhcp eth0")


def main(guestip: str) -> int:
    print(INTRODUCTION.format(how="with KVM" if accelerator() == "kvm" else "emulated"))
    with Lab() as lab:
        guest = lab.guest("web", nics=["bridge"], agent="off", dhcp="off")
        say("you", "$ guestip wait web")
        waiting = subprocess.Popen(
            [guestip, "wait", "web"], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
        )
        assert waiting.stdout and waiting.stderr
        progress = threading.Thread(target=relay, args=(waiting.stderr,), daemon=True)
        progress.start()
        play_slow_guest(guest)
        answer = waiting.stdout.read().strip()
        progress.join()
        say("guestip", answer)

        if waiting.wait() != 0 or answer != guest.ipv4():
            print(f"\nSomething is wrong: the guest says that it has {guest.ipv4()}.")
            return 1
    print('\nThe guest agrees. On your own host, try:  ssh "$(guestip wait NAME)"')
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
