"""Routes and cloud-init, through the calls that Proxmox has for files and commands."""

import json

import pytest

from sim.agent import FILE_AND_EXEC_COMMANDS, Program
from sim.network import Route

RESULT = "/run/cloud-init/result.json"
RUNNING = {"/run/cloud-init/status.json": '{"v1": {"stage": "modules-final"}}'}
FILE_COMMANDS = [name for name in FILE_AND_EXEC_COMMANDS if "-file-" in name]


def finished(*errors):
    return RUNNING | {RESULT: json.dumps({"v1": {"errors": errors}}, ensure_ascii=False)}


def cat(files):
    def run(words):
        (path,) = words
        if path in files:
            return Program(files[path], polls=1)
        return Program(stderr=f"cat: {path}: No such file or directory", exitcode=1)

    return {"cat": run}


def test_routable(each_pve):
    agent = each_pve.add_vm(100, "web").agent
    agent.set(routes=[], version="9.1.0")
    wait = each_pve.start("wait", "--routable", "web")
    each_pve.wait_requests("file-read", 2)
    assert wait.running
    agent.set(routes=[Route("eth0", "0.0.0.0/0", "10.1.0.1", 100)])
    assert wait.finish().json()["address"] == "10.1.0.100"


def test_cloud_init_is_awaited(each_pve):
    agent = each_pve.add_vm(100, "web").agent
    agent.set(files=RUNNING)
    wait = each_pve.start("wait", "--cloud-init", "web")
    wait.wait_for_stderr("cloud-init-running")
    agent.set(files=finished())
    assert wait.finish().json()["status"] == "ready"
    assert not agent.executed


def test_cloud_init_errors_keep_their_letters(pve):
    pve.add_vm(100, "web").agent.set(files=finished("größe: 失敗"))
    assert "größe: 失敗" in pve.failure("cloud-init-failed", "--cloud-init", "web")


@pytest.mark.parametrize("version", ["7.4", "9"])
def test_a_command_stands_in_for_blocked_file_calls(cluster, version):
    pve = cluster(version)
    agent = pve.add_vm(100, "web").agent
    agent.set(blocked=FILE_COMMANDS, programs=cat(finished("größe")))
    assert "größe" in pve.failure("cloud-init-failed", "--cloud-init", "web")
    assert agent.executed[0] == ["cat", RESULT]


@pytest.mark.parametrize("blocked", [FILE_COMMANDS, FILE_AND_EXEC_COMMANDS], ids=["files", "all"])
def test_blocked_file_calls_name_the_setting(pve, blocked):
    pve.add_vm(100, "web").agent.set(blocked=blocked)
    if blocked == FILE_COMMANDS:
        privileges = ["VM.Audit", "VM.GuestAgent.Audit", "VM.GuestAgent.FileRead"]
        pve.env["PROXMOX_VE_API_TOKEN"] = pve.access.add_token("ci@pve!read", privileges)
    assert "/etc/sysconfig/qemu-ga" in pve.failure("unsupported", "--cloud-init", "web")


@pytest.mark.parametrize("option", ["--routable", "--cloud-init"])
def test_missing_privilege_to_read_files(pve, option):
    pve.add_vm(100, "web")
    privileges = ["VM.Audit", "VM.GuestAgent.Audit"]
    pve.env["PROXMOX_VE_API_TOKEN"] = pve.access.add_token("ci@pve!audit", privileges)
    assert "VM.GuestAgent.FileRead" in pve.failure("denied", option, "web")


@pytest.mark.parametrize("option", ["--routable", "--cloud-init"])
def test_container_cannot_tell(pve, option):
    pve.add_container(200, "ct", addresses=["10.0.0.7/24"])
    assert "container" in pve.failure("unsupported", option, "ct")


def test_agent_off_is_the_reason_whatever_else_is_asked(pve):
    pve.add_vm(100, "web", agent="0")
    assert "--agent 1" in pve.failure("no-source", "--routable", "--cloud-init", "web")
