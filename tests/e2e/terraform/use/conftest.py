"""A project that was written for another provider, for the tests of `guestip terraform use`."""

import os
import shutil
from pathlib import Path
from zipfile import ZipFile

import pytest

from support.process import Process
from support.terraform import find_program, flowed
from support.upstream import PLATFORM, REGISTRIES

# These stand for the real provider and for guestip's. Each fails, and notes that it was started.
UPSTREAM = '#!/bin/sh\necho upstream >"$HOME/started"\nexit 1\n'
GUESTIP = '#!/bin/sh\necho guestip "$@" >"$HOME/started"\nexit 1\n'


class Folder:
    """A project's folder, with the commands that a user runs in it.

    Unlike support.terraform.Project, it sets up no mirror from which guestip's providers come.
    """

    def __init__(self, guestip, path):
        self.guestip = guestip
        self.path = path
        self.program = "tofu"
        self.environment = guestip.environment
        self.environment |= {"CHECKPOINT_DISABLE": "1", "TF_CLI_ARGS": "-no-color"}
        # Whatever goes wrong, no registry is reached, and no installed guestip is found.
        self.environment["HTTPS_PROXY"] = "http://127.0.0.1:0"
        self.environment["PATH"] = os.pathsep.join(
            folder
            for folder in os.get_exec_path()
            if not shutil.which("terraform-provider-guestip", path=folder)
        )
        path.mkdir()

    def write(self, name, content):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def require(self, source, version=None, folder="."):
        pin = f', version = "{version}"' if version else ""
        entry = f'{source.rpartition("/")[2]} = {{ source = "{source}"{pin} }}'
        text = f"terraform {{\n  required_providers {{\n    {entry}\n  }}\n}}\n"
        self.write(f"{folder}/versions.tf", text)

    def lock(self, source, version):
        entry = f'provider "{REGISTRIES["tofu"]}/{source}" {{\n  version = "{version}"\n}}\n'
        return self.write(".terraform.lock.hcl", entry)

    def address(self, source):
        return f"{REGISTRIES[self.program]}/{source.lower()}"

    def installed(self, source, version):
        return self.path / ".terraform/providers" / self.address(source) / version / PLATFORM

    def add_to_mirror(self, mirror, source, version, zipped=False, name=None):
        """Adds a stand-in for that release to a mirror.

        `init` unpacks a zipped release as it does a download, but only links to an unzipped one.
        """
        prefix = f"terraform-provider-{source.rpartition('/')[2]}"
        files = {name or f"{prefix}_v{version}": UPSTREAM, "LICENSE": "", "docs/a b.md": version}
        releases = mirror / self.address(source)
        for path, text in files.items():
            self.write(releases / version / PLATFORM / path, text).chmod(0o755)
        if zipped:
            with ZipFile(releases / f"{prefix}_{version}_{PLATFORM}.zip", "w") as archive:
                for path in files:
                    archive.write(releases / version / PLATFORM / path, path)
            shutil.rmtree(releases / version)

    def publish(self, source, version, zipped=True, **options):
        """Offers a release to every later `init`, in place of the registry."""
        mirror = self.path.with_name("registry")
        self.add_to_mirror(mirror, source, version, zipped, **options)
        settings = f'provider_installation {{\n filesystem_mirror {{ path = "{mirror}" }}\n}}\n'
        self.environment["TF_CLI_CONFIG_FILE"] = str(self.write(mirror / "cli.tfrc", settings))

    def stand_in_for_guestip(self):
        program = self.write(self.path.with_name("bin") / "terraform-provider-guestip", GUESTIP)
        program.chmod(0o755)
        self.environment["PATH"] = f"{program.parent}:{self.environment['PATH']}"
        return program

    def started(self, *options, **more):
        """The stand-in that `validate` starts, with its arguments; or "" if it starts none."""
        trace = Path(self.environment["HOME"], "started")
        trace.write_text("")
        self.run(*options, "validate", status=1, **more)
        return trace.read_text().strip()

    def is_in_place(self):
        """Whether `use --check` finds that the project runs guestip."""
        before = self.snapshot()
        result = self.guestip("terraform", "use", "--check", cwd=self.path)
        assert result.returncode in (0, 1) and self.snapshot() == before, result
        return result.returncode == 0

    def install(self, *packages):
        """Runs `init` with stand-ins for these (source, version) pairs."""
        mirror = self.path.with_name("downloads")
        for source, version in packages:
            self.add_to_mirror(mirror, source, version)
        self.run("init", f"-plugin-dir={mirror}")

    def run(self, *args, status=0, program=None, cwd=None):
        argv = [find_program(program or self.program), *args]
        process = Process(argv, cwd=cwd or self.path, env=self.environment)
        result = process.finish()
        assert result.returncode == status, str(process)
        return flowed(result)

    def use(self, *args, **options):
        result = self.guestip("terraform", "use", *args, cwd=self.path, **options)
        assert result.returncode == 0, result
        return result

    def refusal(self, *args, **options):
        """What `use` says when it must refuse, and so must change nothing."""
        before = self.snapshot()
        result = self.guestip("terraform", "use", *args, cwd=self.path, **options)
        assert (result.returncode, result.stdout) == (1, ""), result
        assert self.snapshot() == before
        return result.stderr

    def snapshot(self, root=None):
        def content(path):
            if path.is_symlink():
                return os.readlink(path)
            return (path.stat().st_mode, path.is_file() and path.read_bytes())

        root = root or self.path
        return {str(path.relative_to(root)): content(path) for path in root.rglob("*")}


@pytest.fixture
def folder(guestip, tmp_path):
    return Folder(guestip, tmp_path / "project")


@pytest.fixture(params=REGISTRIES)
def each_folder(folder, request):
    """The test runs twice: with OpenTofu, and with Terraform."""
    folder.program = request.param
    return folder
