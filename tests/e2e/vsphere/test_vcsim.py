"""The vSphere back end against vcsim, the simulator in VMware's own library govmomi."""

import re
import signal

import pytest

from lab.tools import until
from sim.vsphere.values import default_route, fields
from support.outcomes import assert_ready, assert_unready
from support.paths import ROOT


@pytest.mark.parametrize("esx", [False, True], ids=["vcenter", "esxi"])
def test_waits_for_tools_and_then_for_a_usable_address(simulator, esx):
    vcsim = simulator(esx=esx)
    vm = vcsim.vm(vcsim.names[0])
    waiting = vcsim.client.start("wait", vcsim.names[0])
    waiting.wait_for_stderr("agent-silent")
    vcsim.report(vm, "169.254.1.1/16", "192.0.2.9/24 tentative")
    waiting.wait_for_stderr("rules-unmet")
    vcsim.report(vm, "192.0.2.9/24 duplicate", "192.0.2.10/24")

    match = assert_ready(waiting.finish(), "192.0.2.10", source="agent")["matches"][0]
    assert (match["nic"], match["interface"], match["prefix"]) == (0, None, 24)
    until(lambda: not vcsim.other_sessions(), "the logout")


def test_every_way_of_naming_a_vm(vcsim):
    name = vcsim.names[1]
    vm = vcsim.vm(name)
    vcsim.report(vm, "192.0.2.10/24")
    uuids = [vcsim.get(vm, path).text for path in ("config.uuid", "config.instanceUuid")]
    for text in (name, vm[1], ":".join(vm), uuids[0].upper(), uuids[1], f"/DC0/vm/{name}", "*VM1"):
        assert assert_ready(vcsim.client.run("wait", text), "192.0.2.10")["vm"] == name
    for text in ("absent", "/DC0/vm", "/DC0/vm/<&'\">"):
        assert_unready(vcsim.client.run("wait", text), "failed", "no-such-vm")


def test_names_stay_text_and_may_be_ambiguous(vcsim):
    first, second = (vcsim.vm(name) for name in vcsim.names)
    vcsim.report(first, "192.0.2.10/24")
    vcsim.task("Rename", first, fields(newName="<a&'\">"))
    assert_ready(vcsim.client.run("wait", "/DC0/vm/<a&'\">"), "192.0.2.10")
    assert_ready(vcsim.client.run("wait", "<a&'\">"), "192.0.2.10")

    uuid = vcsim.get(first, "config.uuid").text
    vcsim.task("ReconfigVM", second, f"<spec>{fields(uuid=uuid)}</spec>")
    message = assert_unready(vcsim.client.run("wait", uuid), "failed", "ambiguous-vm")["message"]
    assert first[1] in message and second[1] in message


def test_a_vm_that_is_off_counts_only_once_started(vcsim):
    name = vcsim.names[0]
    vm = vcsim.vm(name)
    vcsim.report(vm, "192.0.2.9/24")
    vcsim.task("PowerOffVM", vm)
    assert_unready(vcsim.client.run("wait", name), "failed", "not-running")

    waiting = vcsim.client.start("wait", "--await-start", name)
    waiting.wait_for_stderr("not-running")
    vcsim.task("PowerOnVM", vm)
    waiting.wait_for_stderr("no-address|agent-silent")
    vcsim.report(vm, "192.0.2.10/24")
    assert_ready(waiting.finish(), "192.0.2.10")


def test_a_route_that_comes_after_the_address(vcsim):
    vm = vcsim.vm(vcsim.names[0])
    vcsim.report(vm, "192.0.2.10/24")
    waiting = vcsim.client.start("wait", "--routable", vcsim.names[0])
    waiting.wait_for_stderr("no-address|rules-unmet")
    vcsim.set(vm, {"guest.ipStack": default_route("192.0.2.1", 0)})
    assert_ready(waiting.finish(), "192.0.2.10")


def test_logs_in_again_and_logs_out_after_ctrl_c(vcsim):
    vm = vcsim.vm(vcsim.names[0])
    watching = vcsim.client.start("watch", vcsim.names[0])
    watching.wait_for_stdout("agent-silent")
    first_sessions = vcsim.other_sessions()
    vcsim.end_other_sessions()
    # The simulator lets the poll under way run on, and refuses the next.
    for address in ("192.0.2.10", "192.0.2.11"):
        vcsim.report(vm, f"{address}/24")
        watching.wait_for_stdout(re.escape(address))
    assert len(vcsim.other_sessions()) == 1
    assert vcsim.other_sessions() != first_sessions

    watching.send_signal(signal.SIGINT)
    assert watching.finish().returncode == 130
    until(lambda: not vcsim.other_sessions(), "the logout")


def test_a_wrong_password(vcsim):
    vcsim.client.env["VSPHERE_PASSWORD"] = "not-the-password"
    result = vcsim.client.run("wait", vcsim.names[0])
    assert_unready(result, "failed", "denied")
    assert "not-the-password" not in result.stdout + result.stderr


def test_the_manuals_example(vcsim, guestip):
    vcsim.report(vcsim.vm(vcsim.names[0]), "192.0.2.10/24")
    text = (ROOT / "docs/vsphere.md").read_text()
    command = re.search(r"^guestip (wait .*)$", text, re.MULTILINE)[1]
    command = command.replace("vcenter-ca.pem", str(vcsim.ca_file))
    command = command.replace("vsphere://vcenter.lan#web", f"{vcsim.client.uri}#{vcsim.names[0]}")
    assert guestip.run(*command.split(), env=vcsim.client.env).stdout == "192.0.2.10\n"
