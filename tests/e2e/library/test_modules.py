"""The library finds its back ends in a folder beside itself, or says which one is missing."""

import os
import shutil

import pytest

from support.command import Guestip
from support.paths import BUILD

pytestmark = pytest.mark.plain

GET = ["get", "-c", "test:///default", "test"]


@pytest.fixture
def copy(tmp_path, environment):
    """The command, its library and the libvirt back end, in a folder that only we may enter."""
    tmp_path.chmod(0o700)
    (tmp_path / "src/guestip").mkdir(parents=True)
    for name in ("guestip", "src/libguestip.so.0", "src/guestip/libvirt.so"):
        shutil.copy(BUILD / name, tmp_path / name)
    command = Guestip(tmp_path / "guestip", environment)
    yield command
    command.close()


def test_a_missing_back_end_is_named(copy, tmp_path):
    module = tmp_path / "src/guestip/libvirt.so"
    module.unlink()

    result = copy.run(*GET)
    assert result.returncode == 1
    assert f"{module} is missing" in result.stderr


def test_a_back_end_that_only_a_capability_opens_is_found(copy):
    if os.geteuid() != 0 or os.environ.get("LAB_ROOT") == "no":
        pytest.skip("needs root, to give another user a capability")
    as_service = ["setpriv", "--reuid=65534"]
    as_service += ["--inh-caps=+dac_override", "--ambient-caps=+dac_override"]

    result = copy.run(*GET, prefix=as_service)
    assert result.returncode == 0, result.stderr
