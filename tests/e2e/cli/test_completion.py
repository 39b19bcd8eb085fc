"""The completion scripts, in the real shells."""

import os
import re
import select
import shutil
import subprocess

import pytest

from support.paths import BUILD, ROOT
from support.process import PATIENCE

SCRIPTS = ROOT / "src/cli/completion"

# What is typed before Tab, and the last word of the line afterwards.
CASES = {
    "guestip wat": "watch",
    "guestip -t 5 terraform ": "use",
    "guestip wait --sett": "--settle",
    "guestip get --sett": "--sett",
    "guestip get --format ss": "ssh-config",
    "guestip get --format=ss": "--format=ssh-config",
    "guestip check rep": "reply.json",
    "guestip wait --insecure we": "web-1",
    "guestip wait --insecure URI#d": "URI#db",
    "guestip wait --insecure 'we": "web-1",
    'guestip wait --insecure "URI#d': "URI#db",
}


def press_tab(argv, setup, lines, environment, folder):
    """Types each line and Tab into an interactive shell, then has it echo the line instead."""
    master, slave = os.openpty()
    streams = dict.fromkeys(["stdin", "stdout", "stderr"], slave)
    shell = subprocess.Popen(["setsid", "-wc", *argv], env=environment, cwd=folder, **streams)
    os.close(slave)

    def ask(keys):
        os.write(master, keys.encode())
        text = ""
        while not (answer := re.search(r"<<(.*)>>\r\n[\s\S]*PROMPT", text)):
            assert select.select([master], [], [], PATIENCE)[0], text
            text += os.read(master, 65536).decode(errors="replace")
        return answer[1]

    try:
        ask(f"{setup}; PS1=PROMPT; show() {{ echo '<'\"<$*>\"'>'; }}; show\n")
        return [ask(f"{line}\t\x01show \n").split()[-1] for line in lines]
    finally:
        shell.kill()
        shell.wait()
        os.close(master)


def in_bash(lines, environment, folder):
    setup = f"source {SCRIPTS}/guestip.bash"
    return press_tab(["bash", "--norc"], setup, lines, environment, folder)


def in_zsh(lines, environment, folder):
    shutil.copy(SCRIPTS / "guestip.zsh", folder / "_guestip")
    setup = "bindkey -e; fpath+=$PWD; autoload compinit; compinit -uD"
    return press_tab(["zsh", "-f"], setup, lines, environment, folder)


def in_fish(lines, environment, folder):
    script = f"source {SCRIPTS}/guestip.fish; for line in $argv; echo (complete -C $line); end"
    argv = ["fish", "--no-config", "-c", script, *lines]
    answers = subprocess.check_output(argv, env=environment, cwd=folder, text=True).splitlines()
    return [
        answer.split("\t")[0] or line.split()[-1]
        for line, answer in zip(lines, answers, strict=True)
    ]


@pytest.mark.parametrize(
    ("shell", "complete"), [("bash", in_bash), ("zsh", in_zsh), ("fish", in_fish)]
)
@pytest.mark.plain  # Completion allows 2 s for listing VMs, too little for a sanitized build.
def test_tab(guestip, pve, tmp_path, shell, complete):
    if not shutil.which(shell):
        pytest.skip(f"needs {shell}")
    agents = [pve.add_vm(100, "web-1").agent, pve.add_vm(101, "db").agent]
    (tmp_path / "reply.json").touch()
    environment = guestip.environment | {"PATH": f"{BUILD}:{os.environ['PATH']}", "TERM": "xterm"}

    lines = [line.replace("URI", pve.uri) for line in CASES]
    expected = [word.replace("URI", pve.uri) for word in CASES.values()]
    assert complete(lines, environment, tmp_path) == expected
    assert not any(agent.asked for agent in agents)
