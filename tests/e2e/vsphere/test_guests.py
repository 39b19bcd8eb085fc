"""Guests on the scripted vSphere server, for what govmomi's simulator leaves out.

That is stale reports by VMware Tools, guest customization, updates in pages, and API versions.
"""

import sys

import pytest

from sim.vsphere import values
from sim.vsphere.values import TOOLS_RUNNING, TOOLS_STOPPED, cards, customization, net, string
from support.faulty_proxy import FaultyProxy
from support.outcomes import assert_ready, assert_unready
from support.paths import BUILD, ROOT
from support.process import Process


def test_many_vms_share_one_session_and_one_poll(server, client):
    vms = [server.add(f"web-{n}") for n in range(20)]
    server.set(server.add("web-template"), {"config.template": ("xsd:boolean", "true")})
    waiting = client.start("wait", "web-*")
    server.wait_until(lambda: any(len(s.followed) == 20 for s in server.sessions.values()))
    for n, vm in enumerate(vms):
        tools = {"guest.toolsRunningStatus": TOOLS_RUNNING}
        server.set(vm, tools | {"guest.net": net([f"192.0.2.{n + 1}/24"])})

    found = {vm["vm"]: vm["address"] for vm in waiting.finish().json_lines()}
    assert found == {f"web-{n}": f"192.0.2.{n + 1}" for n in range(20)}
    server.wait_until(lambda: not server.sessions)
    assert [server.count(m) for m in ("Login", "CreatePropertyCollector", "Logout")] == [1, 1, 1]


def test_a_distant_server_is_logged_out_of(server, client):
    """The wait outlasts guestip's idle connections, so the logout needs a new one."""
    server.add("web")
    with FaultyProxy(server.port, seed=0, rate=0, latency=0.1) as proxy:
        client.uri = f"vsphere://127.0.0.1:{proxy.address}"
        assert client.run("wait", "-t", "8s", "web").returncode == 124
        assert (server.count("Login"), server.sessions) == (1, {})


def test_a_name_is_judged_after_the_last_page(server, client):
    for name in ("twin", "a", "b", "c", "d", "twin", "a%2fb%25"):
        server.add(name, "192.0.2.10/24")
    assert_unready(client.run("wait", "twin"), "failed", "ambiguous-vm")
    assert_ready(client.run("wait", "a/b%"), "192.0.2.10")


def test_a_vm_that_appears_and_goes(server, client):
    watching = client.start("watch", "web")
    watching.wait_for_stdout("no-such-vm")
    vm = server.add("web", "192.0.2.10/24")
    watching.wait_for_stdout("192.0.2.10")
    with server.changing():
        del server.vms[vm]
    watching.wait_for_stdout("no-such-vm")


@pytest.mark.parametrize(
    ("version", "pending", "done"),
    [
        ("8.0.3.0", customization("RUNNING"), customization("SUCCEEDED")),
        ("6.7.3", string("imcf-a1"), None),
    ],
    ids=["8.0", "6.7"],
)
def test_a_pending_customization_is_waited_out(server, client, version, pending, done):
    server.api_version = version
    path = "guest.customizationInfo" if done else "config.tools.pendingCustomization"
    vm = server.add("web", "192.0.2.9/24")
    server.set(vm, {path: pending})
    assert (
        "customiz" in assert_unready(client.run("get", "web"), "not-ready", "no-address")["message"]
    )

    waiting = client.start("wait", "web")
    waiting.wait_for_stderr("no-address")
    server.set(vm, {path: done, "guest.net": net(["192.0.2.10/24"])})
    assert_ready(waiting.finish(), "192.0.2.10")


def test_the_address_from_before_a_customization_is_not_reported_when_it_ends(server, client):
    vm = server.add("web", "192.0.2.9/24")
    server.set(vm, {"guest.customizationInfo": customization("RUNNING")})
    waiting = client.start("wait", "-v", "web")
    waiting.wait_for_stderr("no-address")
    server.set(vm, {"guest.customizationInfo": customization("SUCCEEDED")})
    waiting.wait_for_stderr("agent: .*192.0.2.9")
    server.set(vm, {"guest.net": net(["192.0.2.10/24"])})
    assert_ready(waiting.finish(), "192.0.2.10")


