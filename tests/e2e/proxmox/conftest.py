"""A simulated cluster, and the command pointed at it."""

import contextlib
import json

import pytest

from sim.proxmox import VERSIONS, Proxmox


class Site(Proxmox):
    """A cluster that also runs guestip against itself. Change `env` and `trust` as needed."""

    def __init__(self, guestip, version, **settings):
        super().__init__(version, **settings)
        self.guestip = guestip
        self.uri = f"proxmox://127.0.0.1:{self.port}"
        self.trust = ["--ca-file", self.ca_file]
        self.env = {"PROXMOX_VE_API_TOKEN": self.token}

    def start(self, verb, *arguments, **options):
        words = [verb, "-c", self.uri, *self.trust, "--format", "json", *arguments]
        return self.guestip.start(*words, env=self.env, **options)

    def ask(self, verb, *arguments):
        """Runs guestip to its end, and returns its one JSON object."""
        return self.start(verb, *arguments).finish().json()

    def address(self, *arguments):
        result = self.ask("wait", *arguments)
        assert result["status"] == "ready", result
        return result["address"]

    def failure(self, reason, *arguments, verb="wait", status="failed"):
        """Asserts that a run ends for that reason, and returns its message."""
        result = self.ask(verb, *arguments)
        assert (result["status"], result["reason"]) == (status, reason), result
        return result["message"]

    def not_ready(self, reason, *arguments):
        return self.failure(reason, "-t", "100", *arguments, verb="get", status="not-ready")

    def await_more(self, pattern, times=1):
        self.wait_requests(pattern, len(self.requests_for(pattern)) + times)

    @staticmethod
    def next_change(watch, pattern):
        return json.loads(watch.wait_for_stdout(pattern).string)


@pytest.fixture
def cluster(guestip):
    """Makes clusters whose /cluster/resources is not refreshed, so a test can leave it stale."""
    with contextlib.ExitStack() as stack:

        def make(version="9", nodes=2, time_scale=0.01):
            site = stack.enter_context(Site(guestip, version, nodes=nodes, time_scale=time_scale))
            site.statistics_frozen = True
            return site

        yield make


@pytest.fixture
def pve(cluster):
    return cluster()


@pytest.fixture(params=VERSIONS)
def each_pve(cluster, request):
    return cluster(request.param)
