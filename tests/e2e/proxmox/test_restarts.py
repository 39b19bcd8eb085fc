"""How Proxmox shows that a guest has begun another boot."""

from sim.proxmox import Boot


def test_a_restart_between_two_answers_is_a_new_boot(pve):
    container = pve.add_container(102, "box", addresses=["10.0.0.3/24"])
    wait = pve.start("wait", "--new-boot", "box")
    wait.wait_for_stderr("old-boot")
    container.start()
    assert wait.finish().json()["address"] == "10.0.0.3"


def test_a_lower_uptime_is_a_new_boot_where_no_pid_is_given(pve):
    pve.add_vm(102, "late", guest=Boot(ipv4_after=None))
    earlier = pve.faults.reply("102/status/current", {"status": "running", "uptime": 9999}, None)
    wait = pve.start("wait", "--new-boot", "late")
    wait.wait_for_stderr("old-boot")
    earlier.cancel()
    pve.guests[102].bring_up()
    assert wait.finish().json()["address"] == "10.1.0.102"