def test_dockers_bridge_as_the_primary_address(server, client):
    vm = server.add("web")
    server.set(
        vm, {"guest.toolsRunningStatus": TOOLS_RUNNING, "guest.ipAddress": string("172.17.0.1")}
    )
    assert (
        "Docker" in assert_unready(client.run("get", "web"), "not-ready", "no-address")["message"]
    )


@pytest.mark.parametrize(
    ("down", "up"),
    [
        ({"guest.toolsRunningStatus": TOOLS_STOPPED}, {"guest.toolsRunningStatus": TOOLS_RUNNING}),
        ({"runtime.powerState": string("poweredOff")}, {"runtime.powerState": string("poweredOn")}),
        ({}, {"runtime.bootTime": ("xsd:dateTime", "2026-01-02T00:00:00Z")}),
    ],
    ids=["tools", "power", "boot time"],
)
def test_a_new_boot(server, client, down, up):
    vm = server.add("web", "192.0.2.9/24")
    server.set(vm, {"runtime.bootTime": ("xsd:dateTime", "2026-01-01T00:00:00Z")})
    waiting = client.start("wait", "--new-boot", "web")
    waiting.wait_for_stderr("old-boot")
    if down:
        server.set(vm, down)
        waiting.wait_for_stderr("agent-silent|not-running")
    server.set(vm, up | {"guest.net": net(["192.0.2.10/24"])})
    assert_ready(waiting.finish(), "192.0.2.10")


def test_spellings_of_one_server_are_one_server(server, client):
    server.add("web", "192.0.2.10/24")
    assert_ready(client.run("get", "web", f"{client.uri}/sdk/#web"), "192.0.2.10")


def test_addresses_from_before_a_reboot_do_not_count(server, client):
    vm = server.add("web", "192.0.2.9/24")
    watching = client.start("watch", "web")
    watching.wait_for_stdout('"ready"')
    server.set(vm, {"guest.toolsRunningStatus": TOOLS_STOPPED})
    watching.wait_for_stdout("agent-silent")
    server.set(vm, {"guest.toolsRunningStatus": TOOLS_RUNNING})
    watching.wait_for_stdout("no-address")
    server.set(vm, {"guest.net": net(["192.0.2.10/24"])})
    watching.wait_for_stdout('"ready".*192.0.2.10')


@pytest.mark.parametrize("path", ["guest.net", "guest.ipAddress"])
def test_addresses_from_before_tools_started_do_not_count(server, client, path):
    def holding(address):
        return {path: net([f"{address}/24"]) if path == "guest.net" else string(address)}

    vm = server.add("web")
    server.set(vm, holding("192.0.2.9"))
    watching = client.start("watch", "web")
    watching.wait_for_stdout("agent-silent")
    server.set(vm, {"guest.toolsRunningStatus": TOOLS_RUNNING})
    assert "no-address" in watching.wait_for_stdout("192.0.2.9").string
    server.set(vm, holding("192.0.2.10"))
    watching.wait_for_stdout('"ready".*192.0.2.10')


@pytest.mark.long
def test_old_addresses_count_again_once_tools_has_had_time_to_replace_them(server, client):
    vm = server.add("web", "192.0.2.9/24")
    watching = client.start("watch", "web")
    watching.wait_for_stdout('"ready"')
    server.set(vm, {"guest.toolsRunningStatus": TOOLS_STOPPED})
    watching.wait_for_stdout("agent-silent")
    server.set(vm, {"guest.toolsRunningStatus": TOOLS_RUNNING})
    watching.wait_for_stdout('"ready".*192.0.2.9')


