"""What `guestip ssh` adds to a login."""

import json

from bench.harness import Bench, Sample, benchmark
from lab import Lab
from support.ssh_keys import make_key

ROUNDS = 15


@benchmark("ssh-login", "Logging in to a guest that is ready", lab=True)
def ssh_login(bench: Bench) -> None:
    """The lab's Debian guest has finished booting. Each round logs in and runs `true`. Plain ssh is
    given the address, and knows the host key already."""
    key = bench.folder / "key"
    known_hosts = bench.folder / "known_hosts"
    options = ["-F", "none", "-i", str(key), "-l", "root", "-oBatchMode=yes"]

    def run(*argv: str) -> Sample:
        with bench.start(*argv) as child:
            return child.finish()

    with Lab() as lab:
        user_data = json.dumps({"ssh_authorized_keys": [make_key(key)]})
        guest = lab.debian_guest("web", user_data=user_data)
        guest.wait_for_cloud_init()
        address = guest.ipv4()
        known_hosts.write_text(f"{address} {guest.run('cat /etc/ssh/ssh_host_ed25519_key.pub')}\n")

        plain = ["ssh", *options, f"-oUserKnownHostsFile={known_hosts}", address, "true"]
        ours = [str(bench.guestip), "ssh", "web", "--", *options, "true"]
        run(*plain)  # The first login also starts the user's session manager.
        bench.compare({"guestip ssh": lambda: run(*ours), "ssh": lambda: run(*plain)}, ROUNDS)
    bench.target("guestip ssh", "median", 1.2, of="ssh")
