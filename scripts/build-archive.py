#!/usr/bin/python3
"""Packs a build with the libraries that it needs, so that it runs on any Linux.

Usage: build-archive.py BUILD OUTPUT

`make archive` makes BUILD and runs this. It needs Debian or Ubuntu, whose packages say which
licence each library has. src/archive/start.c chooses among the folders that are laid out here.

The unpacked folder may be moved, and bin/guestip may be linked to, but a copy of that file alone
cannot run. `ps` shows it under the name of the loader, ld-linux. The libraries' versions and
licences are in share/doc/guestip/licences.
"""

import json
import platform
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from provider_packages import write_provider_packages

SOURCE = Path(__file__).resolve().parents[1]
MODULES = Path("lib/guestip")

# libvirt has to match the host's daemon, sockets and settings, so it is never bundled.
FROM_HOST = {"libvirt.so.0", "libvirt-qemu.so.0"}

# These are part of libc.so.6 today, but the libraries of an older host still ask for them.
OLD_GLIBC_PARTS = ["libanl.so.1", "libdl.so.2", "libpthread.so.0", "librt.so.1", "libutil.so.1"]

# glibc opens this when a thread is cancelled or exits.
UNWINDER = "libgcc_s.so.1"

ICU = "libicuuc."

LICENCES_PREFACE = """\
guestip itself is under the licence in ../LICENSE. The libraries in lib/guestip/glibc, curl and
bundled are unchanged copies from the packages below, of {system}.
The exception is libicuuc, an empty stand-in. The programs in bin/ contain parts of glibc too.
Each package's licence is in this folder, and the longer texts that
it refers to are in common-licenses/. `apt-get source SOURCE=VERSION` fetches a package's source.
You may replace any of the libraries with a build of your own.

PACKAGE SOURCE=VERSION
"""


def output_of(*command: str | Path) -> str:
    return subprocess.check_output(command, text=True, env={"PATH": "/usr/bin:/bin", "LC_ALL": "C"})


def install_programs(build: Path, stage: Path) -> None:
    """Installs the build, and replaces each program with that of src/archive/start.c."""
    install = ["--no-rebuild", "--quiet", "--destdir", str(stage)]
    subprocess.run(["meson", "install", "-C", str(build), *install], check=True)

    # A program of the user's could not use the library without the loader that it needs.
    shutil.rmtree(stage / "include")
    shutil.rmtree(stage / "lib/pkgconfig")
    shutil.rmtree(stage / "share/man/man3", ignore_errors=True)
    (stage / "lib/libguestip.so").unlink()
    # Terraform does not unpack a zip's links as links.
    library = stage / "lib/libguestip.so.0"
    library.resolve().replace(library)

    (stage / "libexec").mkdir()
    (stage / "bin/guestip").rename(stage / "libexec/guestip")
    (stage / "bin/terraform-provider-guestip").rename(stage / "libexec/guestip-provider")
    shutil.copy(build / "src/archive/start", stage / "bin/guestip")
    (stage / "bin/terraform-provider-guestip").hardlink_to(stage / "bin/guestip")


def find_library(name: str) -> Path:
    path = Path(output_of("cc", f"-print-file-name={name}").strip())
    return path.resolve() if path.is_absolute() else sys.exit(f"{name} is not installed")


def needed_libraries(stage: Path) -> dict[str, Path]:
    """Returns each library that the staged files load, directly or not, by its soname."""
    queue = [*stage.glob("libexec/*"), *stage.glob("lib/**/*.so*")]
    left_out = FROM_HOST | {path.name for path in queue}
    found = {name: find_library(name) for name in [*OLD_GLIBC_PARTS, UNWINDER]}
    while queue:
        for name in re.findall(r"NEEDED.*\[(.*)\]", output_of("readelf", "-d", queue.pop())):
            if name not in left_out and name not in found:
                found[name] = find_library(name)
                queue += [] if name.startswith(ICU) else [found[name]]
    return found


