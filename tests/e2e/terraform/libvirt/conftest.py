"""Fixtures for the tests of guestip's libvirt provider.

Each test runs a real OpenTofu against the lab's libvirtd, and must leave nothing there. In this
folder "the peer" is dmacvicar/libvirt before 0.9, whose schema and state our provider takes over.
"""

from pathlib import Path

import pytest

from support.image_server import ImageServer
from support.libvirt_project import Host, LibvirtProject
from support.terraform import find_program


@pytest.fixture
def host(lab):
    # A network with IPv6 turns forwarding on. libvirt refuses to start one if that would make an
    # interface ignore router advertisements, and accept_ra = 2 prevents it.
    for interface in ("uplink0", "br0"):
        Path(f"/proc/sys/net/ipv6/conf/{interface}/accept_ra").write_text("2")
    watched = Host()
    yield watched
    leftovers = watched.leftovers()
    watched.remove(leftovers)
    for record in watched.records():
        lab.virsh("secret-undefine", record)
    assert leftovers == set()


@pytest.fixture
def make_project(host, environment, tmp_path_factory):
    projects = []

    def make(program="tofu"):
        folder = tmp_path_factory.mktemp("project") / program
        projects.append(LibvirtProject(find_program(program), folder, environment))
        return projects[-1]

    yield make
    for project in projects:
        project.close()


@pytest.fixture
def project(make_project):
    """A project whose resources are destroyed at the end, before `host` looks for leftovers."""
    made = make_project()
    yield made
    for process in made.processes:
        process.kill()
    if made.resources():
        made.destroy()


@pytest.fixture
def web():
    with ImageServer() as server:
        yield server
