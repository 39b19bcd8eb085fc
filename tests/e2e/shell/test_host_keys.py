"""--format known-hosts: which keys are reported, and when."""

import json

import pytest

from sim.agent import FILE_AND_EXEC_COMMANDS
from support.ssh_keys import make_key

KEY_FILE = "/etc/ssh/ssh_host_ed25519_key.pub"
STATUS = "/run/cloud-init/status.json"
NO_NETWORK = ["unshare", "--map-root-user", "--net"]


def status(finished):
    """cloud-init's status.json. Its stage "init" replaces the keys that came with a template."""
    return json.dumps({"v1": {"init": {"start": 4.5, "finished": finished}}})


@pytest.fixture
def start(guestip, agent):
    def run(*arguments, name="web", prefix=NO_NETWORK):
        return guestip.start(
            *arguments, "--format=known-hosts", f"{agent.uri}#{name}", prefix=prefix
        )

    return run


def test_each_public_key_has_a_line(start, agent, folder, host_key):
    ecdsa = make_key(folder / "ecdsa", "ecdsa")
    # Opening a private key would fail the wait.
    private = {"/etc/ssh/ssh_host_ecdsa_key": PermissionError(13, "Permission denied")}
    agent.set(files=agent.files | private | {"/etc/ssh/ssh_host_ecdsa_key.pub": ecdsa})
    assert start("wait").finish().stdout == f"web,10.0.0.2 {ecdsa}\nweb,10.0.0.2 {host_key}\n"
    assert not agent.open_files


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("C:\\ProgramData\\ssh\\ssh_host_ed25519_key.pub", "\ufeff{key} system@WIN\r\n"),
        (KEY_FILE, "{key}\n@cert-authority * {key}\n* {key}\n"),
        (KEY_FILE, "{key} \x1b[2J\r* {key}"),
    ],
)
def test_only_the_key_gets_through(start, agent, host_key, path, text):
    agent.set(files={path: text.format(key=host_key)})
    assert start("get").finish().stdout == f"web,10.0.0.2 {host_key}\n"


@pytest.mark.parametrize(
    "text",
    [
        "",
        "* {key}",
        "@revoked {key}",
        "{key},*",
        "{key}AAAA",
        "ssh-rsa {blob}",
        "{kind} {blob:.40}",
    ],
)
def test_a_file_that_holds_no_key_is_refused(start, agent, host_key, text):
    kind, blob = host_key.split()
    agent.set(files={KEY_FILE: text.format(key=host_key, kind=kind, blob=blob)})
    result = start("get").finish()
    assert result.stdout == ""
    assert "holds no public key" in result.stderr


def test_a_name_cannot_be_a_pattern(start, host_key):
    assert start("get", name="@a,b !c").finish().stdout == f"_a_b__c,10.0.0.2 {host_key}\n"


@pytest.mark.parametrize("early", [{STATUS: status(None)}, {"/etc/cloud/cloud.cfg": ""}])
def test_a_templates_keys_are_not_reported(start, agent, folder, host_key, early):
    agent.set(files=early | {KEY_FILE: make_key(folder / "template")})
    look = start("get").finish()
    assert (look.returncode, look.stdout) == (3, "")

    waiting = start("wait")
    waiting.wait_for_stderr("no-host-keys")
    agent.set(files={STATUS: status(9.5), KEY_FILE: host_key})
    assert waiting.finish().stdout == f"web,10.0.0.2 {host_key}\n"


def test_an_ssh_greeting_ends_the_wait_for_cloud_init(start, agent, host_key, with_sshd):
    agent.set(files=agent.files | {STATUS: status(None)})
    assert start("wait", prefix=with_sshd).finish().stdout == f"web,10.0.0.2 {host_key}\n"


def test_keys_that_come_late_are_waited_for(start, agent, host_key):
    agent.set(files={})
    waiting = start("wait")
    waiting.wait_for_stderr("no-host-keys")
    agent.set(files={KEY_FILE: host_key})
    assert host_key in waiting.finish().stdout


def test_a_wait_fails_if_the_agent_may_not_read_files(start, agent):
    agent.set(blocked=FILE_AND_EXEC_COMMANDS)
    result = start("wait").finish()
    assert (result.returncode, result.stdout) == (1, "")
    assert "file commands blocked" in result.stderr
