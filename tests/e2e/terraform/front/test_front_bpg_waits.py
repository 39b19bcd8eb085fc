"""What the front waits for when the real bpg/proxmox creates or refreshes a VM.

An apply is slow, so several tests make one VM for each case and apply them all at once.
"""

import fcntl
import os
import signal

import pytest

from sim.network import slaac
from support.front import configure, front_and_upstream
from support.proxmox_site import BPG, LATE, SILENT, block, bpg, seen_twice_more
from support.terraform import flowed

AGENT = block("agent", enabled=True)


def ip_configs(*addresses):
    configs = (f"ip_config {{\n{block('ipv4', address=address)}}}\n" for address in addresses)
    return f"initialization {{\n{''.join(configs)}}}\n"


def test_a_provisioner_finds_eth0s_ipv4_though_link_local_and_docker_came_first(tofu, pve):
    pve.boots["web"] = LATE
    host = 'element(element(self.ipv4_addresses, index(self.network_interface_names, "eth0")), 0)'
    configure(
        tofu,
        bpg("web", f'{AGENT}provisioner "local-exec" {{ command = "echo ${{{host}}} >host" }}'),
    )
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
    configure(tofu, "".join(bpg(name, block("network_device", **RULES[name][0])) for name in RULES))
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


def test_what_bpgs_schema_waits_for_with_no_rules(tofu, pve):
    pve.boots |= {"router": LATE, "dual": LATE, "nothing": SILENT, "disabled": SILENT}
    configure(
        tofu,
        bpg("router", AGENT + "network_device {}\n" * 3 + ip_configs("10.9.0.1/24", "dhcp"))
        + bpg("dual", f"agent {{\nenabled = true\n{block('wait_for_ip', ipv4=True, ipv6=True)}}}")
        + bpg("nothing", block("network_device", wait_for_ipv4=[]))
        + bpg("disabled", f"agent {{\nenabled = true\n{block('wait_for_ip', disabled=True)}}}")
        + bpg("agentless", block("agent", enabled=False))
        + bpg("off", "started = false"),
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
    pve.boots |= {"plain": SILENT, "ruled": LATE}
    agent = block("agent", enabled=True, timeout="2s")
    rule = block("network_device", wait_for_ipv4=[["private"]])
    configure(tofu, bpg("plain", agent) + bpg("ruled", agent + rule))

    said = flowed(tofu.apply(status=1))

    assert "(agent-silent)" in said
    assert "172.17.0.1" in said
    assert (said.count("Error:"), said.count("Warning:")) == (1, 1)
    tainted = {address: tofu.is_tainted(address) for address in tofu.instances()}
    assert tainted == {f"{BPG}.plain": False, f"{BPG}.ruled": True}


def test_a_new_rule_that_times_out_is_waited_for_again_by_the_next_apply(tofu, pve):
    agent = block("agent", enabled=True, timeout="3s")
    configure(tofu, bpg("web", agent + "network_device {}")).apply()
    configure(tofu, bpg("web", agent + block("network_device", wait_for_ipv4=[["10.7.7.7"]])))
    assert "(rules-unmet)" in flowed(tofu.apply(status=1))

    pve.vm("web").set_addresses("10.7.7.7/8")
    assert "1 changed" in tofu.apply().stdout
    assert tofu.attributes(f"{BPG}.web")["waited_for_ipv4"] == [["10.7.7.7"]]
    assert pve.vm("web").starts == 1


def test_a_clone_of_a_template_with_no_agent_is_not_waited_for(tofu, pve):
    pve.add_template(9002, "agentless", agent=None)
    rule = block("network_device", wait_for_ipv4=[["private"]])
    configure(tofu, bpg("plain", source=9002) + bpg("ruled", rule, source=9002))

    said = flowed(tofu.apply())

    assert (said.count("Warning:"), "The rules were not checked" in said) == (1, True)
    assert tofu.attributes(f"{BPG}.plain")["mac_addresses"] == [pve.vm("plain").mac()]
    assert pve.vm("ruled").running
    assert "Warning" not in flowed(tofu.assert_no_changes())


def test_a_refresh_keeps_the_addresses_of_a_silent_guest_and_follows_new_ones(tofu, pve):
    configure(tofu, bpg("own", AGENT) + bpg("inherits")).apply()
    vms = [pve.vm("own"), pve.vm("inherits")]

    def addresses():
        tofu.apply("-refresh-only")
        return [tofu.attributes(f"{BPG}.{vm.name}")["ipv4_addresses"][1:] for vm in vms]

    for vm in vms:
        vm.agent.set(running=False)
    assert addresses() == [[[vm.dhcp_address()]] for vm in vms]
    for vm in vms:
        vm.set_addresses("10.7.7.7/8")
        vm.start_agent()
    assert addresses() == [[["10.7.7.7"]]] * 2
    for vm in vms:
        vm.stop()
    assert addresses() == [[], []]


def test_a_refresh_asks_the_agent_once_while_bpg_is_still_reading(tofu, pve):
    configure(tofu, bpg("web", AGENT)).apply()
    agent = pve.vm("web").agent
    asked = agent.asked["guest-network-get-interfaces"]

    only_bpgs = pve.faults.hold("GET .*/(pools|storage)", times=None)
    plan = tofu.start("plan", "-detailed-exitcode")
    only_bpgs.wait_hit()
    agent.wait_asked(asked + 1)
    only_bpgs.cancel()

    assert plan.finish().returncode == 0
    assert agent.asked["guest-network-get-interfaces"] == asked + 1


def test_a_refresh_finds_the_address_of_a_vm_that_was_started_elsewhere(tofu, pve):
    configure(tofu, bpg("web", f"{AGENT}started = false")).apply()
    vm = pve.vm("web")
    vm.start()
    vm.set_addresses("10.7.7.7/8")
    vm.start_agent()

    tofu.apply("-refresh-only")
    assert tofu.attributes(f"{BPG}.web")["address"] == "10.7.7.7"


def start_waiting(tofu, pve):
    pve.boots["web"] = LATE
    secret = f"initialization {{\n{block('user_account', password='hunter2')}}}\n"
    apply = configure(tofu, bpg("web", AGENT + secret)).start_apply()
    vm = pve.wait_running("web")
    seen_twice_more(vm)
    return apply, vm


def records(tofu):
    """The files in which the front notes each VM that exists but is not yet in the state."""
    return list((tofu.folder / ".terraform").glob("guestip-new-vm-*"))


def test_ctrl_c_during_the_wait_leaves_the_vm_tainted(tofu, pve):
    apply, _ = start_waiting(tofu, pve)
    tofu.interrupt(apply)

    assert "interrupted" in flowed(apply.finish())
    assert tofu.is_tainted(f"{BPG}.web")
    assert not records(tofu)


def test_the_wait_outlives_bpg(tofu, pve):
    apply, vm = start_waiting(tofu, pve)
    os.kill(front_and_upstream(apply)[1], signal.SIGKILL)
    seen_twice_more(vm)
    vm.bring_up(4)

    apply.finish()
    assert tofu.attributes(f"{BPG}.web")["address"] == vm.dhcp_address()
    assert not tofu.is_tainted(f"{BPG}.web")


@pytest.mark.parametrize("victim", ["front", "tofu"])
def test_the_next_apply_takes_over_the_vm_of_one_that_was_killed(tofu, pve, site, victim):
    apply, vm = start_waiting(tofu, pve)
    os.kill(front_and_upstream(apply)[0] if victim == "front" else apply.pid, signal.SIGKILL)
    apply.finish()
    (record,) = records(tofu)
    assert b"hunter2" not in record.read_bytes()
    with record.open() as file:
        fcntl.flock(file, fcntl.LOCK_EX)  # The front has gone once this returns.
    vm.bring_up(4)

    assert "An earlier apply made this VM" in flowed(tofu.apply())
    assert site.vms() == [vm.vmid]
    assert tofu.attributes(f"{BPG}.web")["address"] == vm.dhcp_address()
    assert not records(tofu)
    tofu.assert_no_changes()


def test_another_vm_with_the_id_that_a_killed_apply_noted_is_not_taken_over(tofu, pve):
    apply, vm = start_waiting(tofu, pve)
    os.kill(front_and_upstream(apply)[0], signal.SIGKILL)
    apply.finish()
    vm.delete()
    stranger = pve.add_vm(vm.vmid, "stranger")
    del pve.boots["web"]

    assert "Warning" not in flowed(tofu.apply())
    assert tofu.attributes(f"{BPG}.web")["vm_id"] == pve.vm("web").vmid != stranger.vmid
    assert not records(tofu)
