"""wait, get and watch: their options, their ends and their exit statuses."""

import json
import os
import re
import resource
import signal
import socket
import subprocess
import time

import pytest

from sim.agent import INTERFACES
from sim.network import Route
from support.outcomes import assert_ready, assert_unready
from support.process import PATIENCE

pytestmark = pytest.mark.both_builds


def without_slow_start(stderr, started):
    """guestip rightly calls an agent silent if its first answer takes half a second, as it may on
    a busy machine. This drops that line, but only from a run that has lasted so long."""
    if time.monotonic() - started < 0.5:
        return stderr
    return re.sub(r"\A.*\(agent-silent\).*\n", "", stderr)


def test_an_immediate_answer_is_all_that_is_printed(guestip, guest):
    started = time.monotonic()
    result = guestip("wait", guest("10.0.0.2").uri())
    assert (result.returncode, result.stdout) == (0, "10.0.0.2\n")
    assert without_slow_start(result.stderr, started) == ""


def test_progress_is_a_line_for_each_change(guestip, guest):
    web = guest()
    started = time.monotonic()
    waiting = guestip.start("wait", web.uri("web"))
    waiting.wait_for_stderr(r"^guestip: \[\d+:\d\d\] web: .*rules-unmet.*fe80:")
    web.wait_asked(web.asked[INTERFACES] + 2)
    web.give("169.254.1.1")
    waiting.wait_for_stderr("169.254.1.1")
    web.give("10.0.0.2")
    result = waiting.finish()
    assert result.stdout == "10.0.0.2\n"
    lines = without_slow_start(result.stderr, started).splitlines()
    assert [line.endswith("ready at 10.0.0.2") for line in lines] == [False, False, True]


def test_quiet_still_explains(guestip, guest):
    result = guestip("wait", "-q", "-t", "200ms", guest().uri("web"))
    assert (result.returncode, result.stdout) == (124, "")
    assert result.stderr.startswith("guestip: web: ") and result.stderr.count("guestip:") == 1


def test_verbose_lines_have_times(guestip, guest):
    result = guestip("get", "-v", guest("10.0.0.2").uri("web"))
    assert result.stdout == "10.0.0.2\n" and "ens3" in result.stderr
    assert re.fullmatch(r"(\d\d:\d\d:\d\d\.\d{3} .*\n)+", result.stderr)


def test_each_vm_is_printed_as_it_becomes_ready(guestip, guest):
    slow, quick = guest(), guest("10.0.0.3")
    waiting = guestip.start("wait", slow.uri("slow"), quick.uri("quick"))
    waiting.wait_for_stdout("quick")
    slow.give("10.0.0.2")
    assert waiting.finish().stdout == "quick\t10.0.0.3\nslow\t10.0.0.2\n"


def test_a_failure_outranks_a_time_out_and_not_ready(guestip, guest, sockets):
    ready, unready, missing = guest("10.0.0.2").uri("up"), guest().uri(), f"qga://{sockets}/none"
    assert guestip("get", ready, unready).returncode == 3
    assert guestip("wait", "-t", "2s", unready, missing).returncode == 1
    result = guestip("get", missing, unready, ready)
    assert (result.returncode, result.stdout) == (1, "up\t10.0.0.2\n")


def test_a_time_out_outranks_not_ready(guestip, guest):
    assert guestip("get", "-t", "500ms", guest().uri(), guest(hung=True).uri()).returncode == 124


def test_warnings_reach_standard_error_unless_json_holds_them(guestip, guest):
    targets = [guest("10.0.0.2").uri(name) for name in ("one", "two")]
    assert re.match(
        r"guestip: (one|two): warning: 10.0.0.2 ", guestip("get", "-q", *targets).stderr
    )
    result = guestip("get", "--format=json", *targets)
    assert result.stderr == "" and result.json_lines()[1]["warnings"]


def test_settle(guestip, guest):
    web = guest("10.0.0.2")
    waiting = guestip.start("wait", "--format=json", "--settle=1h", web.uri())
    waiting.wait_for_stderr("unsettled")
    assert_ready(
        guestip("wait", "--format=json", "--settle=20ms", guest("10.0.0.3").uri()), "10.0.0.3"
    )
    assert waiting.running


