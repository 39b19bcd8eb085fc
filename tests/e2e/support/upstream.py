"""Finds and installs the real providers, such as bpg/proxmox, that guestip stands in front of."""

import functools
import os
import platform
import shutil
import subprocess
from pathlib import Path

import pytest

from support.paths import ROOT

PLATFORM = "linux_" + {"x86_64": "amd64", "aarch64": "arm64"}.get(platform.machine(), "")
REGISTRIES = {"tofu": "registry.opentofu.org", "terraform": "registry.terraform.io"}
BPG_VERSION = "0.111.1"


@functools.cache
def upstream_provider(name):
    """Returns the program in $GUESTIP_PEER_<NAME>. Without one, it builds bpg's or else skips."""
    variable = f"GUESTIP_PEER_{name.upper()}"
    if chosen := os.environ.get(variable):
        return Path(chosen).resolve()
    if name != "bpg":
        pytest.skip(f"{variable} does not name the provider's program")
    return Path(subprocess.check_output([ROOT / "scripts/build-bpg"], text=True).strip())


def add_to_mirror(mirror, source, version, program):
    """Offers a copy of a program as that release of a provider, to OpenTofu and to Terraform."""
    name = f"terraform-provider-{source.rpartition('/')[2]}_v{version}"
    for registry in REGISTRIES.values():
        folder = mirror / registry / source.lower() / version / PLATFORM
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copy(program, folder / name)
