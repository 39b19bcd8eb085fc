"""What the VMs wait for. Each scenario is a VM of its own, so that one apply plays many."""

import ipaddress
import json
import time

import pytest

from sim.network import interface, slaac
from sim.proxmox import Boot
from support.proxmox_site import (
    BPG,
    CLOUD_INIT_DRIVE,
    EXAMPLES,
    TELMATE,
    block,
    bpg,
    telmate,
    telmate_disk,
)
from support.terraform import flowed

DOCKER = interface("docker0", "02:42:ac:11:00:01", "172.17.0.1/16")
LATE = Boot(ipv4_after=None, ipv6_after=None, extra_interfaces=(DOCKER,))
SILENT = Boot(agent_after=None)
WITH_CLOUD_INIT = telmate_disk() + CLOUD_INIT_DRIVE


def seen_twice_more(vm):
    """The provider has judged what the guest has now, and has asked again."""
    vm.agent.wait_asked(vm.agent.asked["guest-network-get-interfaces"] + 2)


def ip_configs(*addresses):
    configs = (f"ip_config {{\n{block('ipv4', address=address)}}}\n" for address in addresses)
    return f"initialization {{\n{''.join(configs)}}}\n"


def test_a_provisioner_finds_eth0s_ipv4_though_link_local_and_docker_came_first(tofu, pve):
    pve.boots["web"] = LATE
    host = 'element(element(self.ipv4_addresses, index(self.network_interface_names, "eth0")), 0)'
    tofu.write(bpg("web", f'provisioner "local-exec" {{ command = "echo ${{{host}}} >host" }}'))
    apply = tofu.start_apply()
    vm = pve.wait_running("web")
    seen_twice_more(vm)
    vm.bring_up(4)

    assert apply.finish().returncode == 0
    assert (tofu.folder / "host").read_text() == vm.dhcp_address() + "\n"
    web = tofu.attributes(f"{BPG}.web")
    assert web["network_interface_names"] == ["lo", "eth0", "docker0"]
    assert web["ipv4_addresses"] == [["127.0.0.1"], [vm.dhcp_address()], ["172.17.0.1"]]
    assert web["ipv6_addresses"] == [["::1"], [slaac(vm.mac()).split("/")[0]], []]
    assert web["mac_addresses"] == ["00:00:00:00:00:00", vm.mac(), "02:42:AC:11:00:01"]
    assert web["address"] == vm.dhcp_address()


SITES = ["fdf2:f3bf:406c::/48", "fd8e:eb98:4b15::/48", "fd00:83ec:7b96::/48"]
LINK = "the NIC's link-local address"
# By VM: the rules, addresses that are not enough, those that come next, and what is reported.
RULES = {
    "both": (
        {"wait_for_ipv4": [["!link"]], "wait_for_ipv6": [["!link"]]},
        ["169.254.3.4/16", "2001:db8::1/64"],
        ["10.0.0.1/8"],
        (["10.0.0.1"], ["2001:db8::1"]),
    ),
    "any": ({"wait_for_ipv4": [[]]}, [], ["169.254.3.4/16"], (["169.254.3.4"], [])),
    "exact": (
        {"wait_for_ipv4": [["192.168.0.1"]]},
        ["192.168.0.2/24"],
        ["192.168.0.1/24"],
        (["192.168.0.1"], []),
    ),
    "private": (
        {"wait_for_ipv6": [["private"]]},
        ["2001:db8::1/64"],
        ["fd00::1/64"],
        ([], ["fd00::1"]),
    ),
    "global": (
        {"wait_for_ipv6": [["!link", "!private"]]},
        ["fd00::1/64"],
        ["2001:db8::1/64"],
        ([], ["2001:db8::1"]),
    ),
    "two": (
        {"wait_for_ipv6": [["private"], ["private"]]},
        ["fd00::1/64"],
        ["fd00::2/64"],
        ([], ["fd00::1", "fd00::2"]),
    ),
    "routers": (
        {"wait_for_ipv6": [SITES, SITES, ["!link", "!*"]]},
        ["fdf2:f3bf:406c::1/64", "2001:db8::1/64"],
        ["fd8e:eb98:4b15::1/64"],
        ([], ["fd8e:eb98:4b15::1", "fdf2:f3bf:406c::1", "2001:db8::1"]),
    ),
    "ladder": (
        {"wait_for_ipv6": [["link"], ["private"], ["!*"]]},
        ["fd00::1/64", "fd00::2/64"],
        ["2001:db8::1/64"],
        ([], [LINK, "fd00::1", "2001:db8::1"]),
    ),
}


def test_each_rule_list_waits_for_just_what_it_says(tofu, pve):
    pve.boots |= dict.fromkeys(RULES, LATE)
    tofu.write("".join(bpg(name, block("network_device", **RULES[name][0])) for name in RULES))
    apply = tofu.start_apply()
    vms = {name: pve.wait_running(name) for name in RULES}
    for name, vm in vms.items():
        vm.set_addresses(*RULES[name][1])
    for name, vm in vms.items():
        seen_twice_more(vm)
        vm.set_addresses(*RULES[name][1], *RULES[name][2])

    assert apply.finish().returncode == 0
    for name, (*_, (ipv4, ipv6)) in RULES.items():
        link = slaac(vms[name].mac()).split("/")[0]
        found = tofu.attributes(f"{BPG}.{name}")
        assert found["waited_for_ipv4"] == [ipv4], name
        assert found["waited_for_ipv6"] == [[link if a == LINK else a for a in ipv6]], name
    tofu.assert_no_changes()


