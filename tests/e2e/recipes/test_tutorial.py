"""Follows docs/tutorial.md in the lab, typing each command as the page has it.

The lab has no internet and must not change this machine, so two blocks are treated differently. The
first one, which installs packages and guestip, is not run: its packages are only looked up, and
tests/e2e/install covers the rest of it. And the lab's Debian disk takes the download's place. That
disk has the guest agent already, so cloud-init does not have to install it.
"""

import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from lab import tools
from lab.debian import BOOT_PATIENCE
from support.manual import TUTORIAL, blocks, shows
from support.paths import BUILD, ROOT
from support.process import Process
from support.terraform import Project, find_program

INSTALLATION, *SESSION = blocks(TUTORIAL, "sh", "console")
DOWNLOAD = re.compile(r"sudo curl -fL -o (\S+) \\\n +https://\S+")
# The page shows one address for each VM, and DHCP will choose others.
SHOWN_ADDRESSES = {"web": "192.168.122.24", "db": "192.168.122.57"}


class Terminal:
    """Runs commands one after another. Like a shell, it keeps the folder and the exports."""

    def __init__(self, environment, state_file):
        self.environment = environment
        self.state = shlex.quote(str(state_file))
        state_file.touch()

    def type(self, command):
        save = f'{{ export -p; echo cd "${{PWD@Q}}"; }} >{self.state}'
        script = f". {self.state}\ntrap {shlex.quote(save)} EXIT\n{command}"
        process = Process(
            ["bash", "-ec", script], env=self.environment, cwd=ROOT, stderr=subprocess.STDOUT
        )
        result = process.finish(BOOT_PATIENCE)
        print(f"$ {command}\n{result.stdout}")  # pytest shows it if the test failed
        return result


@pytest.fixture
def fresh_libvirt(lab):
    """As Debian installs it, libvirt has no storage pool, and its network is not started."""
    Path("/var/lib/libvirt/boot").mkdir(exist_ok=True)  # the lab hides the package's own
    lab.virsh("net-destroy", "default")
    lab.virsh("pool-destroy default; pool-undefine default")
    yield lab
    for name in SHOWN_ADDRESSES:
        if name in lab.virsh("list", "--name").split():
            lab.virsh("destroy", name)
        if name in lab.virsh("list", "--all", "--name").split():
            lab.virsh("undefine", name, "--remove-all-storage")
    if "default" not in lab.virsh("net-list", "--name").split():
        lab.virsh("net-start", "default")
    if "default" not in lab.virsh("pool-list", "--name").split():
        lab.virsh("pool-create-as default dir --target /var/lib/libvirt/images")


def with_real_addresses(expected, lab):
    for name, shown in SHOWN_ADDRESSES.items():
        if shown in expected:
            (leased,) = re.findall(r"ipv4 +([\d.]+)/", lab.virsh("domifaddr", name))
            expected = expected.replace(shown, leased)
    return expected


@pytest.mark.long
def test_the_tutorial_works_as_typed(debian_image, fresh_libvirt, environment, tmp_path):
    lab = fresh_libvirt
    # A project's environment lets `init` find the providers of the build, as if it were installed.
    variables = Project(find_program("tofu"), tmp_path / "providers", environment).environment
    variables |= {"PATH": f"{BUILD}:/usr/bin:{variables['PATH']}"}
    variables["LIBVIRT_DEFAULT_URI"] = "test:///default"  # the page has to choose the right one
    terminal = Terminal(variables, tmp_path / "shell-state")

    for command, expected in (step for block in SESSION for step in block.steps()):
        result = terminal.type(DOWNLOAD.sub(rf"cp {debian_image} \1", command))
        if expected is not None:
            assert shows(with_real_addresses(expected, lab), result.stdout)
        assert result.returncode == (124 if "(rules-unmet)" in (expected or "") else 0)

    assert not SHOWN_ADDRESSES.keys() & set(lab.virsh("list", "--all", "--name").split())
    assert not re.search(r"\b(web|db|debian)[.-]", lab.virsh("vol-list", "default"))


def test_the_page_quotes_the_example():
    (quoted,) = blocks(TUTORIAL, "hcl")
    assert quoted.text in (ROOT / "examples/tutorial/main.tf").read_text()


def test_the_packages_to_install_exist():
    if not shutil.which("apt-cache"):
        pytest.skip("needs Debian or Ubuntu")
    line = re.search(r"apt-get install -y (.*)", INSTALLATION.text.replace("\\\n", ""))
    packages = line[1].split()
    known = tools.run("apt-cache", "show", "--no-all-versions", *packages)
    assert set(re.findall(r"^Package: (\S+)", known, re.MULTILINE)) == set(packages)
