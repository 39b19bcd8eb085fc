"""Installing the providers, and keeping their reference pages up to date.

Terraform installs only the launcher, a script that never changes and runs guestip's program.
"""

import hashlib
import shutil
import sys
from pathlib import Path

import pytest

from support.paths import BUILD, ROOT
from support.process import Process
from support.terraform import PROVIDER

PROVIDERS = ["guestip", "libvirt", "proxmox"]
PICK = 'output "address" { value = provider::guestip::pick(["10.0.0.5"], "") }'


def test_the_launcher_never_changes():
    """Its hash is in users' lock files. To change it is to break every project."""
    launcher = (ROOT / "src/terraform/launcher.sh").read_bytes()
    assert (
        hashlib.sha256(launcher).hexdigest()
        == "b43ecd9cb9f6a07403ed661e0a5a13ee1cc87c73fd4b035b328ee9b0413a6aff"
    )


def test_init_needs_no_settings_and_the_lock_file_survives_an_upgrade(project, tmp_path):
    del project.environment["TF_CLI_CONFIG_FILE"]
    del project.environment["GUESTIP_TERRAFORM_PROVIDER"]
    installing = Process([ROOT / "scripts/install-launchers"], env=project.environment)
    assert installing.finish().returncode == 0

    programs = tmp_path / "bin"
    programs.mkdir()
    program = programs / PROVIDER.name
    program.symlink_to(PROVIDER)
    project.environment["PATH"] = f"{programs}:{project.environment['PATH']}"
    project.write(PICK).require("guestip", "libvirt", "proxmox")
    project.run("init")
    lock = (project.folder / ".terraform.lock.hcl").read_text()

    program.unlink()
    program.write_text(f'#!/bin/sh\n# A later release.\nexec "{PROVIDER}" guestip\n')
    program.chmod(0o755)
    project.run("init", "-lockfile=readonly")
    project.apply()
    assert project.outputs() == {"address": "10.0.0.5"}
    assert (project.folder / ".terraform.lock.hcl").read_text() == lock


@pytest.mark.plain
def test_too_few_descriptors_give_a_message_and_no_abort(environment):
    cookie = "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2"
    command = ["prlimit", "--nofile=5", PROVIDER, "guestip"]
    result = Process(command, env=environment | {"TF_PLUGIN_MAGIC_COOKIE": cookie}).finish()
    assert result.returncode == 1 and "ulimit" in result.stdout


@pytest.mark.plain
def test_an_installed_program_finds_its_modules(tmp_path, environment):
    install = [shutil.which("meson"), "install", "-C", BUILD, "--no-rebuild", "--destdir", tmp_path]
    assert Process(install).finish().returncode == 0
    (program,) = Path(tmp_path).glob(f"**/bin/{PROVIDER.name}")

    for name in PROVIDERS:
        assert Process([program, "--schema", name], env=environment).finish().json()["name"] == name

    for module in tmp_path.glob("**/terraform-libvirt.so"):
        module.unlink()
    result = Process([program, "--schema", "libvirt"], env=environment).finish()
    assert result.returncode == 1
    assert "has no libvirt provider" in result.stderr


@pytest.mark.parametrize("name", [*PROVIDERS, "front"])
def test_the_reference_pages_are_up_to_date(name, environment):
    command = [sys.executable, ROOT / "scripts/terraform_reference.py", "--check", name]
    result = Process(command, env=environment | {"GUESTIP_BUILD": str(BUILD)}).finish()
    assert (result.stdout, result.stderr, result.returncode) == ("", "", 0)