def test_settling_past_the_time_limit_is_warned_of(guestip, guest):
    waiting = guestip.start("wait", "--settle=1h", guest("10.0.0.2").uri())
    waiting.wait_for_stderr("warning: no address can settle for 1h within the time limit of 5m")
    assert waiting.running


def test_await_start(guestip, guest, sockets):
    waiting = guestip.start("wait", "--await-start", "-t0", f"qga://{sockets}/late")
    waiting.wait_for_stderr(r"\[\d+:\d\d\]")
    guest("10.0.0.2", file="late")
    assert waiting.finish().stdout == "10.0.0.2\n"


@pytest.mark.parametrize("arguments", ["off", "missing", "--count=2 web", "qga://SOCKETS/absent"])
def test_await_start_is_advised_only_where_it_can_be_added(guestip, pve, sockets, arguments):
    pve.add_vm(100, "web")
    pve.add_vm(101, "off", running=False)
    words = [*pve.trust, *arguments.replace("SOCKETS", str(sockets)).split()]
    assert "--await-start" in guestip("wait", *words).stderr

    refusing = guestip("get", *words)
    assert refusing.returncode == 1 and "--await-start" not in refusing.stderr
    assert "--await-start" not in guestip("wait", "--await-start", "-t200ms", *words).stderr


def test_nobody_is_told_to_start_a_template(guestip, pve):
    pve.add_template(900, "base")
    said = guestip("get", *pve.trust, "base").stderr
    assert "template" in said and "Start" not in said


def test_count(guestip, guest):
    uri = guest("10.0.0.2").uri()
    assert_ready(guestip("wait", "--format=json", "--count=1", uri), "10.0.0.2")
    result = guestip("wait", "--format=json", "--count=2", f"{uri}#web", f"{uri}#www")
    assert assert_unready(result, "failed", "no-such-vm")["vm"] == "web www"


def test_spellings_of_one_socket_are_one_vm(guestip, guest, sockets):
    uri = guest("10.0.0.2", file="a").uri("web")
    others = [f"QGA://{sockets}/a", f"qga:///{sockets}//./a", f"qga://{sockets}/%61"]
    assert guestip("wait", uri, *others).stdout == "web\t10.0.0.2\n"


def test_spellings_of_one_server_are_one_server(guestip, pve):
    pve.add_vm(100, "web")
    guestip.environment["PROXMOX_VE_ENDPOINT"] = f"https://127.0.0.1:{pve.port}/api2/json"
    others = [f"{uri}#100" for uri in (f"{pve.uri}/", pve.uri.upper(), "proxmox://")]
    assert guestip("wait", *pve.trust, "web", *others).stdout == "web\t10.1.0.100\n"


def test_routable(guestip, guest):
    web = guest("10.0.0.2")
    assert guestip("get", "--routable", web.uri()).returncode == 3
    web.set(routes=[Route("ens3", "0.0.0.0/0", "10.0.0.1")])
    assert guestip("get", "--routable", web.uri()).stdout == "10.0.0.2\n"


def test_source(guestip, guest):
    uri = guest("10.0.0.2").uri()
    assert_ready(guestip("get", "--format=json", "--source=lease,agent", uri), "10.0.0.2")
    assert guestip("wait", "--source=lease", uri).returncode == 1


def test_cloud_init_holds_an_address_back(guestip, guest):
    result = guestip("get", "--format=json", "--cloud-init", guest("10.0.0.2").uri())
    assert result.json()["reason"] in ("cloud-init-running", "unsupported")


@pytest.mark.parametrize("option", ["--port=80", "--ssh"])
def test_a_port_holds_an_address_back(guestip, guest, option):
    no_network = ["unshare", "--map-root-user", "--net"]
    result = guestip("get", "--format=json", option, guest("10.0.0.2").uri(), prefix=no_network)
    assert_unready(result, "not-ready", "port-closed")


