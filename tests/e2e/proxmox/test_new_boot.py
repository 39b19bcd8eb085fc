"""--new-boot. Proxmox tells of a new process, but not of a reboot from inside the guest."""

BOOT_ID = "/proc/sys/kernel/random/boot_id"
AGENT_CALL = "agent/network-get-interfaces"


def start_in_old_boot(pve):
    waiting = pve.start("wait", "-v", "--new-boot", "web")
    waiting.wait_for_stderr("old-boot")
    return waiting


def test_reboot_from_inside_with_no_boot_id(pve):
    vm = pve.add_vm(100, "web")
    waiting = start_in_old_boot(pve)

    vm.agent.set(running=False)
    pve.await_more(AGENT_CALL, 2)
    vm.set_addresses("10.9.0.5/24")
    vm.start_agent()
    assert waiting.finish().json()["address"] == "10.9.0.5"


def test_the_boot_id_tells_a_reboot_from_a_restart_of_the_agent(pve):
    vm = pve.add_vm(100, "web")
    vm.agent.set(files={BOOT_ID: "first\n"})
    waiting = start_in_old_boot(pve)
    waiting.wait_for_stderr("boot-id: first")

    for address, boot_id in ("10.9.0.4", "first\n"), ("10.9.0.5", "second\n"):
        vm.agent.set(running=False)
        pve.await_more(AGENT_CALL, 2)
        vm.set_addresses(f"{address}/24")
        vm.agent.set(files={BOOT_ID: boot_id}, running=True)
        waiting.wait_for_stderr(address)
    assert waiting.finish().json()["address"] == "10.9.0.5"
