"""Installing into DESTDIR, the source archive, and what the packaging must agree with."""

import os
import re
import tarfile

import pytest

from support.paths import BUILD, ROOT
from support.process import Process
from support.terraform import find_program

pytestmark = pytest.mark.plain

VERSION = re.search(r"^  version: '(.*)'", (ROOT / "meson.build").read_text(), re.MULTILINE)[1]
PREFIX = "/opt/my tools"
PROJECT = """
terraform {
  required_providers {
    guestip = { source = "terraform.local/guestip/guestip" }
    libvirt = { source = "terraform.local/guestip/libvirt" }
    proxmox = { source = "terraform.local/guestip/proxmox" }
  }
}
output "address" { value = provider::guestip::pick(["10.0.0.5"], "") }
"""


@pytest.fixture
def run(environment, tmp_path):
    def command(*argv, status=0, **variables):
        process = Process(argv, env=environment | variables, cwd=tmp_path)
        result = process.finish()
        assert result.returncode == status, str(process)
        return result.stdout if status == 0 else result.stderr

    return command


@pytest.fixture
def make(run, tmp_path):
    if BUILD != ROOT / "build":
        pytest.skip("`make install` installs build/")

    def command(target, prefix=PREFIX, **options):
        places = [f"DESTDIR={tmp_path}/stage", f"PREFIX={prefix}"]
        return run("make", "-sC", ROOT, target, *places, **options)

    return command


def contents(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*"))


def test_install_use_upgrade_and_uninstall(make, run, tmp_path):
    prefix = tmp_path / f"stage{PREFIX}"
    (prefix / "include").mkdir(parents=True)
    (prefix / "bin").mkdir()
    (prefix / "bin/another").touch()
    before = contents(prefix)

    make("install")
    assert run(prefix / "bin/guestip", "get", "test")
    for pattern in [
        "include/guestip.h",
        "lib*/**/libguestip.so",
        *(f"lib*/**/guestip/{module.name}" for module in BUILD.glob("src/guestip/*.so")),
        "share/bash-completion/completions/guestip",
        "share/fish/vendor_completions.d/guestip.fish",
        "share/man/man1/guestip.1",
        "share/man/man3/libguestip.3",
        "share/zsh/site-functions/_guestip",
    ]:
        assert list(prefix.glob(pattern)), pattern

    (description,) = prefix.rglob("guestip.pc")
    flags = run("pkg-config", "--cflags", "guestip", PKG_CONFIG_LIBDIR=description.parent)
    assert flags.strip() == r"-I/opt/my\ tools/include"

    (tmp_path / "main.tf").write_text(PROJECT)
    settings = {
        "PATH": f"{prefix}/bin:{os.environ['PATH']}",
        "XDG_DATA_DIRS": f"{prefix}/share",
        "CHECKPOINT_DISABLE": "1",
    }
    run(find_program("tofu"), "init", **settings)
    assert "10.0.0.5" in run(find_program("tofu"), "plan", **settings)

    installed = contents(prefix)
    (prefix / "bin/obsolete").touch()
    with (prefix / "share/guestip/installed").open("a") as manifest:
        manifest.write("bin/obsolete\n")
    make("install")
    assert contents(prefix) == installed

    make("uninstall")
    assert contents(prefix) == before
    assert "has put nothing" in make("uninstall", status=2)


@pytest.mark.usefixtures("make")
@pytest.mark.parametrize("program", ["tofu", "terraform"])
def test_a_user_without_root_installs_the_providers(program, run, environment, tmp_path):
    as_user = ["unshare", "--map-user=1000", "--map-group=1000"] if os.geteuid() == 0 else []
    run(*as_user, "make", "-sC", ROOT, "install-provider", f"DESTDIR={tmp_path}/stage")

    # Nothing names the installation: not PATH, a variable or a CLI configuration.
    settings = {"HOME": f"{tmp_path}/stage{environment['HOME']}", "CHECKPOINT_DISABLE": "1"}
    (tmp_path / "main.tf").write_text(PROJECT)
    run(find_program(program), "init", **settings)
    assert "10.0.0.5" in run(find_program(program), "plan", **settings)


def test_a_relative_prefix_is_refused(make, tmp_path):
    assert "must be an absolute path" in make("install", prefix="here", status=2)
    assert not list(tmp_path.iterdir())


@pytest.mark.long
def test_the_source_archive_builds(run, tmp_path):
    run("make", "-sC", ROOT, "dist")
    archive = ROOT / f"build-dist/guestip-{VERSION}.tar.gz"
    with tarfile.open(archive) as members:
        assert {name.split("/")[0] for name in members.getnames()} == {f"guestip-{VERSION}"}
    run("tar", "-xf", archive)
    flags = "MESON_FLAGS=-Doptimization=0 -Dtests=false"
    making = Process(["make", "-C", tmp_path / f"guestip-{VERSION}", flags])
    assert making.finish(3600).returncode == 0, str(making)
    assert run(f"guestip-{VERSION}/build/guestip", "--version") == f"guestip {VERSION}\n"


def test_the_debian_files_agree_with_the_build():
    assert (ROOT / "debian/changelog").read_text().startswith(f"guestip ({VERSION}) ")

    lines = re.findall(r"^(?:base|build) (.*)", (ROOT / "scripts/packages.txt").read_text(), re.M)
    implied = {"gcc", "libc6-dev", "make", "ninja-build"}
    field = re.search(r"Build-Depends:\n((?: .*\n)+)", (ROOT / "debian/control").read_text())[1]
    declared = set(re.sub(r"[ ,]", "", field).split()) - {"debhelper-compat(=13)"}
    assert declared == set(" ".join(lines).split()) - implied
