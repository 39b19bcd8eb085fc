"""The Proxmox simulator gives a client that only reads the same errors and delays as Proxmox."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from sim.agent import INTERFACES, Program
from sim.proxmox import AUDITOR, Boot
from sim.real_agent import RealAgent, why_unavailable

VM = "/nodes/pve1/qemu/100"
ASK = f"{VM}/agent/network-get-interfaces"


def addresses(reply):
    return [a["ip-address"] for a in reply.data["result"][1].get("ip-addresses", ())]


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"agent": None}, "No QEMU guest agent configured"),
        ({"running": False}, "VM 100 is not running"),
        ({"agent": "0"}, "QEMU guest agent is not running"),
        ({"guest": Boot(agent_after=None)}, "QEMU guest agent is not running"),
        ({"node": "pve2"}, "Configuration file 'nodes/pve1/qemu-server/100.conf' does not exist"),
    ],
)
def test_agent_failures(pve, api, settings, reason):
    pve.add_vm(100, **settings)
    reply = api("GET", ASK)
    assert (reply.status, reply.reason) == (500, reason)


def test_an_agent_that_refuses_or_stalls(pve, api):
    vm = pve.add_vm(100)
    vm.agent.set(blocked=[INTERFACES])
    assert api("GET", ASK).data["result"]["error"]["class"] == "CommandNotFound"
    vm.agent.set(unanswered=[INTERFACES])
    assert api("GET", ASK).reason == f"VM 100 qga command '{INTERFACES}' failed - got timeout"


def test_silent_agents_hold_the_workers_until_they_start(pve, api):
    pve.delays.agent_ping = 60
    vms = [pve.add_vm(vmid, guest=Boot(agent_after=None)) for vmid in range(100, 104)]
    assert "guest off" in api("POST", f"{VM}/monitor", command="info qtree").data
    with ThreadPoolExecutor(4) as pool:
        replies = [pool.submit(api, "GET", ASK.replace("100", str(vm.vmid))) for vm in vms]
        pve.wait_until(lambda: pve.node.busy_workers == 3)
        assert api("GET", f"{VM}/config").data["agent"] == "1"
        for vm in vms:
            vm.start_agent()
    assert [addresses(reply.result())[0] for reply in replies] == [v.dhcp_address() for v in vms]
    assert pve.node.peak_busy_workers == 3


def test_files_and_commands(pve, api):
    vm = pve.add_vm(100)
    vm.agent.set(files={"/a": "é"}, programs={"echo": lambda words: Program(" ".join(words))})
    assert api("GET", f"{VM}/agent/file-read", file="/a").data == {"content": "Ã©", "bytes-read": 2}
    assert api("GET", f"{VM}/agent/file-read", file="/b").reason.startswith("Agent error: failed")
    pid = api("POST", f"{VM}/agent/exec", command=["echo", "a", "b"]).data["pid"]
    assert api("GET", f"{VM}/agent/exec-status", pid=pid).data["out-data"] == "a b"


def test_a_real_agent(pve, api):
    if reason := why_unavailable():
        pytest.skip(reason)
    with RealAgent() as real:
        real.add_interface("eth0", pve.add_vm(100, guest=real.path).mac(), "10.9.8.7/24")
        assert addresses(api("GET", ASK)) == ["10.9.8.7"]


@pytest.mark.parametrize(("version", "status"), [("8.4", 403), ("9", 200)])
def test_an_auditor_may_ask_the_agent_from_release_9(pve, api, status):
    pve.add_vm(100)
    api.headers = {"Authorization": f"PVEAPIToken={pve.access.add_token('a@pve!b', AUDITOR)}"}
    assert api("GET", ASK).status == status


@pytest.mark.parametrize(("version", "has_message"), [("7.4", False), ("8.4", True)])
def test_error_bodies(api, has_message):
    reply = api("GET", "/nothing")
    assert (reply.status, reply.reason) == (501, "Method 'GET /nothing' not implemented")
    assert (b"message" in reply.body) == has_message


def test_tickets(pve, api):
    pve.add_vm(100)
    pve.access.add_user("two@pve", "secret", totp="123456")
    half = api("POST", "/access/ticket", username="two@pve", password="secret").data
    api.headers = {"Cookie": f"PVEAuthCookie={half['ticket']}"}
    assert api("GET", "/version").status == 401
    answer = {"tfa-challenge": half["ticket"], "password": "totp:123456"}
    login = api("POST", "/access/ticket", username="two@pve", **answer).data
    api.headers = {"Cookie": f"PVEAuthCookie={login['ticket']}"}
    assert api("POST", f"{VM}/agent/ping").reason == "Permission denied - invalid csrf token"
    api.headers["CSRFPreventionToken"] = login["CSRFPreventionToken"]
    assert api("POST", f"{VM}/agent/ping").status == 200
    pve.access.advance_clock()
    assert api("GET", "/version").status == 401


def test_the_list_of_resources_is_stale_but_for_the_node(pve, api):
    pve.statistics_frozen = True
    pve.add_vm(100, "web", listed=False).migrate("pve2")
    (entry,) = api("GET", "/cluster/resources", type="vm").data
    assert (entry["node"], entry["status"], "name" in entry) == ("pve2", "unknown", False)
    pve.refresh_statistics()
    assert api("GET", "/cluster/resources", type="vm").data[0]["name"] == "web"
    pve.nodes["pve2"].go_offline()
    reply = api("GET", "/nodes/pve2/qemu")
    assert (reply.status, reply.body) == (595, b"")


@pytest.mark.parametrize(("version", "lists_all"), [("8.1", False), ("8.4", True)])
def test_container_interfaces(pve, api, lists_all):
    pve.add_container(200, addresses=["10.0.0.5/24", "2001:db8::5/64"])
    eth0 = api("GET", "/nodes/pve1/lxc/200/interfaces").data[1]
    assert (eth0["inet"], eth0["inet6"][:4]) == ("10.0.0.5/24", "fe80")
    assert ("ip-addresses" in eth0) == lists_all


def test_faults_apply_in_order_and_then_stop(pve, api):
    pve.faults.fail("GET /version", 596, "Broken pipe")
    pve.faults.drop("GET /version")
    assert api("GET", "/version").status == 596
    with pytest.raises(ConnectionError):
        api("GET", "/version")
    assert api("GET", "/version").data["release"] == "9.2"
    assert [request.status for request in pve.requests] == [596, 0, 200]
    assert pve.connections == 3