def test_the_example_of_rules(tofu, pve):
    tofu.write((EXAMPLES / "address-rules/main.tf").read_text()).apply()

    outputs = tofu.outputs()
    assert outputs["address"] == pve.vm("router").dhcp_address()
    assert ipaddress.ip_address(outputs["global_ipv6"]) in ipaddress.ip_network("2001:db8:1::/64")
    assert outputs["inside"] == "192.168.20.1"


def test_what_bpgs_schema_waits_for_with_no_rules(tofu, pve):
    pve.boots |= {"router": LATE, "dual": LATE, "nothing": SILENT, "disabled": SILENT}
    tofu.write(
        bpg("router", "network_device {}\n" * 3 + ip_configs("10.9.0.1/24", "dhcp"))
        + bpg("dual", f"agent {{\nenabled = true\n{block('wait_for_ip', ipv4=True, ipv6=True)}}}")
        + bpg("nothing", block("network_device", wait_for_ipv4=[]))
        + bpg("disabled", f"agent {{\nenabled = true\n{block('wait_for_ip', disabled=True)}}}")
        + bpg("agentless", block("agent", enabled=False))
        + bpg("off", "started = false")
    )
    apply = tofu.start_apply()
    router, dual = pve.wait_running("router"), pve.wait_running("dual")
    router.set_addresses("10.9.0.1/24", nic=0)
    dual.set_addresses("10.0.0.1/8")
    seen_twice_more(router)
    seen_twice_more(dual)
    router.set_addresses("10.2.0.7/16", nic=1)
    dual.set_addresses("10.0.0.1/8", "2001:db8::1/64")

    result = apply.finish()
    assert result.returncode == 0
    assert "Warning" not in flowed(result)
    assert tofu.attributes(f"{BPG}.router")["addresses"] == ["10.9.0.1", "10.2.0.7"]
    assert tofu.attributes(f"{BPG}.dual")["addresses"] == ["10.0.0.1", "2001:db8::1"]
    for name in ("nothing", "disabled", "agentless", "off"):
        found = tofu.attributes(f"{BPG}.{name}")
        assert (found["ipv4_addresses"], found["mac_addresses"]) == ([], [pve.vm(name).mac()])
        assert not pve.requests_for(f"/qemu/{pve.vm(name).vmid}/agent")


def test_a_time_out_warns_unless_there_are_rules(tofu, pve):
    pve.boots |= {"plain": SILENT, "ruled": LATE, "old": SILENT, "oldruled": LATE}
    agent = block("agent", enabled=True, timeout="2s")
    rule = 'wait_for_ipv4 = [["private"]]'
    tofu.write(
        bpg("plain", agent)
        + bpg("ruled", f"{agent} network_device {{ {rule} }}")
        + telmate("old", "agent = 1\nagent_timeout = 2")
        + telmate("oldruled", "agent = 1\nagent_timeout = 2", nic=rule)
    )

    said = flowed(tofu.apply(status=1))

    assert "(agent-silent)" in said
    assert "172.17.0.1" in said
    assert (said.count("Error:"), len(pve.guests)) == (2, 6)
    assert {a for a in tofu.instances() if tofu.is_tainted(a)} == {
        f"{BPG}.ruled",
        f"{TELMATE}.oldruled",
    }
    assert tofu.attributes(f"{TELMATE}.old")["default_ipv4_address"] == ""


def test_a_refresh_keeps_the_addresses_of_a_silent_guest_and_follows_new_ones(tofu, pve):
    tofu.write(bpg("a") + telmate("b", "agent = 1\nskip_ipv6 = true")).apply()
    a, b = pve.vm("a"), pve.vm("b")

    def addresses():
        tofu.apply("-refresh-only")
        new, old = tofu.attributes(f"{BPG}.a"), tofu.attributes(f"{TELMATE}.b")
        return new["ipv4_addresses"][1:], old["ssh_host"]

    for vm in (a, b):
        vm.agent.set(running=False)
    assert addresses() == ([[a.dhcp_address()]], b.dhcp_address())
    for vm in (a, b):
        vm.set_addresses("10.7.7.7/8")
        vm.start_agent()
    assert addresses() == ([["10.7.7.7"]], "10.7.7.7")
    for vm in (a, b):
        vm.stop()
    assert addresses() == ([], "")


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


@pytest.mark.parametrize(
    "configuration",
    [bpg("web"), telmate("web", "agent = 1\nskip_ipv6 = true")],
    ids=["bpg", "telmate"],
)
def test_the_reply_with_the_address_is_the_last_that_apply_asks_for(tofu, pve, configuration):
    pve.boots["web"] = LATE
    apply = tofu.write(configuration).start_apply()
    vm = pve.wait_running("web")
    seen_twice_more(vm)
    vm.bring_up(4)
    brought_up = time.monotonic()

    assert apply.finish().returncode == 0
    later = [request.path for request in pve.requests if request.started > brought_up]
    assert pve.requests[-1].path.endswith("/agent/network-get-interfaces")
    assert sum("/agent/" in path for path in later) <= 1
