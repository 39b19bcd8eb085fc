"""The table of API calls, and what a handler is given."""

import re
from collections.abc import Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from urllib.parse import unquote

from .access import ROOT
from .errors import ApiError, ParameterError
from .schema import NODE, STORAGE_ID, TEXT, VMID

QEMU = "/nodes/{node}/qemu/{vmid}"
LXC = "/nodes/{node}/lxc/{vmid}"
STORAGE = "/nodes/{node}/storage/{storage}"

_PATH_PARAMETERS = {"node": NODE, "vmid": VMID, "storage": STORAGE_ID}
ROUTES = []


@dataclass
class Route:
    method: str
    path: str
    handler: Callable
    parameters: dict
    check: Callable | None
    """Refuses a call that lacks privileges. It runs before the parameters are checked."""
    worker: bool
    """Whether pvedaemon runs the call, on one of a node's few workers."""
    since: tuple
    pattern: re.Pattern = field(init=False)

    def __post_init__(self):
        # A volume's name may hold slashes.
        pattern = self.path.replace("{volume}", "(?P<volume>.+)")
        self.pattern = re.compile(re.sub(r"\{(\w+)\}", r"(?P<\1>[^/]+)", pattern))
        for name in self.pattern.groupindex:
            self.parameters[name] = _PATH_PARAMETERS.get(name, TEXT)


def route(method, path, parameters=(), check=None, worker=True, since=(7,)):
    """Registers a handler, plain or async, which takes a Call and gives the reply's data."""

    def register(handler):
        ROUTES.append(Route(method, path, handler, dict(parameters), check, worker, since))
        return handler

    return register


def find_route(method, path, release):
    """Gives the route, and the parameters that are in the path."""
    tidy = re.sub("/+", "/", unquote(path)).rstrip("/")
    for candidate in ROUTES:
        match = candidate.method == method and candidate.pattern.fullmatch(tidy)
        if match and release.since(*candidate.since):
            return candidate, match.groupdict()
    raise ApiError(f"Method '{method} {tidy}' not implemented", 501)


def needs(path, *any_of):
    """Returns a check for one of these privileges on a path, such as "/vms/{vmid}"."""
    return lambda call: call.require(path.format_map(call), *any_of)


def vm_needs(*any_of):
    return needs("/vms/{vmid}", *any_of)


class Call:
    """One API call, as its handler sees it. call[name] gives a parameter, as text."""

    def __init__(self, cluster, node, account, parameters, upload=None):
        self.cluster = cluster
        self.release = cluster.release
        self.entry_node = node
        self.node = node
        self.account = account
        self.parameters = parameters
        self.upload = upload
        self.beside_data = {}

    def __getitem__(self, name):
        return self.parameters.get(name, "")

    def get(self, name, default=None):
        return self.parameters.get(name, default)

    def flag(self, name, default=False):
        return self[name] == "1" if name in self.parameters else default

    @property
    def is_root(self):
        return self.account.name == ROOT

    @property
    def vm(self):
        return self.node.guest(int(self["vmid"]), "qemu")

    @property
    def container(self):
        return self.node.guest(int(self["vmid"]), "lxc")

    @property
    def store(self):
        return self.node.store(self["storage"])

    def check_writable(self):
        """Gives the VM, if its lock and digest let this call change it."""
        if self.flag("skiplock") and not self.is_root:
            raise ParameterError({"skiplock": "Only root may use this option."})
        vm = self.vm
        if self["digest"] not in ("", vm.digest):
            word = "mismatch" if self.release.since(8, 3) else "missmatch"
            raise ApiError(f"checksum {word} (file change by other user?)")
        if not self.flag("skiplock"):
            vm.check_unlocked()
        return vm

    @asynccontextmanager
    async def writable_vm(self):
        async with self.node.config_lock(int(self["vmid"])):
            yield self.check_writable()

    def may(self, path, *any_of, pool=None):
        vmid = path.removeprefix("/vms/")
        if vmid.isdigit() and int(vmid) in self.cluster.guests:
            pool = pool or self.cluster.guests[int(vmid)].pool
        return not self.cluster.access.privileges(self.account, path, pool).isdisjoint(any_of)

    def require(self, path, *any_of, pool=None):
        if not self.may(path, *any_of, pool=pool):
            raise ApiError(f"Permission check failed ({path}, {'|'.join(any_of)})", 403)

    def visible(self, guests):
        return [guest for guest in guests if self.may(f"/vms/{guest.vmid}", "VM.Audit")]
