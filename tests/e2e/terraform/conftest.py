"""Projects for the tests of all three providers."""

import pytest

from support.terraform import Project, find_program


def open_project(program, tmp_path, environment):
    project = Project(find_program(program), tmp_path / program, environment)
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
