"""The manual says what the command and the library do.

Each ```console block is run by bash, as support/manual.py describes. The commands find:

- a simulated Proxmox cluster as their default hypervisor. Its VM `web` is the guest of
  docs/rules.md, and its VM `db` has only a link-local address. The cluster is also pve.lan, whose
  certificate is not trusted unless the command names pve-root-ca.pem;
- /run/vm/web.sock, the socket of another such `web`;
- reply.json, a saved reply of that guest's agent.

The tutorial needs real guests, so tests/e2e/recipes/test_tutorial.py runs it.
"""

import json
import os
import re
import shutil
import subprocess

import pytest

from sim.agent import Agent
from sim.network import interface, linux, slaac
from support.manual import PAGES, TUTORIAL, blocks, shows
from support.paths import BUILD, ROOT
from support.process import Process

MACS = ["52:54:00:2e:06:6f", "52:54:00:2e:06:70", "52:54:00:2e:06:71"]
WEB = linux(
    interface("ens3", MACS[0], "192.168.1.24", "fd00::24", slaac(MACS[0])),
    interface("ens4", MACS[1], "203.0.113.7", "2001:db8::7"),
    interface("docker0", "02:42:ac:11:00:01", "172.17.0.1/16"),
)
DB = linux(interface("eth0", MACS[2], slaac(MACS[2])))


def each_block(pages, *languages):
    found = [block for page in pages for block in blocks(page, *languages)]
    return pytest.mark.parametrize("block", found, ids=lambda block: block.place)


@pytest.fixture
def shell(guestip, pve, sockets, tmp_path):
    """Runs a command among the things that this file's docstring lists, and returns its output."""
    nics = [f"virtio={mac},bridge=vmbr0" for mac in MACS]
    pve.add_vm(100, "web", guest=Agent(interfaces=WEB), net0=nics[0], net1=nics[1])
    pve.add_vm(101, "db", guest=Agent(interfaces=DB), net0=nics[2])
    shutil.copy(pve.ca_file, tmp_path / "pve-root-ca.pem")
    (tmp_path / "reply.json").write_text(json.dumps({"return": WEB}))

    def run(command):
        variables = guestip.environment | {"PATH": f"{BUILD}:{os.environ['PATH']}"}
        if "pve.lan" not in command:
            variables["SSL_CERT_FILE"] = pve.ca_file
        command = command.replace("/run/vm", str(sockets)).replace("proxmox://pve.lan", pve.uri)
        argv = ["bash", "-c", command]
        result = Process(argv, env=variables, cwd=tmp_path, stderr=subprocess.STDOUT).finish()
        return result.stdout.replace(str(sockets), "/run/vm")

    with Agent(interfaces=WEB).listen(sockets / "web.sock"):
        yield run


@each_block([page for page in PAGES if page != TUTORIAL], "console")
def test_example(block, shell):
    for command, expected in block.steps():
        output = shell(command)
        assert shows(expected, output), f"{command}\n{output}"


@each_block(PAGES, "sh")
def test_commands_whose_output_is_not_shown(block, guestip):
    """Many would change this machine, so they are only parsed, and what they name is looked up."""
    assert Process(["bash", "-n"], input=block.text).finish().returncode == 0
    code = re.sub(r"(^|\s)#.*|\\\n", "", block.text)

    for name, arguments in re.findall(r"\bguestip ([a-z]+)([^&|\n]*)", code):
        described = guestip(name, "--help")
        assert described.returncode == 0, name
        for option in re.findall(r" (--?\w[\w-]*)", arguments.partition(" -- ")[0]):
            assert re.search(rf" {option}[ ,]", described.stdout), f"{name} has no {option}"
    for target in re.findall(r"^(?:sudo )?make ([a-z-]+)", code, re.MULTILINE):
        assert re.search(rf"^([\w-]+ )*{target}[ :]", (ROOT / "Makefile").read_text(), re.MULTILINE)
    for script in re.findall(r"^scripts/\S+", code, re.MULTILINE):
        assert os.access(ROOT / script, os.X_OK)


@pytest.mark.plain
def test_the_library_example(guest, environment, tmp_path):
    (program,) = blocks(ROOT / "docs/library.md", "c")
    (tmp_path / "program.c").write_text(program.text)
    library = [f"-I{ROOT}/include", f"-L{BUILD}/src", f"-Wl,-rpath,{BUILD}/src", "-lguestip"]
    subprocess.run(["cc", "-Wall", "-Werror", "program.c", *library], cwd=tmp_path, check=True)

    def run(target):
        result = Process([tmp_path / "a.out", target], env=environment).finish()
        return result.returncode, result.stdout

    assert run(guest("192.168.1.24").uri()) == (0, "192.168.1.24\n")
    assert run("absent") == (1, "")


def test_each_reason_has_its_section():
    names = re.findall(r'\[REASON_\w+\] = "(.*)"', (ROOT / "src/util/reason.c").read_text())
    page = (ROOT / "docs/reasons.md").read_text(encoding="utf-8")
    assert sorted(re.findall(r"^## `(.*)`", page, re.MULTILINE)) == sorted(names)
