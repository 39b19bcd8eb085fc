"""A node that is down or hangs holds up only its own VMs."""

import pytest


@pytest.fixture
def pve(pve):
    pve.add_vm(100, "web")
    pve.add_vm(101, "db", node="pve2")
    return pve


def test_list_with_a_node_offline(pve):
    pve.nodes["pve2"].go_offline()
    result = pve.start("list").finish()
    rows = {row["vm"]: row for row in result.json_lines()}
    assert result.returncode == 0 and rows["web"]["address"] == "10.1.0.100"
    assert rows["db"]["reason"] == "unreachable" and "pve2, is offline" in rows["db"]["message"]
    assert not pve.requests_for("/nodes/pve2")


def test_a_wait_outlasts_an_offline_node(pve):
    pve.nodes["pve2"].go_offline()
    wait = pve.start("wait", "db")
    wait.wait_for_stderr("unreachable")
    pve.nodes["pve2"].come_online()
    assert wait.finish().json()["address"] == "10.1.0.101"


@pytest.mark.parametrize("targets", [["*"], ["web", "db"], ["100", "101"]], ids=" ".join)
def test_a_node_that_hangs(pve, targets):
    hang = pve.faults.hold("/nodes/pve2/", times=None)
    wait = pve.start("wait", *targets)
    assert pve.next_change(wait, '"ready"')["vm"] == "web"
    hang.cancel()
    assert wait.finish().returncode == 0


def test_a_new_vm_is_found_while_a_node_hangs_and_requests_do_not_pile_up(pve):
    hang = pve.faults.hold("/nodes/pve2/", times=None)
    wait = pve.start("wait", "--await-start", "-v", "new")
    wait.wait_for_stderr("unreachable")
    pve.await_more("/cluster/resources")
    pve.add_vm(102, "new", listed=False)
    assert wait.finish().json()["address"] == "10.1.0.102"
    assert hang.hits == 1


def test_a_name_that_its_node_could_not_confirm_is_checked_later(pve):
    pve.guests[101].configure(name="other")
    pve.faults.fail("/nodes/pve2/qemu$", 596, "Connection timed out", times=None)
    pve.failure("no-such-vm", "db")
