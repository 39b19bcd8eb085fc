"""--new-boot. A reboot from inside the guest shows as Tools stopping and starting."""

from sim.vsphere.values import TOOLS_RUNNING, TOOLS_STOPPED, net
from support.outcomes import assert_ready


def test_tools_must_stop_and_start_again(server, client):
    vm = server.add("web", "192.0.2.9/24")
    waiting = client.start("wait", "-v", "--new-boot", "web")
    waiting.wait_for_stderr("old-boot")

    server.set(vm, {"guest.toolsRunningStatus": TOOLS_STOPPED})
    waiting.wait_for_stderr("agent: .*Tools")
    server.set(vm, {"guest.toolsRunningStatus": TOOLS_RUNNING})
    waiting.wait_for_stderr("no-address")
    server.set(vm, {"guest.net": net(["192.0.2.10/24"])})
    assert_ready(waiting.finish(), "192.0.2.10")
