"""A real Debian guest through its boots. guestip may print only an address that it holds just then.

A boot is costly, so the tests share a guest, and several commands watch each boot at once.
"""

import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from lab import WITHOUT_CAP_NET_RAW
from lab.debian import BOOT_PATIENCE
from lab.tools import until
from support.guest_account import CONSOLE_DELAY, boot_after_cloud_init, boot_with_address, boots

pytestmark = pytest.mark.long

STATIC = "192.168.122.222"


@pytest.fixture(scope="module", params=["agent", "no-agent"])
def guest(request, debian_image, module_lab):
    """With an agent, cloud-init ends the first boot with a reboot. Without, UEFI boots it."""
    if request.param == "agent":
        options = {"user_data": "power_state: {mode: reboot}"}
    else:
        options = {"channel": None, "uefi": True}
    web = module_lab.debian_guest("web", start=False, **options)
    web.has_agent = request.param == "agent"
    yield web
    module_lab.remove(web)


@pytest.fixture
def booted(guest):
    """The guest, fully up. Its later boots leave out cloud-init, which makes them shorter."""
    if guest.virsh("domstate") != "running":
        guest.start()
    boot_after_cloud_init(guest, 1 if guest.has_agent else 0)
    guest.run("touch /etc/cloud/cloud-init.disabled; sync")
    jobs = "systemctl list-jobs --no-legend"
    until(lambda: not guest.run(jobs), "the boot to end", BOOT_PATIENCE)
    return guest


@pytest.fixture
def start_waits(module_lab, guestip):
    """Starts `guestip wait` as each kind of user. Each future gives (time, result)."""
    host = module_lab.ssh_host()
    users = {
        "with CAP_NET_RAW": (module_lab.uri, ()),
        "without CAP_NET_RAW": (module_lab.uri, WITHOUT_CAP_NET_RAW),
        "over ssh": (host.uri, host.prefix),
    }

    def answer(process):
        process.wait_for_stdout("", BOOT_PATIENCE + 60)
        moment = time.time()
        return moment, json.loads(process.finish().stdout)

    def start(*options, only=None):
        options = ("--format=json", f"--timeout={BOOT_PATIENCE}", *options)
        return {
            user: threads.submit(answer, guestip.start("wait", *options, f"{uri}#web", prefix=way))
            for user, (uri, way) in users.items()
            if only in (None, user)
        }

    threads = ThreadPoolExecutor(max_workers=4 * len(users))
    yield start
    threads.shutdown(wait=False)


def assert_held(waits, *candidates):
    """Asserts that the guest, in one of those boots, held each address when it was printed."""
    for user, future in waits.items():
        moment, result = future.result()
        assert result["status"] == "ready", f"{user}: {result['message']}"
        assert any(boot.held(result["address"], moment) for boot in candidates), (
            f"{user}: printed at {moment}: {result}\nThe guest's account: {candidates}"
        )
        assert result["confirmed"], f"{user}: {result}"


def test_first_boot_and_a_reboot_by_cloud_init(guest, start_waits):
    assert not boots(guest), "this test must be the first to use its guest"
    guest.start()
    waits = start_waits()
    patient = start_waits("--cloud-init", only="without CAP_NET_RAW") if guest.has_agent else {}

    assert_held(waits, boot_with_address(guest, 0))
    for future in patient.values():
        second = boot_after_cloud_init(guest, 1)
        assert_held(patient, second)
        assert future.result()[0] > second.cloud_init_finished - CONSOLE_DELAY


def test_virsh_reboot(booted, start_waits):
    """The guest takes a while to shut down, so only --new-boot is sure of the next boot."""
    index = len(boots(booted))
    booted.virsh("reboot")
    in_any_boot, in_the_new_boot = start_waits(), start_waits("--new-boot")

    new = boot_with_address(booted, index)
    assert_held(in_the_new_boot, new)

    # While the guest shuts down, a user who is not root cannot tell an address that it has given up
    # from one behind a firewall. Such a result has to say that it is unconfirmed.
    old = boots(booted)[index - 1]
    for user in ("without CAP_NET_RAW", "over ssh"):
        moment, result = in_any_boot[user].result()
        if not result["confirmed"] and moment < old.ended + CONSOLE_DELAY:
            assert result["address"] in old.ipv4_addresses(), f"{user}: {result}"
            del in_any_boot[user]
    assert_held(in_any_boot, old, new)


def test_virsh_reset(booted, start_waits):
    """The guest has no time to give its lease back, and the host still knows it as a neighbour."""
    index = len(boots(booted))
    assert_held(start_waits(), boots(booted)[-1])
    booted.virsh("reset")
    plain, with_new_boot = start_waits(), start_waits("--new-boot")

    new = boot_with_address(booted, index)
    assert_held(plain, new)
    assert_held(with_new_boot, new)


def configure_network(guest, settings):
    """Has systemd-networkd apply these lines to eth0, until the next boot."""
    text = "\\n".join(["[Match]", "Name=eth0", *settings])
    path = "/run/systemd/network/00-test.network"
    guest.run(f"mkdir -p /run/systemd/network; printf '{text}\\n' >{path}; networkctl reload")


def next_address(guest, settings):
    """Changes the settings, and waits for the IPv4 address that the guest then takes."""
    seen = len(boots(guest)[-1].ipv4_addresses())
    configure_network(guest, settings)
    return until(lambda: boots(guest)[-1].ipv4_addresses()[seen:], "a new address")[0]


def test_dhcp_and_then_a_static_address(booted, start_waits, module_lab):
    leased = next_address(booted, ["[Network]", "DHCP=ipv4", "[DHCPv4]", "SendRelease=no"])
    assert_held(start_waits(), boots(booted)[-1])

    assert next_address(booted, ["[Network]", f"Address={STATIC}/24"]) == STATIC
    until(lambda: not boots(booted)[-1].held(leased, time.time()), "the leased address to go")
    assert f" {leased}/" in module_lab.virsh("net-dhcp-leases", "default")
    # Nothing declares this address, so without an agent only the guest's traffic can tell of it.
    booted.run("busybox ping 192.168.122.1 >/dev/null 2>&1 &")

    waits = start_waits()
    assert_held(waits, boots(booted)[-1])
    assert {future.result()[1]["address"] for future in waits.values()} == {STATIC}
