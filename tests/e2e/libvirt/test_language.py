"""guestip understands an agent's refusals even if libvirtd words its errors in German."""

import subprocess
from pathlib import Path

import pytest

from lab.tools import LabError, virsh
from sim.agent import INTERFACES
from sim.network import Route
from support.outcomes import assert_ready, assert_unready
from support.scripted_domains import scripted_domains


@pytest.fixture(scope="module")
def german_agent(module_lab, tmp_path_factory):
    if not any(Path("/usr/share").glob("locale*/de/LC_MESSAGES/libvirt.mo")):
        pytest.skip("libvirt's translations are not installed")
    locales = tmp_path_factory.mktemp("locales")
    subprocess.run(["localedef", "-i", "de_DE", "-f", "UTF-8", locales / "de_DE"], check=True)

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LOCPATH", str(locales))
        patch.setenv("LC_ALL", "de_DE")
        with scripted_domains(module_lab, ["web"]) as agents:
            patch.undo()
            yield agents["web"]
    module_lab.stop_libvirtd()
    module_lab.start_libvirtd()


@pytest.fixture
def agent(german_agent):
    german_agent.set(replies={}, blocked=(), frozen=False, version="8.2.2")
    return german_agent


def test_routable(agent, get):
    with pytest.raises(LabError, match="kann nicht"):
        virsh("qemu-agent-command", "web", '{"execute": "guest-network-get-route"}')

    agent.set(routes=[Route("eth0", "0.0.0.0/0", "192.0.2.1")])
    assert_ready(get("--routable", "web"), agent.address)


def test_cloud_init(agent, get):
    agent.set(files={"/run/cloud-init/status.json": '{"v1": {"stage": "init"}}'})
    assert_unready(get("--cloud-init", "web"), "not-ready", "cloud-init-running")
    agent.set(files={"/run/cloud-init/result.json": '{"v1": {"errors": []}}'})
    assert_ready(get("--cloud-init", "web"), agent.address)


# An agent gives this error for a command that its platform does not implement.
STUB = {"class": "Unsupported", "desc": "this feature or command is not currently supported"}


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ({"blocked": [INTERFACES]}, "no-source"),
        ({"replies": {INTERFACES: {"error": STUB}}}, "no-source"),
        ({"replies": {INTERFACES: {"return": [{}]}}}, "bad-reply"),
        ({"frozen": True}, "agent-silent"),
    ],
)
def test_refusals(agent, get, script, reason):
    agent.set(**script)
    assert get("--source", "agent", "web").json()["reason"] == reason