def package_of(library: Path) -> str:
    # dpkg may know a file of /usr/lib by its older name under /lib.
    pattern = "*" + str(library).removeprefix("/usr")
    return output_of("dpkg-query", "--search", pattern).partition(":")[0]


def write_stand_in_for_icu(path: Path) -> None:
    """libxml2 asks ICU only about encodings that neither it nor iconv knows, and ICU would double
    the archive. This stand-in opens no converter, so such an encoding is refused as unsupported."""
    suffix = "_" + path.suffix[1:]
    wanted = output_of("nm", "-D", "--undefined-only", find_library("libxml2.so")).split()
    unreached = [name for name in wanted if name.endswith(suffix) and name != f"ucnv_open{suffix}"]
    refusal = "{ *error = 16; /* U_UNSUPPORTED_ERROR */ return 0; }"
    source = f"void *ucnv_open{suffix}(const char *name, int *error) {refusal}"
    source += "".join(f"void {name}(void) {{}}" for name in unreached)
    command = ["cc", "-shared", "-fPIC", "-nostdlib", "-s", f"-Wl,-soname,{path.name}"]
    subprocess.run([*command, "-o", str(path), "-xc", "-"], input=source, text=True, check=True)


def bundle_libraries(stage: Path) -> set[str]:
    """Copies the needed libraries into the stage, and returns the packages that they came from."""
    packages = set()
    for name, library in needed_libraries(stage).items():
        package = package_of(library)
        folder = "glibc" if package == "libc6" else "curl" if "libcurl" in name else "bundled"
        copy = stage / MODULES / folder / name
        copy.parent.mkdir(exist_ok=True)
        if name.startswith(ICU):
            write_stand_in_for_icu(copy)
        else:
            shutil.copy(library, copy)
            packages.add(package)
    return packages


def add_licences(stage: Path, packages: set[str]) -> None:
    folder = stage / "share/doc/guestip/licences"
    shutil.copytree("/usr/share/common-licenses", folder / "common-licenses")
    shutil.copy(SOURCE / "LICENSE", folder.parent)
    for package in packages:
        shutil.copy(f"/usr/share/doc/{package}/copyright", folder / package)

    row = "${Package} ${source:Package}=${source:Version}\n"
    rows = output_of("dpkg-query", "--show", f"--showformat={row}", *sorted(packages))
    preface = LICENCES_PREFACE.format(system=platform.freedesktop_os_release()["PRETTY_NAME"])
    (folder / "README").write_text(preface + rows)


def add_manual(stage: Path) -> None:
    for page in [SOURCE / "README.md", *SOURCE.glob("docs/**/*.md")]:
        copy = stage / "share/doc/guestip" / page.relative_to(SOURCE)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(page, copy)


def without_builder(member: tarfile.TarInfo) -> tarfile.TarInfo:
    """Takes the owner and the umask of whoever built it off a file."""
    member.uid = member.gid = 0
    member.uname = member.gname = "root"
    member.mode = 0o755 if member.mode & 0o100 else 0o644
    return member


def main(build: Path, output: Path) -> None:
    if platform.machine() not in ("x86_64", "aarch64"):
        sys.exit("The archive can be built only for x86_64 and aarch64.")
    version = json.loads((build / "meson-info/intro-projectinfo.json").read_text())["version"]
    archive = output / f"guestip-{version}-linux-{platform.machine()}.tar.gz"
    output.mkdir(exist_ok=True)

    with tempfile.TemporaryDirectory() as work:
        stage = Path(work, f"guestip-{version}")
        install_programs(build, stage)
        add_licences(stage, bundle_libraries(stage))
        write_provider_packages(stage, version, output)
        add_manual(stage)
        with tarfile.open(archive, "w:gz", compresslevel=6) as tar:
            tar.add(stage, stage.name, filter=without_builder)
    print(f"{archive} has {archive.stat().st_size / 1e6:.1f} MB.")
    print(f"The providers are in {output / 'registry'} and {output / 'mirror'}.")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]))
