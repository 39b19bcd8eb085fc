"""A simulated Proxmox cluster, and a project that has its address and token in the environment."""

import pytest

from support.proxmox_site import Site


@pytest.fixture
def site(tofu):
    with Site(tofu) as site:
        yield site


@pytest.fixture
def pve(site):
    """Two nodes with the templates 9000 ("base") and 9001 ("shared"). `tofu` has its token."""
    return site.pve
