"""What the VMs of our own provider for Telmate's schema wait for."""

import json
import time

from sim.proxmox import Boot
from support.proxmox_site import (
    CLOUD_INIT_DRIVE,
    LATE,
    SILENT,
    TELMATE,
    seen_twice_more,
    telmate,
    telmate_disk,
)
from support.terraform import flowed

WITH_CLOUD_INIT = telmate_disk() + CLOUD_INIT_DRIVE


def test_a_time_out_warns_unless_there_are_rules(tofu, pve):
    pve.boots |= {"old": SILENT, "oldruled": LATE}
    rule = 'wait_for_ipv4 = [["private"]]'
    tofu.write(
        telmate("old", "agent = 1\nagent_timeout = 2")
        + telmate("oldruled", "agent = 1\nagent_timeout = 2", nic=rule)
    )

    said = flowed(tofu.apply(status=1))

    assert "(agent-silent)" in said
    assert "172.17.0.1" in said
    assert (said.count("Error:"), len(pve.guests)) == (1, 4)
    assert {a for a in tofu.instances() if tofu.is_tainted(a)} == {
        f"{TELMATE}.oldruled",
    }
    assert tofu.attributes(f"{TELMATE}.old")["default_ipv4_address"] == ""


def test_a_refresh_keeps_the_addresses_of_a_silent_guest_and_follows_new_ones(tofu, pve):
    tofu.write(telmate("b", "agent = 1\nskip_ipv6 = true")).apply()
    vm = pve.vm("b")

    def address():
        tofu.apply("-refresh-only")
        return tofu.attributes(f"{TELMATE}.b")["ssh_host"]

    vm.agent.set(running=False)
    assert address() == vm.dhcp_address()
    vm.set_addresses("10.7.7.7/8")
    vm.start_agent()
    assert address() == "10.7.7.7"
    vm.stop()
    assert address() == ""


def test_a_windows_clone_gets_its_ipv4_after_silence_and_then_ipv6_alone(tofu, pve):
    os_types = {"none": None, "centos": "centos", "cloudinit": "cloud-init"}
    windows = Boot(agent_after=None, ipv4_after=None, slaac=True, windows=True)
    pve.add_template(9002, "windows", guest=windows, ide2=None, ostype="win11")
    # Were these slept for, the test would run out of patience.
    settings = "agent = 1\nagent_timeout = 300\nfull_clone = false\n" + "".join(
        f"{sleep} = 900\n" for sleep in ("clone_wait", "additional_wait", "ci_wait")
    )
    tofu.write(
        "".join(
            telmate(name, f"{settings} os_type = {json.dumps(os_type)}", source="windows")
            for name, os_type in os_types.items()
        )
    )
    apply = tofu.start_apply()
    for name in os_types:
        vm = pve.wait_running(name)
        pve.wait_requests(f"/qemu/{vm.vmid}/(agent|monitor)")
        vm.start_agent()
        seen_twice_more(vm)
        vm.bring_up(4)

    result = apply.finish()
    assert result.returncode == 0
    assert "Warning" not in flowed(result)
    for name in os_types:
        found = tofu.attributes(f"{TELMATE}.{name}")
        assert found["default_ipv4_address"] == found["ssh_host"] == pve.vm(name).dhcp_address()
        assert found["default_ipv6_address"].startswith("2001:db8:1:")
        assert found["ssh_port"] == "22"


def test_what_telmates_schema_waits_for(tofu, pve):
    pve.boots |= {"static": SILENT, "quiet": SILENT, "both": LATE, "six": LATE}
    cases = {
        "static": 'ipconfig0 = "ip=10.3.0.5/24,gw=10.3.0.1,ip6=fd00::5/64"',
        "quiet": "agent = 1\ndefine_connection_info = false",
        "dhcp": 'agent = 1\nipconfig0 = "ip=dhcp"',
        "both": 'agent = 1\nipconfig0 = "ip=dhcp,ip6=dhcp"',
        "six": "agent = 1\nskip_ipv4 = true",
        "unset": "agent = 1\nskip_ipv6 = true",
    }
    tofu.write("".join(telmate(name, body, WITH_CLOUD_INIT) for name, body in cases.items()))
    apply = tofu.start_apply()
    both, six = pve.wait_running("both"), pve.wait_running("six")
    both.bring_up(4)
    seen_twice_more(both)
    seen_twice_more(six)
    both.bring_up(6)
    six.set_addresses("2001:db8::6/64")

    result = apply.finish()
    assert result.returncode == 0
    assert "Warning" not in flowed(result)
    names = ("default_ipv4_address", "default_ipv6_address", "ssh_host")
    found = {vm: [tofu.attributes(f"{TELMATE}.{vm}")[name] for name in names] for vm in cases}
    dhcp, unset = pve.vm("dhcp").dhcp_address(), pve.vm("unset").dhcp_address()
    assert found == {
        "static": ["10.3.0.5", "fd00::5", "10.3.0.5"],
        "quiet": ["", "", ""],
        "dhcp": [dhcp, "", dhcp],
        "both": [both.dhcp_address(), f"2001:db8:1::{both.vmid}", both.dhcp_address()],
        "six": ["", "2001:db8::6", "2001:db8::6"],
        "unset": [unset, "", unset],
    }
    tofu.assert_no_changes()


def test_the_reply_with_the_address_is_the_last_that_apply_asks_for(tofu, pve):
    pve.boots["web"] = LATE
    apply = tofu.write(telmate("web", "agent = 1\nskip_ipv6 = true")).start_apply()
    vm = pve.wait_running("web")
    seen_twice_more(vm)
    # From here on only the agent is answered, so an apply that needs anything else cannot succeed.
    # The wait's periodic check of the VM may start at any moment, but nothing depends on its reply.
    pve.faults.hold("^(?!.*/agent/network-get-interfaces$)", times=None)
    vm.bring_up(4)
    brought_up = time.monotonic()

    result = apply.finish()
    assert (result.returncode, "Warning" in flowed(result)) == (0, False)
    assert tofu.attributes(f"{TELMATE}.web")["ssh_host"] == vm.dhcp_address()
    later = [request.path for request in pve.requests if request.started > brought_up]
    assert sum("/agent/" in path for path in later) <= 1
