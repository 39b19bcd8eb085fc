"""Each limit on vSphere's replies, at it and just past it, with memory and CPU time capped."""

import pytest

from lab.tools import until
from sim.vsphere import values
from sim.vsphere.scripted import answer
from support.outcomes import assert_ready, assert_unready

pytestmark = pytest.mark.plain

MIB = 1 << 20
POLL = "WaitForUpdatesEx"
ADDRESS = "192.0.2.10"
USABLE = [f"{ADDRESS}/24"]


@pytest.fixture(autouse=True)
def capped(guestip):
    guestip.prefix = ["prlimit", f"--data={512 * MIB}", "--cpu=20"]


def assert_refused(result, limit):
    message = assert_unready(result, "not-ready", "bad-reply")["message"]
    assert limit in message.replace(",", "")


def padded(filler):
    """A reply with no updates, in which the filler starts at the fifth level of nesting."""
    return answer(POLL, "<version>0</version><truncated>true</truncated>" + filler)


def nested(levels):
    return "<a>" * (levels - 4) + "</a>" * (levels - 4)


def of_size(size):
    lines, rest = divmod(size - len(padded("").body), 1000)
    return f"<a>{'x' * 993}</a>" * lines + " " * rest


def of_nodes(count):
    body = padded("").body
    return "<a/>" * (count - (body.count("<") - body.count("</") + body.count("=")))


# For each limit, as the message names it: a function that makes filler `more` past that limit.
FILLERS = {
    "16 MiB": lambda more: of_size(16 * MIB + more),
    "8 MiB": lambda more: f"<a>{'x' * (8 * MIB + more)}</a>",
    "64 levels": lambda more: nested(64 + more),
    "1000000 elements": lambda more: of_nodes(1_000_000 + more),
    "128 attributes": lambda more: "<a" + "".join(f' a{n}=""' for n in range(128 + more)) + "/>",
}


@pytest.mark.parametrize("limit", FILLERS)
def test_reply(server, client, limit):
    server.add("web", *USABLE)
    server.replies[POLL].append(padded(FILLERS[limit](0)))
    assert_ready(client.run("get", "web"), ADDRESS)
    server.replies[POLL].append(padded(FILLERS[limit](1)))
    assert_refused(client.run("get", "web"), limit)


def test_a_text_that_only_the_parser_finds_too_long(server, client):
    server.replies[POLL].append(padded(f"<a>{('x' * MIB + '<!---->') * 15}</a>"))
    result = client.run("get", "web")
    assert_unready(result, "not-ready", "bad-reply")
    assert "xxx" not in result.stderr


def test_nesting_past_the_parsers_own_limit(server, client):
    server.replies[POLL].append(padded(nested(900_000)))
    assert_refused(client.run("get", "web"), "64 levels")


def test_a_long_chain_of_snapshots(server, client):
    chain = f"<parent>{values.fields(fileName='[store] web.vmdk')}" * 5000 + "</parent>" * 5000
    disk = f"<VirtualDevice>{values.fields(key=2001)}<backing>{chain}</backing></VirtualDevice>"
    kind, devices = values.cards(True)
    server.set(server.add("web", *USABLE), {"config.hardware.device": (kind, disk + devices)})
    assert_ready(client.run("get", "web"), ADDRESS)


def test_equals_signs_in_a_text_are_no_attributes(server, client):
    server.add("k=v " * 1000)
    server.add("web", *USABLE)
    assert_ready(client.run("get", "web"), ADDRESS)


OVERSIZED = {
    "12 MiB": lambda: f"<a>{'x' * 993}</a>" * 20_000,
    "8 MiB": lambda: "x" * (8 * MIB + 1),
    "64 levels": lambda: nested(1000),
    "750000 elements": lambda: "<a/>" * 1_100_000,
}


@pytest.mark.parametrize("limit", OVERSIZED)
def test_a_value_past_a_limit_fails_its_vm_alone_and_until_it_changes(server, client, limit):
    big = server.add("big", "192.0.2.11/24")
    server.set(big, {"guest.net": ("ArrayOfGuestNicInfo", OVERSIZED[limit]())})
    server.add("web", *USABLE)
    watching = client.start("watch", "big", "web")
    watching.wait_for_stdout(f"bad-reply.*guest.net.*{limit}")
    until(lambda: ADDRESS in watching.stdout, "the other VM's address")
    server.set(big, {"guest.net": values.net(["192.0.2.11/24"])})
    watching.wait_for_stdout('"ready".*192.0.2.11')
    assert server.count("Login") == 1


def interfaces(count):
    kind, content = values.net(USABLE)
    return {"guest.net": (kind, content + "<GuestNicInfo/>" * (count - 1))}


def addresses(count):
    others = [f"fd00::{n >> 16:x}:{n & 0xFFFF:x}/64" for n in range(count - 1)]
    return {"guest.net": values.net(USABLE + others)}


def cards(count):
    return {"config.hardware.device": values.cards(*[True] * count)}


def default_routes(count):
    kind, content = values.default_route("192.0.2.1", 0)
    return {"guest.ipStack": (kind, content * count)}


@pytest.mark.parametrize(
    ("properties", "limit"),
    [(interfaces, 10_000), (addresses, 100_000), (cards, 256), (default_routes, 256)],
)
def test_guest(server, client, properties, limit):
    vm = server.add("web", *USABLE)
    server.set(vm, properties(limit))
    assert_ready(client.run("get", "web"), ADDRESS)
    server.set(vm, properties(limit + 1))
    assert_refused(client.run("get", "web"), str(limit))


@pytest.mark.parametrize("more", [0, 1])
def test_inventory(server, client, more):
    def page(numbers):
        entry = '<objectSet><kind>enter</kind><obj type="VirtualMachine">other-{}</obj></objectSet>'
        return padded(f"<filterSet>{''.join(map(entry.format, numbers))}</filterSet>")

    server.add("web", *USABLE)
    server.replies[POLL] += [page(range(100_000)), page(range(100_000, 199_999 + more))]
    result = client.run("get", "web")
    if more:
        assert_refused(result, "200000 VMs")
    else:
        assert_ready(result, ADDRESS)
