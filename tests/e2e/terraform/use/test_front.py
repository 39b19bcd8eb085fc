"""`guestip terraform use` in projects where guestip goes in front of the real provider.

Both are played by scripts that only note that they were started, and with which arguments.
"""

import hashlib
import os
import pty
import shutil

import pytest

from support.paths import ROOT
from support.terraform import find_program

LOCK = ".terraform.lock.hcl"
BPG, VERSION = "bpg/proxmox", "0.78.1"
FRONT = "guestip front bpg "


def write_project(folder, source=BPG, version=VERSION, **options):
    folder.require(source, f">= {version}" if "-" not in version else version)
    folder.publish(source, version, **options)
    return folder.stand_in_for_guestip()


def test_the_launcher_never_changes():
    """Users' lock files hold hashes that cover it."""
    launcher = (ROOT / "src/terraform/override-launcher.sh").read_bytes()
    assert (
        hashlib.sha256(launcher).hexdigest()
        == "c0d595ff3c650e3fe20e9342c785684fb172ac895be6b3208608e599bd06c1aa"
    )


@pytest.mark.parametrize("origin", ["download", "mirror", "cache"])
def test_use_and_undo(each_folder, tmp_path, origin):
    folder = each_folder
    write_project(folder, zipped=origin != "mirror")
    shared = tmp_path / ("cache" if origin == "cache" else "registry")
    if origin == "cache":
        shared.mkdir()
        folder.environment["TF_PLUGIN_CACHE_DIR"] = str(shared)
    folder.run("init")
    before, shared_before = folder.snapshot(), folder.snapshot(shared)
    assert not folder.is_in_place()

    assert f"now runs guestip in front of {BPG} {VERSION}" in folder.use().stdout
    after = folder.snapshot()
    assert "already" in folder.use().stdout and folder.snapshot() == after
    folder.run("init", "-upgrade")
    assert folder.snapshot() == after and folder.is_in_place()
    upstream = folder.installed(BPG, VERSION) / f"terraform-provider-proxmox_v{VERSION}"
    assert folder.started() == FRONT + str(upstream.relative_to(folder.path))

    folder.use("--undo")
    assert (folder.snapshot(), folder.snapshot(shared)) == (before, shared_before)
    assert "Nothing to undo" in folder.use("--undo").stdout


@pytest.mark.parametrize(
    ("source", "version", "kind"),
    [
        ("Telmate/proxmox", "2.9.14", "telmate"),
        ("Telmate/proxmox", "3.0.2-rc07", "telmate"),
        ("dmacvicar/libvirt", "0.9.1", "libvirt"),
        ("vmware/vsphere", "2.16.1", "vsphere"),
        ("hashicorp/vsphere", "2.12.0", "vsphere"),
    ],
)
def test_each_provider_gets_its_front_and_no_configuration_is_read(folder, source, version, kind):
    write_project(folder, source, version)
    folder.run("init")
    unreadable = folder.write("main.tf", 'resource "odd" "a" {')
    assert folder.use().stderr == ""
    unreadable.unlink()
    assert folder.started().startswith(f"guestip front {kind} ")


def test_other_entries_keep_every_byte(folder):
    packages = [(BPG, VERSION), ("Telmate/proxmox", "2.9.14"), ("example/other", "1.0.0")]
    for number, package in enumerate(packages):
        folder.require(*package, folder=f"m{number}")
        folder.write(f"{number}.tf", f'module "m{number}" {{ source = "./m{number}" }}')
    folder.install(*packages)
    lock = folder.path / LOCK
    lock.write_bytes(b"\xef\xbb\xbf" + lock.read_bytes().replace(b"\n", b"\r\n"))
    before = folder.snapshot()

    assert folder.use().stdout.count("now runs") == 2
    added = set(lock.read_bytes().split(b"\r\n")) ^ set(before[LOCK][1].split(b"\r\n"))
    assert len(added) == 2 and all(line.startswith(b'    "h1:') for line in added)
    folder.use("--undo")
    assert folder.snapshot() == before


@pytest.mark.parametrize(
    "hashes", ['["a:1", OWN]', '[OWN, "zh:1"]', "[ # first\nOWN # last\n]", None]
)
def test_a_lock_file_written_by_hand(folder, hashes):
    write_project(folder)
    folder.run("init")
    own = next(line for line in (folder.path / LOCK).read_text().split() if "h1:" in line)
    body = f'version = "{VERSION}"'
    if hashes:
        body += "\nhashes = " + hashes.replace("OWN", own.rstrip(","))
    folder.write(LOCK, f'provider "{folder.address(BPG)}" {{\n{body}\n}}')
    before = folder.snapshot()

    folder.use()
    assert folder.started().startswith(FRONT)
    folder.use("--undo")
    assert folder.snapshot() == before


def test_a_version_cannot_lead_out_of_the_project(folder):
    folder.lock(BPG, "../../../../../..")
    assert "no valid address and version" in folder.refusal()


@pytest.mark.parametrize("zipped", [True, False])
def test_a_provider_whose_program_has_the_launchers_name(folder, zipped):
    write_project(folder, zipped=zipped, name="terraform-provider-proxmox")
    folder.run("init")
    before = folder.snapshot()
    folder.use()
    assert folder.started().endswith("/terraform-provider-proxmox_upstream")
    assert "already" in folder.use().stdout
    folder.use("--undo")
    assert folder.snapshot() == before


