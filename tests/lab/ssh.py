"""The lab's host, as another machine reaches it by ssh."""

from pathlib import Path

from lab.tools import STATE, run, until

HERE = Path(__file__).parent
LOG = STATE / "sshd.log"


class SshHost:
    """An sshd on the lab's host. A command run after `prefix` can reach it, but no guest."""

    address = "203.0.113.1"
    destination = f"admin@{address}"
    key_file = STATE / "ssh/key"
    uri = f"qemu+ssh://{destination}/system"
    uri_with_key_file = f"qemu+ssh://{destination}:2222/system?keyfile={key_file}"
    prefix = (str(HERE / "ssh-client"),)

    def __init__(self) -> None:
        run(HERE / "ssh-server")
        until(lambda: LOG.read_text().count("Server listening") == 2, "sshd to listen")

    def logins(self) -> int:
        """How many logins there have been in this lab."""
        return LOG.read_text().count("Accepted publickey")
