"""The simulated Proxmox cluster, which a test fills with guests and then watches."""

import asyncio
import itertools
import shutil
import ssl
import tempfile
import time
import uuid
from pathlib import Path

from ..background import PATIENCE, Changes, call, loop, on_loop, run
from ..certificates import LOOPBACK, Authority
from . import api, drives  # noqa: F401 (importing api fills the table of routes)
from .access import ROOT, Access
from .errors import ApiError, TransportError
from .faults import Faults
from .guest_os import Boot
from .guests import Container, Vm
from .node import Node
from .release import RELEASES, Delays, Limits
from .ssh import SshServer
from .storage import Storage, Store


class Proxmox:
    """A running cluster of nodes pve1, pve2... Use it as a context manager, or close() it."""

    def __init__(self, version="9", nodes=1, time_scale=1.0):
        self.release = RELEASES[version]
        self.delays = Delays().scaled(time_scale)
        self.limits = Limits()
        self.boot = Boot()
        """How a VM's guest boots, unless the VM is given a Boot or inherits one as a clone."""
        self.boots = {}
        """Maps a VM's name to a Boot that replaces the VM's own from its next start."""
        self.proxy_drops_reason = False
        """Plays a reverse proxy that replaces the reason phrase with the standard one."""
        self.statistics_frozen = False
        """Keeps /cluster/resources stale until refresh_statistics()."""
        self.web = {}
        """Maps a URL to the bytes that a node downloads from it. The network is never used."""

        self.guests = {}
        self.pools = {}
        self.storages = {}
        self.tasks = {}
        self.statistics = {}
        self.requests = []
        self.connections = 0
        self.defects = []
        self.changes = Changes()
        self.faults = Faults(self.changes)
        self._jobs = set()
        self._ssh_servers = []
        self._macs = itertools.count(1)

        self.access = Access(self.release)
        self.username, self.password = ROOT, "correct horse+battery&staple"
        self.access.add_user(self.username, self.password)
        self.token = self.access.add_token("tester@pve!all")
        """A token with every privilege, as "USER@REALM!NAME=SECRET"."""

        self.folder = Path(tempfile.mkdtemp(prefix="pve-"))
        self._authority = Authority(self.folder)
        self.ca_file = str(self._authority.certificate.path)
        self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.replace_certificate()

        self.nodes = {f"pve{n}": Node(self, f"pve{n}") for n in range(1, nodes + 1)}
        self.node = self.nodes["pve1"]
        files = ("iso", "vztmpl", "snippets", *(["import"] if self.release.since(8, 4) else []))
        self.add_storage("local", "dir", (*files, "images"))
        self.add_storage("local-lvm", "lvmthin", ("images", "rootdir"))
        self.add_storage("shared", "nfs", (*files, "images"))
        for node in self.nodes.values():
            node.come_online()
        self.port, self.url = self.node.server.port, self.node.url
        call(self.spawn, self._collect_statistics())

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        run(self._shut_down())
        shutil.rmtree(self.folder)
        if self.defects:
            raise AssertionError(f"the simulator itself failed:\n{self.defects[0]}")

    # Setting up the cluster

    def replace_certificate(self, names=LOOPBACK):
        """New connections get a new certificate, from the same authority."""
        certificate = self._authority.issue(names)
        call(self.tls.load_cert_chain, certificate.path, certificate.key)
        self.fingerprint = certificate.fingerprint

    @on_loop
    def add_vm(self, vmid, name=None, node="pve1", running=True, guest=None, listed=True, **config):
        """Adds a VM with an agent and one NIC. `config` adds options, or with None removes them.

        `guest` is a Boot, an Agent that the test scripts itself, or a real agent's socket. Unless
        `listed`, /cluster/resources has no name for it until the next round of statistics. The
        disks that `config` names come into being with it.
        """
        vm = Vm(self, self.nodes[node], vmid, guest or self.boot)
        usual = {
            "name": name,
            "agent": "1",
            "memory": "2048",
            "net0": f"virtio={self.new_mac()},bridge=vmbr0",
            "smbios1": f"uuid={uuid.uuid4()}",
        }
        self._add(vm, usual | config, running, listed)
        drives.adopt_volumes(vm)
        return vm

    @on_loop
    def add_container(self, vmid, name=None, node="pve1", running=True, addresses=(), **config):
        container = Container(self, self.nodes[node], vmid)
        nic = f"name=eth0,bridge=vmbr0,hwaddr={self.new_mac()},ip=dhcp,type=veth"
        self._add(container, {"hostname": name, "net0": nic} | config, running, listed=True)
        if "net0" in container.config:
            container.set_addresses(*addresses)
        return container

    @on_loop
    def add_template(self, vmid, name, node="pve1", storage="local-lvm", guest=None, **config):
        """Adds a typical cloud image: 4 GiB on scsi0, and a cloud-init drive on ide2."""
        store = self.nodes[node].store(storage)
        disk_format = "qcow2" if store.storage.path else "raw"
        disk = store.add_disk(vmid, 4 << 30, disk_format)
        store.make_base(disk)
        usual = {
            "template": "1",
            "boot": "order=scsi0",
            "ostype": "l26",
            "scsihw": "virtio-scsi-pci",
            "scsi0": f"{disk.volid},size=4G",
            "vmgenid": str(uuid.uuid4()),
        }
        if "ide2" not in config:
            drive = store.add_disk(vmid, 4 << 20, disk_format, "cloudinit")
            usual["ide2"] = f"{drive.volid},media=cdrom"
        return self.add_vm(vmid, name, node, running=False, guest=guest, **usual | config)

    def _add(self, guest, config, running, listed):
        if guest.vmid in self.guests:
            raise ValueError(f"guest {guest.vmid} exists")
        self.guests[guest.vmid] = guest
        guest.configure(**config)
        if running:
            guest.start()
        if listed:
            self._record_statistics(guest)
        return guest

    @on_loop
    def add_storage(self, name, kind, content=("images",)):
        storage = self.storages[name] = Storage(name, kind, tuple(content))
        shared = Store(self, storage, self.folder / "shared" / name) if storage.shared else None
        for node in self.nodes.values():
            node.stores[name] = shared or Store(self, storage, self.folder / node.name / name)

    @on_loop
    def add_pool(self, name, comment=""):
        self.pools[name] = comment

    def serve_ssh(self, node="pve1", address="127.0.0.1", port=0):
        """Starts a node's SSH server, and gives it."""
        self._ssh_servers.append(SshServer(self, self.nodes[node], address, port))
        return self._ssh_servers[-1]

    def file(self, volid, node="pve1"):
        """The Path, to read or write, of a volume such as "local:snippets/a.yaml"."""
        return self.nodes[node].store(volid.partition(":")[0]).file(volid)

    @on_loop
    def refresh_statistics(self):
        for guest in self.guests.values():
            since = guest.node.offline_since
            if since is None:
                self._record_statistics(guest)
            elif time.monotonic() - since > self.delays.dead_node:
                self.statistics.pop(guest.vmid, None)

    @on_loop
    def drop_connections(self):
        for node in self.nodes.values():
            node.server.drop_connections()

    # Watching the cluster

    @on_loop
    def vm(self, name):
        """The one guest of that name."""
        (guest,) = (guest for guest in self.guests.values() if guest.name == name)
        return guest

    @on_loop
    def requests_for(self, pattern):
        """The requests so far whose "METHOD /path" has a match for a regular expression."""
        return [request for request in self.requests if request.matches(pattern)]

    def wait_requests(self, pattern, times=1, timeout=PATIENCE):
        """Blocks until that many such requests, in all, have been answered."""
        matching, seen = [], 0

        def enough():
            nonlocal seen
            matching.extend(r for r in self.requests[seen:] if r.matches(pattern))
            seen = len(self.requests)
            return sum(request.ended is not None for request in matching) >= times

        self.changes.wait(enough, f"answer {times} to {pattern}", timeout)

    def wait_until(self, condition, timeout=PATIENCE):
        """Blocks until condition() holds. It is tried when a request, task or guest changes."""
        self.changes.wait(condition, "a condition on the cluster", timeout)

    def wait_running(self, name, timeout=PATIENCE):
        """Blocks until a guest of that name runs, and gives it."""
        guests = self.guests.values()
        self.wait_until(lambda: any(g.running and g.name == name for g in guests), timeout)
        return self.vm(name)

    @property
    def peak_agent_calls(self):
        """The highest number of agent calls that were ever in flight on one node."""
        return max(node.peak_agent_calls for node in self.nodes.values())

    # For the simulator's own parts

    def new_mac(self):
        return f"BC:24:11:{next(self._macs).to_bytes(3, 'big').hex(':').upper()}"

    def reach(self, name):
        """The node to which a request is forwarded."""
        if name not in self.nodes:
            raise ApiError(
                f"hostname lookup '{name}' failed - failed to get address info for: {name}: "
                "Name or service not known"
            )
        if self.nodes[name].offline_since is not None:
            raise TransportError("No route to host", 595)
        return self.nodes[name]

    def spawn(self, coroutine):
        """Runs a coroutine until it ends or the cluster closes."""
        job = loop.create_task(coroutine)
        self._jobs.add(job)
        job.add_done_callback(self._jobs.discard)
        return job

    def _record_statistics(self, guest):
        self.statistics[guest.vmid] = {
            **guest.figures(),
            "status": guest.qmpstatus,
            "template": int(guest.is_template),
            "maxcpu": guest.cpus,
            "maxdisk": 0,
        }

    async def _collect_statistics(self):
        while True:
            await asyncio.sleep(max(self.delays.statistics, 0.05))
            if not self.statistics_frozen:
                self.refresh_statistics()

    async def _shut_down(self):
        for server in [*self._ssh_servers, *(node.server for node in self.nodes.values())]:
            server.close()
        for job in self._jobs:
            job.cancel()
        await asyncio.gather(*self._jobs, return_exceptions=True)
