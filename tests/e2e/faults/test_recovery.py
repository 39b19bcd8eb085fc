"""Each back end must report the address after it has lost one reply on each of its connections.

The guest gets its address only after the loss, and new connections are clean. So a wait can
end as ready only if the back end has noticed the loss and connected again.
"""

import tempfile

import pytest

from sim.agent import Agent
from sim.certificates import Authority
from sim.network import interface, linux
from sim.proxmox import Boot, Proxmox
from sim.vsphere import values
from sim.vsphere.scripted import Scripted
from support.faulty_proxy import LOSSES, FaultyProxy
from support.outcomes import assert_ready
from support.process import PATIENCE

MAC = "52:54:00:2e:06:6f"
ADDRESS = "10.1.0.100"


@pytest.fixture(params=sorted(LOSSES))
def recovers(request, guestip):
    """Checks one wait. `cause_reply` is for a server that replies only when something changes."""

    def check(server, uri, give_address, *options, env=None, cause_reply=lambda: None):
        with tempfile.TemporaryDirectory(prefix="gi") as folder:  # short enough for a socket
            path = None if isinstance(server, int) else f"{folder}/proxy"
            with FaultyProxy(server, seed=0, rate=0, path=path) as proxy:
                target = f"{uri.format(proxy.address)}#web"
                waiting = guestip.start("wait", "-v", "--format=json", *options, target, env=env)
                waiting.wait_for_stderr(r"not-ready: (no-address|rules-unmet)")

                spoilt = proxy.spoil_once(request.param)
                cause_reply()
                assert spoilt.wait(PATIENCE)
                give_address()
                assert_ready(waiting.finish(), ADDRESS)

    return check


def test_qga(recovers):
    with tempfile.TemporaryDirectory(prefix="gi") as folder, Agent().listen(f"{folder}/a") as agent:
        agent.set(interfaces=linux(interface("eth0", MAC)))
        addressed = linux(interface("eth0", MAC, ADDRESS))
        recovers(str(agent.path), "qga://{}", lambda: agent.set(interfaces=addressed))


def test_proxmox(recovers):
    with Proxmox(time_scale=0.01) as pve:
        vm = pve.add_vm(100, "web", guest=Boot(ipv4_after=None))
        login = {"PROXMOX_VE_API_TOKEN": pve.token}
        trust = ["--ca-file", pve.ca_file]
        recovers(pve.port, "proxmox://127.0.0.1:{}", lambda: vm.bring_up(4), *trust, env=login)


def test_vsphere(recovers, tmp_path):
    with Scripted(Authority(tmp_path)) as server:
        vm = server.add("web", "169.254.0.1/16")

        def show(address):
            server.set(vm, {"guest.net": values.net([f"{address}/16"])})

        recovers(
            server.port,
            "vsphere://127.0.0.1:{}",
            lambda: show(ADDRESS),
            *("--ca-file", server.ca_file),
            env={"VSPHERE_USER": "guestip@vsphere.local", "VSPHERE_PASSWORD": "secret"},
            cause_reply=lambda: show("169.254.0.2"),
        )


@pytest.fixture(scope="module")
def libvirt_guest(module_lab):
    guest = module_lab.guest("web", nics=["bridge"], dhcp="off")
    guest.wait_for_agent()
    return guest


def test_libvirt(recovers, libvirt_guest):
    libvirt_guest.run("ip link set eth0 up; ip -4 address flush dev eth0")
    recovers(
        "/run/libvirt/libvirt-sock",
        "qemu+unix:///system?socket={}",
        lambda: libvirt_guest.run(f"ip address add {ADDRESS}/24 dev eth0"),
        "--source=agent",
    )
