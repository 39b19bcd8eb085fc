"""Naming a VM anywhere in a cluster, although the cluster's list is stale."""

import pytest

from sim.proxmox import Boot

UUID = "6f1d2c3b-4a59-4e68-8f7a-0b1c2d3e4f50"


def names(process):
    return sorted(line["vm"] for line in process.finish().json_lines())


def test_by_name_id_and_uuid(each_pve):
    each_pve.add_vm(100, "a")
    each_pve.add_vm(101, "b", node="pve2")
    each_pve.add_vm(102, "c", node="pve2", smbios1=f"serial=MQ==,base64=1,uuid={UUID}")
    lines = each_pve.start("wait", "a", "101", UUID.upper()).finish().json_lines()
    assert {line["vm"]: line["address"] for line in lines} == {
        "a": "10.1.0.100",
        "b": "10.1.0.101",
        "c": "10.1.0.102",
    }


def test_id_comes_before_name(pve):
    pve.add_vm(100, "101")
    pve.add_vm(101, "web")
    assert pve.address("101") == "10.1.0.101"


def test_pattern_takes_containers_and_new_vms_but_no_template(pve):
    pve.add_vm(100, "web-1")
    pve.add_vm(101, "web-2", node="pve2", listed=False)
    pve.add_container(102, "web-3", addresses=["10.0.0.3/24"])
    pve.add_template(103, "web-base")
    pve.add_vm(104, "web-converted", running=False).configure(template=1)
    pve.add_vm(105, "db")
    assert names(pve.start("wait", "web-*")) == ["web-1", "web-2", "web-3"]


def test_get_leaves_out_only_what_is_off_now(pve):
    pve.add_vm(100, "started", running=False).start()
    pve.add_vm(101, "stopped").stop()
    assert names(pve.start("get", "-t", "100", "*")) == ["started"]


def test_names_that_have_been_swapped(pve):
    pve.add_vm(100, "blue").configure(name="green")
    pve.add_vm(101, "green", node="pve2").configure(name="blue")
    assert pve.address("blue") == "10.1.0.101"


def test_new_vm_gets_its_name_when_found_by_id(pve):
    pve.add_vm(100, "web", listed=False)
    assert pve.ask("wait", "100")["vm"] == "web"


def test_renamed_vm_gets_its_new_name_when_found_by_id(pve):
    pve.add_vm(100, "old").configure(name="new")
    assert pve.ask("wait", "100")["vm"] == "new"


def test_a_name_is_ambiguous_with_a_vm_that_is_not_listed_yet(pve):
    pve.add_vm(100, "twin")
    pve.add_vm(101, "twin", node="pve2", listed=False)
    message = pve.failure("ambiguous-vm", "twin")
    assert "100" in message and "101" in message


@pytest.mark.parametrize("name", ["a/../b", "a b&c=d", "%2F?", "é\x1b[2J"])
def test_odd_names_reach_no_url(pve, name):
    pve.add_vm(100, "web")
    assert "\x1b" not in pve.failure("no-such-vm", name)
    assert {r.path for r in pve.requests} == {"/cluster/resources", "/nodes", "/nodes/pve1/qemu"}


def test_odd_name_from_the_server_stays_text(pve):
    pve.add_vm(100, "a\nb\x1b[2J")
    words = ["wait", "-c", pve.uri, *pve.trust, "*"]
    result = pve.guestip(*words, env=pve.env)
    assert result.stdout.count("\n") == 1 and "\x1b" not in result.stdout + result.stderr


def test_hidden_vm_names_the_privilege(pve):
    pve.add_vm(100, "web")
    pve.env["PROXMOX_VE_API_TOKEN"] = pve.access.add_token("ci@pve!none", [])
    assert "VM.Audit" in pve.failure("no-such-vm", "web")


def test_offline_node_is_not_asked(pve):
    pve.add_vm(100, "web")
    pve.add_vm(101, "db", node="pve2", listed=False)
    pve.nodes["pve2"].go_offline()
    assert "offline" in pve.failure("no-such-vm", "db")
    assert not pve.requests_for("/nodes/pve2")


def test_absence_is_not_certain_while_a_node_fails(pve):
    pve.add_vm(100, "web", node="pve2", listed=False)
    pve.faults.fail("/nodes/pve2/qemu$", 596, "Connection timed out")
    assert pve.address("web") == "10.1.0.100"


def test_await_start(pve):
    wait = pve.start("wait", "--await-start", "web")
    pve.wait_requests("/nodes$")
    vm = pve.add_vm(100, "web", running=False, listed=False)
    pve.wait_requests("status/current")
    vm.start()
    assert wait.finish().json()["address"] == "10.1.0.100"


def test_many_targets_share_a_listing(pve):
    vms = [pve.add_vm(100 + n, f"web-{n}") for n in range(50)]
    assert len(names(pve.start("wait", *(vm.name for vm in vms)))) == 50
    assert len(pve.requests_for("/cluster/resources")) == 1
    assert len(pve.requests_for("/qemu$")) == 1


@pytest.mark.parametrize("loses_text", [False, True])
def test_migration(cluster, loses_text):
    pve = cluster("7.4")
    pve.proxy_drops_reason = loses_text
    vm = pve.add_vm(100, "web", guest=Boot(ipv4_after=None))
    wait = pve.start("wait", "web")
    vm.agent.wait_asked()
    vm.migrate("pve2")
    pve.wait_requests("/pve2/qemu/100/agent")
    vm.bring_up()
    assert wait.finish().json()["address"] == "10.1.0.100"


def test_deleted_vm_whose_privileges_went_with_it(pve):
    vm = pve.add_vm(100, "web", guest=Boot(ipv4_after=None))
    pve.env["PROXMOX_VE_API_TOKEN"] = pve.access.add_token("ci@pve!one", path="/vms/100")
    watch = pve.start("watch", "web")
    watch.wait_for_stdout("no-address|rules-unmet")
    vm.delete()
    assert pve.next_change(watch, "no-such-vm|denied")["reason"] == "no-such-vm"
