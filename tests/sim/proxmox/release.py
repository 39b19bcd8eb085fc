"""What differs between releases of Proxmox VE, and how long things take."""

from dataclasses import dataclass, fields, replace


@dataclass(frozen=True)
class Release:
    version: str

    def since(self, *number):
        return tuple(map(int, self.version.split("."))) >= number

    @property
    def errors_have_message(self):
        return self.since(8, 4)

    @property
    def largest_body(self):
        return (512 if self.since(8, 4) else 64) << 10

    def agent_privileges(self, kind):
        """Any one of these allows agent calls of a kind: Audit, FileRead or Unrestricted."""
        if not self.since(9):
            return ("VM.Monitor",)
        return tuple(dict.fromkeys([f"VM.GuestAgent.{kind}", "VM.GuestAgent.Unrestricted"]))


RELEASES = {
    "7.4": Release("7.4.17"),
    "8.1": Release("8.1.4"),
    "8.4": Release("8.4.1"),
    "9": Release("9.2.2"),
}
VERSIONS = tuple(RELEASES)


@dataclass
class Delays:
    """Seconds that a client is kept waiting. The cluster's time_scale multiplies them."""

    # From the source of Proxmox and qemu-ga.
    unauthorized: float = 3
    agent_ping: float = 3
    agent_command: float = 5
    agent_poll: float = 0.1
    statistics: float = 10
    dead_node: float = 300

    # These depend on the hardware, and are guesses.
    task: float = 0.1
    allocate: float = 0.1
    copy_disk: float = 1
    start: float = 0.5
    shutdown: float = 1
    ha_manager: float = 10

    def scaled(self, factor):
        return replace(self, **{f.name: getattr(self, f.name) * factor for f in fields(self)})


@dataclass
class Limits:
    """The server's time-outs. They are not scaled, or a busy machine would run into them."""

    keep_alive: float = 5
    requests_per_connection: int = 100
    forwarding: float = 30
    config_lock: float = 10
    clone_lock: float = 1
    storage_lock: float = 10
    shared_storage_lock: float = 60
