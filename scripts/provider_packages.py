"""Writes the providers as a registry takes them, and as a network mirror serves them.

A network mirror is a web server from which `init` downloads providers, so that a CI job needs
nothing of guestip installed. Serve build-dist/mirror over HTTPS, and name it in ~/.tofurc or
~/.terraformrc:

    provider_installation {
      network_mirror {
        url     = "https://mirror.example.org/"
        include = ["terraform.local/guestip/*"]
      }
      direct {
        exclude = ["terraform.local/guestip/*"]
      }
    }

The mirror's packages hold all of guestip, while an installation offers `init` only a launcher, so
their hashes differ. If a project is used in both ways, add the mirror's hashes to its lock file:

    tofu providers lock -net-mirror=https://mirror.example.org/ terraform.local/guestip/guestip

A project that is locked to 0.1.0 gets only the launcher from the mirror, until `init -upgrade`.

For a registry of your own, build-dist/registry has each provider's zip, manifest and SHA256SUMS.
A registry also wants those sums signed with your key.
"""

import base64
import hashlib
import json
import shutil
import zipfile
from pathlib import Path

NAMESPACE = "terraform.local/guestip"
PROTOCOLS = {"version": 1, "metadata": {"protocol_versions": ["6.0"]}}

# This release had no zips, so every lock file that names it holds the hash of its launcher.
LAUNCHER_ONLY_VERSION = "0.1.0"

# The files of a package, by their names in it.
Files = dict[str, Path]


def sha256(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def content_hash(files: Files) -> str:
    """The "h1" hash of lock files, which does not depend on how the files are packed."""
    listing = "".join(f"{sha256(files[name])}  {name}\n" for name in sorted(files))
    return "h1:" + base64.b64encode(hashlib.sha256(listing.encode()).digest()).decode()


def add_to_zip(path: Path, files: Files) -> None:
    with zipfile.ZipFile(path, "a") as package:
        for name, file in sorted(files.items()):
            member = zipfile.ZipInfo(name)
            member.external_attr = (0o100755 if file.stat().st_mode & 0o100 else 0o100644) << 16
            package.writestr(member, file.read_bytes(), zipfile.ZIP_DEFLATED)


def write_json(path: Path, value: object) -> None:
    path.write_text(json.dumps(value, indent=2) + "\n")


def write_release(package: Path, folder: Path) -> None:
    """Writes the zip, manifest and checksums that a registry reads. They are not signed."""
    stem = package.name.rpartition("_linux_")[0]
    folder.mkdir(parents=True)
    (folder / package.name).hardlink_to(package)
    write_json(folder / f"{stem}_manifest.json", PROTOCOLS)
    sums = "".join(f"{sha256(file)}  {file.name}\n" for file in sorted(folder.iterdir()))
    (folder / f"{stem}_SHA256SUMS").write_text(sums)


def shared_files(stage: Path) -> Files:
    """Returns the files that the package of every provider holds."""
    patterns = ["lib/**/*", "libexec/guestip-provider", "share/doc/**/*"]
    paths = [path for pattern in patterns for path in stage.glob(pattern) if path.is_file()]
    return {str(path.relative_to(stage)): path for path in paths}


def add_to_mirror(package: Path, files: Files) -> None:
    """Lists a zip in the mirror's folder that it is in. Releases that are there already stay."""
    _, version, platform = package.stem.split("_", 2)
    entry = {"url": package.name, "hashes": [content_hash(files)]}
    write_json(package.with_name(f"{version}.json"), {"archives": {platform: entry}})
    versions = sorted(path.stem for path in package.parent.glob("[0-9]*.json"))
    write_json(package.with_name("index.json"), {"versions": {each: {} for each in versions}})


def write_provider_packages(stage: Path, version: str, output: Path) -> None:
    """Writes OUTPUT/registry and OUTPUT/mirror for each provider that is installed in `stage`."""
    shutil.rmtree(output / "registry", ignore_errors=True)
    shared = shared_files(stage)
    shared_zip = stage.with_name("shared.zip")
    add_to_zip(shared_zip, shared)

    for provider in sorted((stage / "share/terraform/plugins" / NAMESPACE).iterdir()):
        program = f"terraform-provider-{provider.name}"
        (launcher,) = provider.glob(f"{LAUNCHER_ONLY_VERSION}/*/{program}")
        platform = launcher.parent.name
        folder = output / "mirror" / NAMESPACE / provider.name
        folder.mkdir(parents=True, exist_ok=True)

        package = folder / f"{program}_{LAUNCHER_ONLY_VERSION}_{platform}.zip"
        package.unlink(missing_ok=True)
        add_to_zip(package, {program: launcher})
        add_to_mirror(package, {program: launcher})

        package = folder / f"{program}_{version}_{platform}.zip"
        starter = {f"{program}_v{version}": stage / "bin/terraform-provider-guestip"}
        shutil.copy(shared_zip, package)
        add_to_zip(package, starter)
        add_to_mirror(package, shared | starter)
        write_release(package, output / "registry" / provider.name)
