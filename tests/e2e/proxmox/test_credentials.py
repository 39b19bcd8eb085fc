"""Tokens, passwords, privileges, and where the server is."""

import re
import shlex

import pytest

from sim.proxmox import AUDITOR, Boot
from support.paths import BUILD, ROOT
from support.process import Process


@pytest.fixture
def pve(pve):
    pve.add_vm(100, "web")
    return pve


def use_password(pve, password=None):
    pve.env = {"PROXMOX_VE_USERNAME": pve.username, "PROXMOX_VE_PASSWORD": password or pve.password}


def test_every_pair_of_variables(pve):
    token_id, secret = pve.token.split("=")
    for env in (
        {"PROXMOX_VE_API_TOKEN": f"PVEAPIToken={pve.token}\r\n"},
        {"PM_API_TOKEN_ID": token_id, "PM_API_TOKEN_SECRET": secret},
        {"PM_USER": pve.username, "PM_PASS": pve.password},
    ):
        pve.env = env
        assert pve.address("web") == "10.1.0.100"


def test_ticket_that_expires_during_a_wait(each_pve):
    vm = each_pve.add_vm(101, "db", guest=Boot(ipv4_after=None))
    use_password(each_pve)
    wait = each_pve.start("wait", "-v", "db")
    vm.agent.wait_asked()
    each_pve.access.advance_clock()
    each_pve.wait_requests("POST /access/ticket", 2)
    vm.bring_up()
    result = wait.finish()
    assert result.json()["status"] == "ready"
    assert each_pve.password not in result.stderr and "PVE:" not in result.stderr


def test_wrong_password_is_tried_once(pve):
    use_password(pve, "not the password")
    result = pve.start("wait", "-v", "web", "db").finish()
    assert {line["reason"] for line in result.json_lines()} == {"denied"}
    assert "not the password" not in result.stdout + result.stderr
    assert len(pve.requests) == 1


def test_second_factor(pve):
    pve.access.add_user("ops@pve", "password", totp="123456")
    pve.env = {"PM_USER": "ops@pve", "PM_PASS": "password"}
    assert "second factor" in pve.failure("denied", "web")


def test_wrong_token(each_pve):
    each_pve.env["PROXMOX_VE_API_TOKEN"] = "tester@pve!all=0a1b2c3d-wrong"
    result = each_pve.start("wait", "-v", "web").finish()
    assert result.json()["reason"] == "denied" and "tester@pve!all" in result.json()["message"]
    assert "0a1b2c3d" not in result.stdout + result.stderr


@pytest.mark.parametrize(
    ("env", "cause"),
    [
        ({}, "PROXMOX_VE_API_TOKEN"),
        ({"PROXMOX_VE_API_TOKEN": "hunter2"}, "USER@REALM!NAME=SECRET"),
        ({"PROXMOX_VE_API_TOKEN": "ops@pve=hunter2"}, "USER@REALM!NAME=SECRET"),
        ({"PROXMOX_VE_API_TOKEN": "ops@pve!ci=hunter2\r\nX: y"}, "USER@REALM!NAME=SECRET"),
        ({"PM_USER": "root", "PM_PASS": "hunter2"}, "realm"),
        ({"PM_USER": "root@pam"}, "PM_PASS"),
        ({"PROXMOX_VE_API_TOKEN": "a@b!c=d", "PM_HTTP_HEADERS": "hunter2"}, "PM_HTTP_HEADERS"),
    ],
)
def test_malformed_credentials_are_not_sent(pve, env, cause):
    pve.env = env
    result = pve.start("wait", "-v", "web").finish()
    output = result.stdout + result.stderr
    assert result.returncode in (1, 2) and cause in output and "hunter2" not in output
    assert pve.connections == 0


@pytest.mark.parametrize("loses_text", [False, True])
def test_missing_privilege_is_named(each_pve, loses_text):
    each_pve.add_vm(101, "db")
    each_pve.proxy_drops_reason = loses_text
    each_pve.env["PROXMOX_VE_API_TOKEN"] = each_pve.access.add_token("ci@pve!a", ["VM.Audit"])
    privilege = each_pve.release.agent_privileges("Audit")[0]
    assert privilege in each_pve.failure("denied", "db")


def test_least_privileges_suffice(each_pve):
    each_pve.add_vm(101, "db", node="pve2", listed=False)
    privileges = ["VM.Audit", each_pve.release.agent_privileges("Audit")[0]]
    token = each_pve.access.add_token("ci@pve!least", privileges, path="/vms")
    each_pve.env["PROXMOX_VE_API_TOKEN"] = token
    assert each_pve.address("db") == "10.1.0.101"


def test_auditor_role_suffices_on_9(pve):
    pve.env["PROXMOX_VE_API_TOKEN"] = pve.access.add_token("ci@pve!audit", AUDITOR)
    assert pve.address("web") == "10.1.0.100"


def test_headers_for_a_proxy_go_with_every_request(pve):
    use_password(pve)
    pve.env["PM_HTTP_HEADERS"] = "CF-Access-Client-Id,abc, X-Other , d e"
    assert pve.address("web") == "10.1.0.100"
    seen = {(r.headers["cf-access-client-id"], r.headers["x-other"]) for r in pve.requests}
    assert seen == {("abc", "d e")}


def test_endpoint_from_the_environment(pve):
    pve.uri = "proxmox://"
    for env in (
        {"PROXMOX_VE_ENDPOINT": f"{pve.url}/", "PROXMOX_VE_API_TOKEN": pve.token},
        {"PM_API_URL": f"{pve.url}/api2/json/", "PM_USER": pve.username, "PM_PASS": pve.password},
    ):
        pve.env = env
        assert pve.address("web") == "10.1.0.100"


@pytest.mark.parametrize(
    ("uri", "env", "cause"),
    [
        ("proxmox://", {}, "PROXMOX_VE_ENDPOINT"),
        ("proxmox://", {"PM_API_URL": "http://127.0.0.1:{port}"}, "https://"),
        ("proxmox://127.0.0.1:{port}x", {}, "malformed"),
        ("proxmox://root:hunter2@127.0.0.1:{port}", {}, "environment"),
    ],
)
def test_malformed_uri(pve, uri, env, cause):
    pve.uri = uri.format(port=pve.port)
    pve.env |= {name: value.format(port=pve.port) for name, value in env.items()}
    result = pve.start("wait", "-v", "web").finish()
    output = result.stdout + result.stderr
    assert result.returncode in (1, 2) and cause in output and "hunter2" not in output
    assert pve.connections == 0


def test_example_in_the_manual(pve, environment):
    example = re.search(r"```sh\n(.*?)```", (ROOT / "docs/proxmox.md").read_text(), re.S)[1]
    example = re.sub(r"'guestip@pve!.*'", shlex.quote(pve.token), example)
    example = example.replace("pve-root-ca.pem", pve.ca_file)
    example = example.replace("pve.lan", f"127.0.0.1:{pve.port}")
    environment["PATH"] = f"{BUILD}:{environment['PATH']}"
    assert Process(["sh", "-ec", example], env=environment).finish().stdout == "10.1.0.100\n"
