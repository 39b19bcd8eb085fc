"""Simulated vSphere servers, and the command pointed at them."""

import contextlib

import pytest

from sim.certificates import Authority
from sim.vsphere.scripted import Scripted
from sim.vsphere.vcsim import PASSWORD, USER, Unavailable, Vcsim


class Client:
    """Runs guestip against a server, with JSON output."""

    def __init__(self, guestip, server):
        self.guestip = guestip
        self.uri = f"vsphere://127.0.0.1:{server.port}"
        self.trust = ["--ca-file", server.ca_file]
        self.env = {"VSPHERE_USER": USER, "VSPHERE_PASSWORD": PASSWORD}

    def start(self, verb, *arguments):
        words = [verb, "-c", self.uri, *self.trust, "--format", "json", "-t", "100", *arguments]
        return self.guestip.start(*words, env=self.env)

    def run(self, verb, *arguments):
        return self.start(verb, *arguments).finish()


@pytest.fixture(scope="session")
def authority(tmp_path_factory):
    return Authority(tmp_path_factory.mktemp("authority"))


@pytest.fixture
def simulator(guestip, authority):
    """Starts govmomi's simulator. Its `client` runs guestip."""
    with contextlib.ExitStack() as stack:

        def start(**options):
            try:
                server = stack.enter_context(Vcsim(authority, **options))
            except Unavailable as reason:
                pytest.skip(str(reason))
            server.client = Client(guestip, server)
            return server

        yield start


@pytest.fixture
def vcsim(simulator):
    return simulator()


@pytest.fixture
def server(authority):
    with Scripted(authority) as scripted:
        yield scripted


@pytest.fixture
def client(guestip, server):
    return Client(guestip, server)
