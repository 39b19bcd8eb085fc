"""The recipes of docs/recipes.md and qga.md, with the real ssh, Ansible, virt-install and QEMU."""

import json
import os
import shutil
import signal

import pytest

from lab import image, tools
from sim.proxmox import Proxmox, ssh
from support.paths import BUILD, ROOT
from support.process import Process

RECIPES = ROOT / "examples/recipes"
ROUTER = "192.0.2.1"


@pytest.fixture
def run(environment, tmp_path):
    """Runs a command in an empty folder, with guestip on the PATH."""
    environment["PATH"] = f"{BUILD}:/usr/bin:{environment['PATH']}"

    def command(*argv, status=0, **variables):
        process = Process(argv, env=environment | variables, cwd=tmp_path)
        result = process.finish(tools.PATIENCE)
        assert result.returncode == status, str(process)
        return result

    return command


def require(program):
    return shutil.which(program) or pytest.skip(f"{program} is not installed")


@pytest.fixture(scope="module")
def sshd(module_lab):
    if reason := ssh.why_unavailable():
        pytest.skip(reason)
    with Proxmox() as cluster:
        yield cluster.serve_ssh(address=ROUTER)


@pytest.fixture(scope="module")
def web(module_lab, sshd):
    """The lab's guest has no sshd, so its port 22 is forwarded to a real one on the host."""
    guest = module_lab.guest("Web", nics=["bridge"])
    guest.run(f"nc -ll -p 22 -e nc {ROUTER} {sshd.port} >/dev/null 2>&1 &")
    return guest


@pytest.mark.parametrize("recipe", ["ci-job.sh", "inventory.sh", "new-vm.sh", "ssh_config"])
def test_the_page_shows_the_file(recipe):
    assert (RECIPES / recipe).read_text() in (ROOT / "docs/recipes.md").read_text()


def test_ssh_by_name(web, sshd, run, tmp_path):
    config = tmp_path / "ssh_config"
    config.write_text((RECIPES / "ssh_config").read_text().replace("/usr/bin", str(BUILD)))
    known = tmp_path / "known_hosts"
    known.write_text(f"web.vm {sshd.host_key}\n")
    # ssh runs no KnownHostsCommand for a root that may not set its groups, as in a user's lab.
    as_user = ["unshare", "--map-user=daemon", "--map-group=daemon"]
    command = [] if os.environ["LAB_ROOT"] == "yes" else as_user
    command += ["ssh", "-F", config, "-i", sshd.key_file, "-l", "root"]
    command += ["-o", "BatchMode=yes", "-o", f"UserKnownHostsFile={known}"]

    assert run(*command, "Web.vm", "echo $SSH_CLIENT").stdout.split()[0] == web.ipv4()
    assert "absent.vm: no such VM" in run(*command, "absent.vm", "true", status=255).stderr


def test_ansible_inventory(web, module_lab, run):
    command = [require("ansible-inventory"), "-i", RECIPES / "inventory.sh", "--list"]
    strict = {"ANSIBLE_INVENTORY_ENABLED": "script", "ANSIBLE_INVENTORY_UNPARSED_FAILED": "1"}
    web.ipv4()
    web.wait_for_agent()
    module_lab.guest("late", start=False).virsh("start", "--paused")

    result = run(*command, **strict)
    inventory = json.loads(result.stdout)
    assert inventory["guestip"] == {"hosts": ["Web"]}
    assert inventory["_meta"]["hostvars"] == {"Web": {"ansible_host": web.ipv4()}}
    assert "late" in result.stderr

    gone = "qemu+unix:///system?socket=/run/lab/nothing"
    assert "unreachable" in run(*command, **strict, GUESTIP_URI=gone, status=1).stderr


def test_ansible_inventory_beside_a_vm_that_can_never_report(run):
    with Proxmox(time_scale=0.01) as cluster:
        cluster.add_vm(100, "agentless", agent=None)
        script = (RECIPES / "inventory.sh").read_text()
        script = script.replace("--format", f"--ca-file '{cluster.ca_file}' --format")
        uri = f"proxmox://127.0.0.1:{cluster.port}"
        result = run("sh", "-c", script, GUESTIP_URI=uri, PROXMOX_VE_API_TOKEN=cluster.token)
    assert result.json()["guestip"] == {"hosts": []}
    assert "no-source" in result.stderr


def test_ci_job(web, sshd, run, tmp_path):
    job = RECIPES / "ci-job.sh"
    result = run(job, "W*", 1, "echo $SSH_CLIENT", SSH_KEY=sshd.key_file)
    assert result.stdout.split()[0] == web.ipv4()
    run(job, "W*", 1, "exit 7", SSH_KEY=sshd.key_file, status=7)

    run(job, "W*", 2, "true", TIMEOUT="10ms", status=1)
    assert json.loads((tmp_path / "vms.json").read_text())["vm"] == "Web"


def test_ci_job_says_that_it_lacks_vms(lab, environment, tmp_path):
    """The line of progress about a VM that is off shows that the VMs have been counted."""
    lab.guest("off", start=False)
    environment["PATH"] = f"{BUILD}:{environment['PATH']}"
    command = [RECIPES / "ci-job.sh", "of*", 2, "true"]
    job = Process(command, env=environment, cwd=tmp_path, start_new_session=True)
    try:
        job.wait_for_stderr("not-running")
    finally:
        os.killpg(job.pid, signal.SIGTERM)
    assert "no-such-vm" in job.finish().stderr


def test_virt_install(lab, run):
    require("virt-install")
    try:
        address = run(RECIPES / "new-vm.sh", "made", lab.disk_image(ssh=0)).stdout.strip()
        assert f" inet {address}/24 " in lab.agent_run("made", "ip -o address show eth0")
    finally:
        if "made" in lab.virsh("list", "--name").split():
            lab.virsh("destroy", "made")
            lab.virsh("undefine", "--remove-all-storage", "made")


def test_plain_qemu(lab, run, tmp_path):
    tools.run("ip", "tuntap", "add", "recipe0", "mode", "tap")
    tools.run("ip", "link", "set", "recipe0", "master", "br0", "up")
    try:
        disk = lab.disk_image(static="192.0.2.240/24")
        result = run(RECIPES / "qemu.sh", disk, "recipe0", ACCEL=image.accelerator())
        assert result.stdout == "192.0.2.240\n"
    finally:
        if (tmp_path / "vm.pid").exists():
            os.kill(int((tmp_path / "vm.pid").read_text()), signal.SIGTERM)
        tools.run("ip", "link", "delete", "recipe0")
