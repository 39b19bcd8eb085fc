"""`guestip terraform use` in a project where the same command of guestip 0.1.0 has already run."""

import base64
import hashlib
import re
import shutil

import pytest

from support.paths import ROOT
from support.terraform import PROVIDER
from support.upstream import PLATFORM, REGISTRIES

LOCK = ".terraform.lock.hcl"
LAUNCHER = (ROOT / "src/terraform/launcher.sh").read_bytes()
BPG = ("bpg/proxmox", "0.78.1")
TELMATE = ("telmate/proxmox", "3.0.2-rc07")
LIBVIRT = ("dmacvicar/libvirt", "0.7.6")


def move_as_0_1_0_did(folder, source, version):
    """Runs `init`, and then changes the project as `guestip terraform use` did in 0.1.0.

    Returns a snapshot of the project from between those two steps.
    """
    folder.require(source, version)
    folder.publish(source, version)
    folder.run("init")
    before = folder.snapshot()

    name = f"terraform-provider-{source.rpartition('/')[2]}"
    listing = f"{hashlib.sha256(LAUNCHER).hexdigest()}  {name}\n"
    digest = base64.b64encode(hashlib.sha256(listing.encode()).digest()).decode()
    lock = (folder.path / LOCK).read_text()
    folder.write(LOCK, re.sub(r"\[[^]]*\]", f'[\n    "h1:{digest}",\n  ]', lock))

    address = folder.address(source)
    for other in (f"{registry}/{source}" for registry in REGISTRIES.values()):
        entry = lock[lock.index("provider ") :].strip() if other == address else ""
        folder.write(f"terraform.d/guestip/{other}/lock-entry", entry)
        for platform in "linux_amd64", "linux_arm64":
            path = f"terraform.d/plugins/{other}/{version}/{platform}/{name}"
            folder.write(path, LAUNCHER).chmod(0o755)
    data = folder.path / ".terraform"
    (data / "guestip" / address).parent.mkdir(parents=True)
    (data / "providers" / address).rename(data / "guestip" / address)
    folder.write(data / "providers" / address / version / PLATFORM / name, LAUNCHER).chmod(0o755)
    return before


@pytest.mark.parametrize(
    ("package", "arguments"), [(BPG, "front bpg "), (TELMATE, "telmate"), (LIBVIRT, "libvirt")]
)
def test_use_and_undo_replace_the_files_of_0_1_0(folder, package, arguments):
    before = move_as_0_1_0_did(folder, *package)
    assert not folder.is_in_place()
    folder.use()
    assert not (folder.path / "terraform.d").exists()
    assert "already" in folder.use().stdout and folder.is_in_place()
    folder.stand_in_for_guestip()
    assert folder.started().startswith(f"guestip {arguments}")
    folder.use("--undo")
    assert folder.snapshot() == before


def test_a_bpg_project_asks_for_use_to_be_run_again(folder):
    move_as_0_1_0_did(folder, *BPG)
    folder.write("main.tf", 'resource "proxmox_virtual_environment_vm" "a" { node_name = "a" }')
    folder.environment["GUESTIP_TERRAFORM_PROVIDER"] = str(PROVIDER)
    assert "Run `guestip terraform use` again" in folder.run("validate", status=1)


def test_undo_alone(folder):
    before = move_as_0_1_0_did(folder, *BPG)
    folder.use("--undo")
    assert folder.snapshot() == before


def test_a_clone_needs_the_real_provider(each_folder):
    folder = each_folder
    before = move_as_0_1_0_did(folder, *BPG)
    shutil.rmtree(folder.path / ".terraform")

    result = folder.guestip("terraform", "use", cwd=folder.path)
    assert result.returncode == 1 and "0.1.0 are removed" in result.stderr
    assert "in front of bpg/proxmox" in folder.use("--init").stdout
    folder.use("--undo")
    assert folder.snapshot() == before


def test_a_telmate_project_stays_with_our_provider_in_every_clone(folder):
    move_as_0_1_0_did(folder, *TELMATE)
    for initialised in False, True:
        shutil.rmtree(folder.path / ".terraform")
        if initialised:
            folder.run("init")
        assert "in place of telmate/proxmox 3.0.2-rc07" in folder.use().stdout

    folder.use("--undo")
    assert "in front of telmate/proxmox" in folder.use().stdout


@pytest.mark.parametrize("value", ['""', "null", "var.otp", '"${var.otp}"', '"123456"'])
def test_what_is_not_implemented_may_stay_at_its_default(folder, value):
    move_as_0_1_0_did(folder, *TELMATE)
    folder.write("a.tf", f'provider "proxmox" {{ pm_otp = {value} }}')
    if value == '"123456"':
        assert "a.tf:1: guestip does not implement" in folder.refusal()
    else:
        assert ("a.tf:1: warning: " in folder.use().stderr) == ("var" in value)
