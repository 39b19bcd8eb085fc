"""The real bpg/proxmox behind the front, on a simulated cluster."""

import pytest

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
