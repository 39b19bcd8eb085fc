"""Fixtures for the tests of the front, the process that guestip puts between Terraform and another
provider so that it can wait for that provider's VMs.

Behind it stands either the real bpg/proxmox on a simulated cluster, or one of the small providers
that tests/sim/providers has for these tests.
"""

import json

import pytest

from sim import providers
from support.front import put_front_before
from support.proxmox_site import Site
from support.upstream import upstream_provider


@pytest.fixture
def site(tofu):
    with Site(put_front_before(tofu, "bpg", upstream_provider("bpg"))) as site:
        yield site


@pytest.fixture
def pve(site):
    """Two nodes with the templates 9000 ("base") and 9001 ("shared"). `tofu` has its token."""
    return site.pve


@pytest.fixture(scope="session")
def small_providers():
    return providers.program()


@pytest.fixture
def use_small(small_providers, tmp_path):
    """Gives use(project, fronted, name), which puts the front before the small provider `name`.

    The front takes it for the real provider `fronted`, such as "bpg". use() returns a function
    that lists the calls, such as "create", that have reached the small provider.
    """
    log = tmp_path / "calls.json"
    log.touch()

    def calls(*names):
        entries = [json.loads(line) for line in log.read_text().splitlines()]
        return [entry for entry in entries if entry["call"] in names]

    def use(project, fronted, name):
        put_front_before(project, fronted, small_providers)
        project.environment |= {"SMALL_PROVIDER": name, "SMALL_PROVIDER_LOG": str(log)}
        return calls

    return use
