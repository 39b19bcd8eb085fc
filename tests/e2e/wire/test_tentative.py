"""An IPv6 address does not count until the guest's duplicate address detection has passed.

The agent lists it all the same, so guestip has to ask the guest on the network.
"""

import pytest

from lab import WITHOUT_CAP_NET_RAW
from support.outcomes import assert_ready, assert_unready

ROUTERS, OWN = "2001:db8:1::1", "2001:db8:1::200"
WAYS = pytest.mark.parametrize("prefix", [(), WITHOUT_CAP_NET_RAW], ids=["frames", "datagrams"])


@pytest.fixture(scope="module")
def shared_guest(module_lab):
    return module_lab.guest("web", nics=["bridge"], agent="off", dhcp="off")


@pytest.fixture(autouse=True)
def agent(web):
    web.wait_for_agent("disconnected")
    web.run("sysctl -w net.ipv6.conf.eth0.dad_transmits=1; ip link set eth0 up; start_agent")
    web.wait_for_agent()


@WAYS
def test_address_counts_once_its_check_has_ended(web, guestip, prefix):
    web.run(f"sysctl -w net.ipv6.conf.eth0.dad_transmits=600; ip address add {OWN}/64 dev eth0")
    waiting = guestip.start("wait", "-v", "--format=json", "--ipv6", OWN, "web", prefix=prefix)
    waiting.wait_for_stderr("no-address|rules-unmet")

    web.run(f"ip address delete {OWN}/64 dev eth0; ip address add {OWN}/64 dev eth0 nodad")
    assert_ready(waiting.finish(), OWN, source="agent")


def test_address_whose_check_has_failed_is_passed_over(web, guestip):
    web.run(f"ip address add {ROUTERS}/64 dev eth0")
    web.run("until ip address show eth0 | grep -q dadfailed; do sleep 0.1; done")

    result = guestip.run("get", "--format=json", "-t", "1m", "--ipv6", ROUTERS, "web")
    message = assert_unready(result, "not-ready", "no-address", "rules-unmet")["message"]
    assert "tentative" in message