def test_a_changed_provider_is_neither_run_nor_given_a_hash(folder):
    write_project(folder)
    folder.run("init")
    folder.use()
    (folder.installed(BPG, VERSION) / f"terraform-provider-proxmox_v{VERSION}").write_text("odd")
    assert folder.started() == "" and not folder.is_in_place()
    assert "`tofu init` first" in folder.refusal()


def test_an_upgrade_drops_the_front_and_check_says_so(each_folder):
    folder = each_folder
    write_project(folder)
    folder.run("init")
    folder.use()
    folder.publish(BPG, "0.79.0")
    folder.run("init", "-upgrade")
    assert folder.started() == "upstream" and not folder.is_in_place()

    assert "0.79.0" in folder.use().stdout
    assert folder.is_in_place()
    folder.use("--undo")
    assert not list(folder.path.rglob("terraform-provider-proxmox"))


@pytest.mark.skipif(
    os.path.exists("/usr/local/bin/terraform-provider-guestip"), reason="guestip is installed"
)
def test_teammates_without_guestip(each_folder):
    folder = each_folder
    program = write_project(folder)
    folder.run("init")
    folder.use()
    lock = (folder.path / LOCK).read_bytes()

    program.unlink()
    assert folder.started() == "upstream" and not folder.is_in_place()
    shutil.rmtree(folder.path / ".terraform")
    folder.run("init")
    assert folder.started() == "upstream"
    assert (folder.path / LOCK).read_bytes() == lock
    assert sorted(path.name for path in folder.path.iterdir()) == [
        ".terraform",
        LOCK,
        "versions.tf",
    ]


@pytest.mark.parametrize("cached", [False, True])
def test_a_lock_file_that_is_ignored_and_made_anew(each_folder, tmp_path, cached):
    folder, cache = each_folder, tmp_path / "cache"
    write_project(folder)
    cache.mkdir()
    folder.environment["TF_PLUGIN_CACHE_DIR"] = str(cache) if cached else ""
    folder.run("init")
    lock, cache_before = (folder.path / LOCK).read_bytes(), folder.snapshot(cache)
    folder.use()

    (folder.path / LOCK).unlink()
    assert not folder.is_in_place()
    assert "guestip in front of" in folder.use("--init").stdout
    assert folder.started().startswith(FRONT)
    folder.use("--undo")
    assert ((folder.path / LOCK).read_bytes(), folder.snapshot(cache)) == (lock, cache_before)


@pytest.mark.parametrize("spelling", ["-chdir=", "--chdir="])
def test_chdir_and_a_data_folder_with_a_space(folder, guestip, tmp_path, spelling):
    write_project(folder)
    folder.environment["TF_DATA_DIR"] = "my data" if spelling == "-chdir=" else f"{tmp_path}/a b"
    folder.run("-chdir=project", "init", cwd=tmp_path)

    assert guestip("terraform", spelling + "project", "use", cwd=tmp_path).returncode == 0
    assert folder.started("-chdir=project", cwd=tmp_path).startswith(FRONT)
    assert not (folder.path / ".terraform").exists()


@pytest.mark.parametrize("answer", ["y", "n", ""])
def test_init_is_offered_on_a_terminal(folder, guestip, answer):
    write_project(folder)
    assert "run `tofu init` first, or add --init" in folder.refusal()

    ours, theirs = pty.openpty()
    process = guestip.start("terraform", "use", cwd=folder.path, stdin=theirs, stderr=theirs)
    assert b"Run `tofu init` now?" in os.read(ours, 1000)
    os.write(ours, f"{answer}\n".encode())
    assert (process.finish().returncode == 0) == (answer == "y") == folder.is_in_place()
    os.close(ours)
    os.close(theirs)


def test_init_is_run_by_the_program_that_wrote_the_lock_file(folder):
    folder.program = "terraform"
    write_project(folder)
    folder.run("init")
    shutil.rmtree(folder.path / ".terraform")
    assert "Terraform has been successfully initialized" in folder.use("--init").stdout


def test_an_init_that_fails(folder):
    folder.require(BPG)
    assert (
        "`tofu init` failed" in folder.guestip("terraform", "use", "--init", cwd=folder.path).stderr
    )


def write_unit(folder, more=""):
    write_project(folder)
    module = folder.path.with_name("modules") / "vm"
    module.mkdir(parents=True)
    (folder.path / "versions.tf").rename(module / "versions.tf")
    folder.write("terragrunt.hcl", f'terraform {{\n  source = "../modules//vm"\n{more}}}\n')
    folder.environment["TG_TF_PATH"] = find_program("tofu")


def test_terragrunt(folder):
    write_unit(folder)
    assert "`terragrunt init` first" in folder.refusal()
    folder.run("init", program="terragrunt")
    before = folder.snapshot()
    folder.use()
    folder.use("--undo")
    assert folder.snapshot() == before

    folder.use()
    folder.run("init", program="terragrunt")
    assert folder.started(program="terragrunt").startswith(FRONT) and folder.is_in_place()

    folder.write(LOCK, before[LOCK][1])
    assert not folder.is_in_place()


def test_a_terragrunt_hook(folder, guestip):
    hook = f"""before_hook "guestip" {{
        commands = ["validate", "plan", "apply", "destroy"]
        execute  = ["{guestip.path}", "terraform", "use"]
    }}\n"""
    write_unit(folder, hook)
    for _ in range(2):
        assert folder.started(program="terragrunt").startswith(FRONT)
        shutil.rmtree(folder.path / ".terragrunt-cache")
