"""A minimal HTTP client for testing the Proxmox simulator. It shares no code with guestip's."""

import http.client
import json
import ssl
from dataclasses import dataclass
from urllib.parse import quote, urlencode

import pytest

from sim.proxmox import Proxmox


@dataclass
class Reply:
    status: int
    reason: str
    body: bytes

    @property
    def data(self):
        assert self.status == 200, (self.reason, self.body)
        return json.loads(self.body)["data"]

    @property
    def errors(self):
        return json.loads(self.body)["errors"]


class Api:
    def __init__(self, cluster):
        self.headers = {"Authorization": f"PVEAPIToken={cluster.token}"}
        self._cluster = cluster
        self._tls = ssl.create_default_context(cafile=cluster.ca_file)

    def __call__(self, method, path, **parameters):
        form = urlencode(parameters, doseq=True, quote_via=quote)
        has_body = method in ("POST", "PUT")
        target = f"/api2/json{path}" if has_body else f"/api2/json{path}?{form}"
        connection = http.client.HTTPSConnection("127.0.0.1", self._cluster.port, context=self._tls)
        try:
            connection.request(method, target, form if has_body else None, self.headers)
            response = connection.getresponse()
            return Reply(response.status, response.reason, response.read())
        finally:
            connection.close()

    def finish(self, upid):
        """Waits for the task with that id to end, and returns its exit status."""
        self._cluster.wait_until(lambda: self._cluster.tasks[upid].exit_status)
        return self("GET", f"/nodes/{upid.split(':')[1]}/tasks/{upid}/status").data["exitstatus"]

    def task(self, method, path, **parameters):
        return self.finish(self(method, path, **parameters).data)


@pytest.fixture
def version():
    return "9"


@pytest.fixture
def pve(version):
    with Proxmox(version, nodes=2, time_scale=0.01) as cluster:
        yield cluster


@pytest.fixture
def api(pve):
    return Api(pve)
