"""The manual says what the command does.

Each ```console block in README.md and docs/ is run. A line that starts with "$ " is a command for
bash, and the lines after it are its standard output and error. "..." there matches anything, a
time such as 0:41 any time, and runs of spaces are all alike. Commands run in a folder with:

- /run/vm/web.sock, an agent whose ens3 has 192.168.1.24, fd00::24 and a link-local address;
- /run/vm/db.sock, one that has only the last;
- reply.json, the saved reply of a guest with two NICs and Docker;
- test:///default as libvirt's default.
"""

import json
import os
import re
import subprocess

import pytest

from sim.network import interface, linux, slaac
from support.paths import BUILD, ROOT
from support.process import Process

REPLY = linux(
    interface("ens3", "52:54:00:2e:06:6f", "192.168.1.24", "fd00::24", slaac("52:54:00:2e:06:6f")),
    interface("ens4", "52:54:00:2e:06:70", "203.0.113.7", "2001:db8::7"),
    interface("docker0", "02:42:ac:11:00:01", "172.17.0.1/16"),
)


def examples():
    for page in sorted([*ROOT.glob("README.md"), *ROOT.glob("docs/**/*.md")]):
        text = page.read_text(encoding="utf-8")
        for block in re.finditer(r"^```console\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
            line = text.count("\n", 0, block.start()) + 1
            yield pytest.param(block[1], id=f"{page.relative_to(ROOT)}:{line}")


def as_pattern(expected):
    parts = " ".join(expected.split()).split("...")
    pattern = ".*".join(re.escape(part.strip()) for part in parts)
    return re.sub(r"\b0:\d\d\b", lambda _: r"\d:\d\d", pattern)


@pytest.mark.parametrize("block", examples())
def test_example(block, environment, guest, sockets, tmp_path):
    guest("192.168.1.24", "fd00::24", file="web.sock")
    guest(file="db.sock")
    (tmp_path / "reply.json").write_text(json.dumps({"return": REPLY}))
    environment["PATH"] = f"{BUILD}:{os.environ['PATH']}"

    steps = re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE)
    assert steps, "a console block starts with '$ '"
    for command, expected in steps:
        argv = ["bash", "-c", command.replace("/run/vm", str(sockets))]
        result = Process(argv, env=environment, cwd=tmp_path, stderr=subprocess.STDOUT).finish()
        output = result.stdout.replace(str(sockets), "/run/vm")
        assert re.fullmatch(as_pattern(expected), " ".join(output.split())), f"{command}\n{output}"


def test_the_reference_has_each_option_of_the_help(guestip):
    in_help = re.findall(r"^  (-.*?)  ", guestip("--help").stdout, re.MULTILINE)
    page = (ROOT / "docs/command.md").read_text(encoding="utf-8")
    in_page = [form.replace("`", "") for form in re.findall(r"^\| (`-.*?) \|", page, re.MULTILINE)]
    assert in_page == in_help


def test_each_reason_has_its_section():
    names = re.findall(r'\[REASON_\w+\] = "(.*)"', (ROOT / "src/util/reason.c").read_text())
    page = (ROOT / "docs/reasons.md").read_text(encoding="utf-8")
    assert sorted(re.findall(r"^## `(.*)`", page, re.MULTILINE)) == sorted(names)


def test_the_man_page_has_each_option_and_no_markdown(guestip):
    page = BUILD / "docs/man/guestip.1"
    if not page.exists():
        pytest.skip("needs a build with scdoc")
    text = page.read_text(encoding="utf-8").replace("\\-", "-")
    assert all(name in text for name in re.findall(r"--[a-z0-9-]+", guestip("--help").stdout))
    assert not re.search(r"`|\]\(|\|---", text)
