"""A project that was written for another provider."""

import os
import platform
import shutil

import pytest

from support.process import Process
from support.terraform import find_program, flowed

REGISTRIES = {"tofu": "registry.opentofu.org", "terraform": "registry.terraform.io"}
PLATFORM = "linux_" + {"x86_64": "amd64", "aarch64": "arm64"}.get(platform.machine(), "")

# It stands for the other provider: any plan that starts it fails, and leaves this trace.
PEER = '#!/bin/sh\ntouch "$HOME/peer-ran"\nexit 1\n'


class Folder:
    """Unlike support.terraform.Project, it has no provider_installation block to lean on."""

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

    def add_to_mirror(self, mirror, source, version):
        name = f"terraform-provider-{source.rpartition('/')[2]}_v{version}"
        place = mirror / REGISTRIES[self.program] / source.lower() / version / PLATFORM / name
        self.write(place, PEER).chmod(0o755)

    def install(self, *packages):
        """Runs `init` with stand-ins for these (source, version) pairs."""
        mirror = self.path.with_name("downloads")
        for source, version in packages:
            self.add_to_mirror(mirror, source, version)
        self.run("init", f"-plugin-dir={mirror}")

    def run(self, *args, status=0):
        argv = [find_program(self.program), *args]
        process = Process(argv, cwd=self.path, env=self.environment)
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

    def snapshot(self):
        def content(path):
            if path.is_symlink():
                return os.readlink(path)
            return (path.stat().st_mode, path.is_file() and path.read_bytes())

        return {str(path.relative_to(self.path)): content(path) for path in self.path.rglob("*")}


@pytest.fixture
def folder(guestip, tmp_path):
    return Folder(guestip, tmp_path / "project")


@pytest.fixture(params=REGISTRIES)
def each_folder(folder, request):
    """The test runs twice: with OpenTofu, and with Terraform."""
    folder.program = request.param
    return folder
