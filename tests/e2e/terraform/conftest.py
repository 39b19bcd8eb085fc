"""Empty Terraform projects, for the tests of guestip's providers and of the front."""

import tempfile

import pytest

from support.terraform import Project, find_program


def open_project(program, tmp_path, environment):
    # bpg/proxmox keeps the last VM id that it chose in TMPDIR, which tests must not share. It also
    # makes a socket with a name of random length, for which pytest's own folders can be too deep.
    with tempfile.TemporaryDirectory() as temporary:
        private = {"TMPDIR": temporary, "PLUGIN_UNIX_SOCKET_DIR": temporary}
        project = Project(find_program(program), tmp_path / program, environment | private)
        yield project
        project.close()


@pytest.fixture
def tofu(tmp_path, environment):
    """An empty project that OpenTofu runs."""
    yield from open_project("tofu", tmp_path, environment)


@pytest.fixture(params=["tofu", "terraform"])
def project(request, tmp_path, environment):
    """An empty project. The test runs twice: with OpenTofu, and with Terraform."""
    yield from open_project(request.param, tmp_path, environment)
