"""--new-boot where no hypervisor announces a reboot."""

import signal

from support.outcomes import assert_ready

BOOT_ID = "/proc/sys/kernel/random/boot_id"


def start_in_old_boot(guestip, web):
    waiting = guestip.start("wait", "-v", "--format=json", "--new-boot", web.uri())
    waiting.wait_for_stderr("old-boot")
    return waiting


def test_a_guest_that_does_not_reboot(guestip, guest):
    waiting = start_in_old_boot(guestip, guest("10.0.0.2"))
    timed = guestip("wait", "-t", "500ms", "--new-boot", guest("10.0.0.3").uri())
    assert (timed.returncode, timed.stdout) == (124, "")

    waiting.send_signal(signal.SIGTERM)
    vm = waiting.finish().json()
    assert (vm["status"], vm["reason"], vm["address"]) == ("cancelled", "old-boot", None)


def test_the_boot_id_tells_a_reboot_from_an_agent_that_was_away(guestip, guest):
    web = guest("10.0.0.2", files={BOOT_ID: "first\n"})
    waiting = start_in_old_boot(guestip, web)
    waiting.wait_for_stderr("boot-id: first")

    web.set(frozen=True)
    waiting.wait_for_stderr("frozen")
    web.give("10.0.0.3")
    web.set(frozen=False)
    waiting.wait_for_stderr("10.0.0.3")

    web.give("10.0.0.4")
    web.set(files={BOOT_ID: "second\n"})
    assert_ready(waiting.finish(), "10.0.0.4")


def test_with_no_boot_id_the_agent_must_stop_and_return(guestip, guest):
    web = guest("10.0.0.2")
    waiting = start_in_old_boot(guestip, web)

    web.set(running=False)
    waiting.wait_for_stderr("agent: (Nothing answers|The guest agent has stopped)")
    web.give("10.0.0.3")
    web.set(running=True)
    assert_ready(waiting.finish(), "10.0.0.3")


def test_with_no_boot_id_the_packet_count_tells_an_agent_that_was_away(guestip, guest):
    def answer(address, packets):
        nic = {
            "name": "Ethernet",
            "hardware-address": "52:54:00:2e:06:6f",
            "ip-addresses": [{"ip-address-type": "ipv4", "ip-address": address, "prefix": 24}],
            "statistics": {"tx-packets": packets},
        }
        return [nic]

    web = guest("10.0.0.2")
    web.set(interfaces=answer("10.0.0.2", 50_000))
    waiting = start_in_old_boot(guestip, web)

    web.set(frozen=True)
    waiting.wait_for_stderr("agent: .*frozen")
    web.set(interfaces=answer("10.0.0.3", 50_010), frozen=False)
    waiting.wait_for_stderr("10.0.0.3")

    web.set(running=False)
    waiting.wait_for_stderr("agent: (Nothing answers|The guest agent has stopped)")
    web.set(interfaces=answer("10.0.0.4", 40), running=True)
    assert_ready(waiting.finish(), "10.0.0.4")


def test_one_look_cannot_wait_for_a_boot(guestip, guest):
    assert guestip("get", "--new-boot", guest("10.0.0.2").uri()).returncode == 2
