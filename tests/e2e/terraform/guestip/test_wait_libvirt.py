"""guestip_wait on real guests."""

import pytest

from lab.tools import run
from support.terraform import Project, find_program, flowed

WEB = "guestip_wait.web"


def check_ports(guest, project):
    """One apply, in which the waits for what the guest does not serve time out."""
    guest.run("start_ssh; after 0 nc -ll -p 2222 -e echo HTTP/1.1")
    waits = {
        "open": "port = 2222",
        "ssh": "ssh = true",
        "closed": "port = 2223\ntimeout = 3",
        "not_ssh": "port = 2222\nssh = true\ntimeout = 3",
    }
    template = 'resource "guestip_wait" "{}" {{\nvm = "web"\n{}\n}}\n'
    project.write("".join(template.format(*wait) for wait in waits.items()), "ports.tf")

    assert flowed(project.apply(status=1)).count("Timed out waiting for an address") == 2
    assert set(project.instances()) == {WEB, "guestip_wait.open", "guestip_wait.ssh"}
    kept = "".join(template.format(name, waits[name]) for name in ("open", "ssh"))
    project.write(kept, "ports.tf")


@pytest.mark.long
def test_a_guest_through_boot_change_power_off_and_replacement(lab, tofu, tmp_path, environment):
    """This is one test because each boot is costly. OpenTofu and Terraform share the guest."""
    text = f"""
        provider "guestip" {{ uri = "{lab.uri}" }}
        resource "guestip_wait" "web" {{
          vm          = "web"
          await_start = true
        }}
        output "address" {{ value = guestip_wait.web.address }}
    """
    apply = tofu.write(text).start_apply()
    apply.wait_for_stdout("Creating")
    guest = lab.guest("web", nics=["network"])
    assert apply.finish().returncode == 0
    assert tofu.outputs() == {"address": guest.ipv4()}
    assert tofu.attributes(WEB)["id"] == guest.uuid
    tofu.assert_no_changes()

    terraform = Project(find_program("terraform"), tmp_path / "terraform", environment)
    terraform.write(text).apply()
    assert terraform.outputs() == tofu.outputs()

    guest.wait_for_agent("connected")
    leased = guest.ipv4()
    static = leased.rpartition(".")[0] + ".222"
    guest.run(f"stop_dhcp; ip -4 addr flush dev eth0; ip addr add {static}/24 dev eth0")
    for project in (tofu, terraform):
        project.apply()
        assert project.outputs() == {"address": static}

    check_ports(guest, terraform)

    # With the agent gone, only the old lease is left. It must not replace the stored address.
    guest.run("stop_agent")
    guest.wait_for_agent("disconnected")
    tofu.assert_no_changes()

    # Even a lease that the guest answers for does not show that the agent's address is gone.
    guest.run(f"ip -4 addr flush dev eth0; ip addr add {leased}/24 dev eth0")
    guest.run(f"ip addr add {static}/24 dev eth0")
    run("ip", "neighbour", "flush", "dev", "virbr0")
    tofu.assert_no_changes()

    guest.destroy()
    tofu.assert_no_changes()
    terraform.assert_no_changes()

    lab.remove(guest)
    another = lab.guest("web", nics=["network"], agent="off")
    assert "1 added" in tofu.apply().stdout
    assert tofu.outputs() == {"address": another.ipv4()}
    tofu.destroy()
    assert "running" in another.virsh("domstate")