def test_watch_prints_each_change_once(guestip, guest):
    web = guest("10.0.0.2")
    watching = guestip.start("watch", "-q", web.uri())
    watching.wait_for_stdout("10.0.0.2")
    web.give()
    watching.wait_for_stdout("rules-unmet")
    watching.send_signal(signal.SIGTERM)
    result = watching.finish()
    assert (result.returncode, result.stderr) == (143, "")
    assert [vm["status"] for vm in result.json_lines()] == ["ready", "not-ready", "cancelled"]


def test_watch_ends_on_its_time_out(guestip, guest):
    assert guestip("watch", "-t", "200ms", guest("10.0.0.2").uri()).returncode == 124


def test_watch_fails_on_a_malformed_uri(guestip):
    result = guestip("watch", "qga://relative")
    assert (result.returncode, result.json()["reason"]) == (1, "unreachable")


def test_a_web_address_is_not_taken_for_libvirts(guestip, pve):
    result = guestip("get", f"https://127.0.0.1:{pve.port}#web")
    assert result.returncode == 1 and "proxmox://" in result.stderr
    assert pve.connections == 0


def test_the_advice_for_a_link_that_is_down_is_to_set_it_up(guestip, pve):
    pve.add_vm(100, "web").config["net0"] += ",link_down=1"
    assert "link up" in guestip("get", *pve.trust, "web").stderr


def default_signals():
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_keeps_the_results(guestip, guest, number):
    hung = guest(hung=True)
    targets = [guest("10.0.0.2").uri("up"), guest().uri("down"), hung.uri("hung")]
    waiting = guestip.start("wait", "--format=json", *targets, preexec_fn=default_signals)
    waiting.wait_for_stdout('"up"')
    waiting.wait_for_stderr("down: .*rules-unmet")
    hung.wait_asked(1, "guest-sync-delimited")
    waiting.send_signal(number)
    result = waiting.finish()
    assert result.returncode == 128 + number
    assert {vm["vm"]: (vm["status"], vm["reason"]) for vm in result.json_lines()} == {
        "up": ("ready", None),
        "down": ("cancelled", "rules-unmet"),
        "hung": ("cancelled", "agent-silent"),
    }


def test_a_signal_ends_a_write_that_nobody_reads(guestip, guest):
    web = guest(*(f"10.0.{n // 250}.{n % 250}" for n in range(20_000)))
    reader, writer = socket.socketpair()
    with reader, writer:
        waiting = guestip.start("wait", "--format=json", web.uri(), stdout=writer)
        reader.settimeout(PATIENCE)
        assert reader.recv(1) == b"{"
        waiting.send_signal(signal.SIGTERM)
        assert waiting.finish().returncode == 143


def test_a_closed_pipe_ends_a_watch_with_no_further_change(guestip, guest):
    reader, writer = os.pipe()
    watching = guestip.start("watch", "-q", guest("10.0.0.2").uri(), stdout=writer)
    os.close(writer)
    with open(reader) as lines:
        assert json.loads(lines.readline())["status"] == "ready"
    result = watching.finish()
    assert (result.returncode, result.stderr) == (128 + signal.SIGPIPE, "")


def test_a_full_disk_is_a_failure(guestip, guest):
    with open("/dev/full", "w") as full:
        result = guestip("get", guest("10.0.0.2").uri(), stdout=full)
    assert result.returncode == 1 and "No space left" in result.stderr


def test_closed_standard_output_is_a_failure(guestip, guest):
    uri = guest("10.0.0.2").uri()
    result = guestip("get", uri, stdout=subprocess.DEVNULL, preexec_fn=lambda: os.close(1))
    assert result.returncode == 1 and "standard output" in result.stderr


def test_more_sockets_than_the_soft_limit(guestip, guest):
    def lower_limit():
        _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (20, hard))

    guests = [guest() for _ in range(40)]
    waiting = guestip.start("wait", "-q", *(each.uri() for each in guests), preexec_fn=lower_limit)
    for each in guests:
        each.wait_asked()
    for number, each in enumerate(guests):
        each.give(f"10.0.0.{number + 1}")
    result = waiting.finish()
    assert (result.returncode, len(result.stdout.splitlines())) == (0, 40)
