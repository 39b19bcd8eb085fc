"""One node of the cluster: its workers, locks and storage."""

import asyncio
import time
from contextlib import asynccontextmanager

from ..background import on_loop, run
from .errors import ApiError
from .lock import Lock
from .server import Server

WORKERS = 3


class Node:
    def __init__(self, cluster, name):
        self.name = name
        self.address = None
        """The node's address in the API. None keeps a client from trying port 22 anywhere."""
        self.offline_since = None
        self.agent_calls = self.peak_agent_calls = 0
        """Agent calls in flight, on a worker or waiting for one."""
        self.busy_workers = self.peak_busy_workers = 0
        self.stores = {}
        self.server = Server(cluster, self)
        self._cluster = cluster
        self._workers = asyncio.Semaphore(WORKERS)
        self._config_locks = {}

    @property
    def url(self):
        return f"https://127.0.0.1:{self.server.port}"

    @on_loop
    def go_offline(self):
        """Makes the node's port refuse connections, and other nodes answer 595 for it."""
        self.offline_since = time.monotonic()
        self.server.stop_listening()

    def come_online(self):
        run(self.server.listen())
        self.offline_since = None

    @asynccontextmanager
    async def worker(self, is_agent_call):
        self.agent_calls += is_agent_call
        self.peak_agent_calls = max(self.peak_agent_calls, self.agent_calls)
        async with self._workers:
            self.busy_workers += 1
            self.peak_busy_workers = max(self.peak_busy_workers, self.busy_workers)
            self._cluster.changes.notify()
            try:
                yield
            finally:
                self.busy_workers -= 1
                self.agent_calls -= is_agent_call
                self._cluster.changes.notify()

    def config_lock(self, vmid, timeout=None, shared=False):
        path = f"/var/lock/qemu-server/lock-{vmid}.conf"
        lock = self._config_locks.setdefault(vmid, Lock.on_file(path))
        return lock.held(timeout or self._cluster.limits.config_lock, shared)

    def guests(self, kind):
        return [g for g in self._cluster.guests.values() if g.node is self and g.kind == kind]

    def find_guest(self, vmid, kind):
        guest = self._cluster.guests.get(vmid)
        return guest if guest and guest.node is self and guest.kind == kind else None

    def guest(self, vmid, kind):
        if guest := self.find_guest(vmid, kind):
            return guest
        folder = "qemu-server" if kind == "qemu" else kind
        raise ApiError(
            f"Configuration file 'nodes/{self.name}/{folder}/{vmid}.conf' does not exist"
        )

    def store(self, name):
        if name not in self.stores:
            raise ApiError(f"storage '{name}' does not exist")
        return self.stores[name]

    def volume(self, volid):
        return self.store(volid.partition(":")[0]).volume(volid)
