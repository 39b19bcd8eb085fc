"""guestip_wait on real guests."""

from support.terraform import Project, find_program

WEB = "guestip_wait.web"


def test_a_guest_through_boot_change_power_off_and_replacement(lab, tofu, tmp_path, environment):
    """One test, since each boot is costly. Terraform takes its turns on the same guest."""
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
    guest = lab.guest("web", nics=["bridge"])
    assert apply.finish().returncode == 0
    assert tofu.outputs() == {"address": guest.ipv4()}
    assert tofu.attributes(WEB)["id"] == guest.uuid
    tofu.assert_no_changes()

    terraform = Project(find_program("terraform"), tmp_path / "terraform", environment)
    terraform.write(text).apply()
    assert terraform.outputs() == tofu.outputs()

    guest.wait_for_agent("connected")
    guest.run("ip -4 addr flush dev eth0; ip addr add 192.0.2.222/24 dev eth0")
    for project in (tofu, terraform):
        project.apply()
        assert project.outputs() == {"address": "192.0.2.222"}

    guest.destroy()
    tofu.assert_no_changes()
    terraform.assert_no_changes()

    lab.remove(guest)
    another = lab.guest("web", nics=["network"], agent="off")
    assert "1 added" in tofu.apply().stdout
    assert tofu.outputs() == {"address": another.ipv4()}
    tofu.destroy()
    assert "running" in another.virsh("domstate")