LOOK_AGAIN_AND_AGAIN = """
import sys, time
from ctypes import c_char_p, c_size_t, c_void_p
from wait import checked, library

MODE_GET = 1
client = checked("client_new")
checked("client_read_environment", client)
library.guestip_client_set_insecure(c_void_p(client), True)
library.guestip_client_wait.argtypes = [c_void_p] * 4
library.guestip_client_wait.restype = c_void_p
library.guestip_results_get.argtypes = [c_void_p, c_size_t]
library.guestip_results_get.restype = c_void_p
library.guestip_result_get_reason.restype = c_char_p
request = library.guestip_request_new(MODE_GET)
checked("request_add_target", request, sys.argv[1].encode())
while True:
    result = library.guestip_results_get(checked("client_wait", client, request, None), 0)
    print(library.guestip_result_get_reason(c_void_p(result)) or "ready", flush=True)
    time.sleep(0.5)
"""


@pytest.mark.long
@pytest.mark.plain
def test_the_time_for_tools_also_passes_between_a_clients_single_looks(server, client, environment):
    vm = server.add("web", "192.0.2.9/24")
    paths = {"PYTHONPATH": str(ROOT / "examples/library"), "LD_LIBRARY_PATH": str(BUILD / "src")}
    command = [sys.executable, "-Bc", LOOK_AGAIN_AND_AGAIN, f"{client.uri}#web"]
    looking = Process(command, env=environment | client.env | paths)
    try:
        looking.wait_for_stdout("ready")
        server.set(vm, {"guest.toolsRunningStatus": TOOLS_STOPPED})
        looking.wait_for_stdout("agent-silent")
        server.set(vm, {"guest.toolsRunningStatus": TOOLS_RUNNING})
        looking.wait_for_stdout("no-address")
        looking.wait_for_stdout("ready")
    finally:
        looking.kill()


@pytest.mark.parametrize(
    ("links", "nic", "warnings"), [([True], 0, 0), ([False, True], 1, 0), ([True, True], 0, 1)]
)
def test_the_primary_address_alone(server, client, links, nic, warnings):
    properties = {
        "config.hardware.device": cards(*links),
        "guest.toolsRunningStatus": TOOLS_RUNNING,
        "guest.ipAddress": string("192.0.2.10"),
    }
    server.set(server.add("web"), properties)
    vm = assert_ready(client.run("wait", "web"), "192.0.2.10")
    assert (vm["matches"][0]["nic"], len(vm["warnings"])) == (nic, warnings)


def test_two_nics(server, client):
    properties = {
        "config.hardware.device": cards(True, True),
        "guest.net": net(["10.0.0.5/24"], ["192.0.2.10/24", "2001:db8::5/64 unknown"]),
        "guest.ipStack": values.default_route("fe80::1", 1),
    }
    server.set(server.add("web", "10.0.0.5/24"), properties)
    assert_ready(client.run("wait", "--nic", "all", "web"), "10.0.0.5", "192.0.2.10")
    assert_ready(client.run("wait", "--nic", values.mac(1), "web"), "192.0.2.10")
    assert_ready(client.run("wait", "--routable", "--ip", "!link", "web"), "2001:db8::5")
    assert_ready(client.run("wait", "--settle", "50ms", "web"), "10.0.0.5")


@pytest.mark.parametrize("option", [["--cloud-init"], ["--nic", "eth0"]], ids=lambda o: o[0])
def test_what_tools_cannot_tell(server, client, option):
    server.add("web", "192.0.2.10/24")
    assert_unready(client.run("wait", *option, "web"), "failed", "unsupported")


def test_a_disconnected_host_is_waited_out(server, client):
    vm = server.add("web", "192.0.2.9/24")
    server.set(vm, {"runtime.connectionState": string("disconnected")})
    waiting = client.start("wait", "web")
    waiting.wait_for_stderr("unreachable")
    connected = {"runtime.connectionState": string("connected")}
    server.set(vm, connected | {"guest.net": net(["192.0.2.10/24"])})
    assert_ready(waiting.finish(), "192.0.2.10")
