"""guestip causes no password prompt for a user whom the real polkit would ask for one."""

import os
import shlex
from pathlib import Path

import pytest

from support.outcomes import assert_ready, assert_unready
from support.process import Process
from support.scripted_domains import scripted_domains

SETTINGS = Path("/etc/libvirt/libvirtd.conf")
BUS = Path("/run/dbus/system_bus_socket")

# The one capability lets this user read the build, and write the sanitizers' reports.
AS_NOBODY = [
    *("setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"),
    *("--inh-caps=+dac_override", "--ambient-caps=+dac_override"),
]


@pytest.fixture(scope="module")
def polkitd(module_lab):
    """Starts a system bus and polkitd. The lab has its own /run, so the machine's are not used."""
    if os.environ["LAB_ROOT"] != "yes":
        pytest.skip("a second user needs root")
    BUS.parent.mkdir(exist_ok=True)
    bus = Process(["dbus-daemon", "--system", "--nofork", "--nopidfile", "--print-address"])
    bus.wait_for_stdout("unix:")
    daemon = Process(["stdbuf", "-oL", "/usr/lib/polkit-1/polkitd"])
    daemon.wait_for_stdout("Acquired the name")
    yield daemon
    module_lab.stop_libvirtd()  # libvirtd would exit by itself when the bus ends.
    daemon.kill()
    bus.kill()
    BUS.unlink(missing_ok=True)
    module_lab.start_libvirtd()


@pytest.fixture
def agent(request, module_lab, polkitd):
    """The agent of the VM "web", under a libvirtd whose auth_unix_rw is the test's parameter."""
    original = SETTINGS.read_text()
    request.addfinalizer(lambda: SETTINGS.write_text(original))
    chosen = original.replace('auth_unix_rw = "none"', f'auth_unix_rw = "{request.param}"')
    SETTINGS.write_text(chosen)
    with scripted_domains(module_lab, ["web"]) as agents:
        yield agents["web"]


@pytest.mark.parametrize("agent", ["polkit"], indirect=True)
def test_no_password_is_asked_for(agent, polkitd, guestip):
    arguments = ["wait", "--format", "json", "--source", "agent", "web"]
    vm = assert_unready(guestip.run(*arguments, prefix=AS_NOBODY), "failed", "no-source")
    assert "read-only" in vm["message"]
    # guestip's own polkit agent declined the request, which would have reached the desktop's.
    polkitd.wait_for_stdout("FAILED to authenticate .*org.libvirt.unix.manage")

    # pkttyagent asks on the terminal, and keeps guestip from registering its own polkit agent.
    command = shlex.join([str(guestip.path), *arguments])
    script = f"read -r _ < <(exec pkttyagent --process $$ --notify-fd 3 3>&1 >&2); exec {command}"
    on_terminal = ["script", "-qec", shlex.join([*AS_NOBODY, "bash", "-c", script]), "/dev/null"]
    terminal = Process(on_terminal, env=guestip.environment)
    terminal.wait_for_stdout("read-only|AUTHENTICATING")
    terminal.kill()
    assert "AUTHENTICATING" not in terminal.stdout


@pytest.mark.parametrize("agent", ["none"], indirect=True)
def test_daemon_that_does_not_consult_polkit(agent, guestip):
    result = guestip.run("wait", "--format", "json", "--source", "agent", "web", prefix=AS_NOBODY)
    assert_ready(result, agent.address)
