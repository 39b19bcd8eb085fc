"""Running domains of the lab's libvirtd whose guest agents are scripted.

They have no operating system, so dozens cost little. libvirt talks to an agent once QEMU says that
the guest has opened its port, which QEMU says at once of a virtconsole.
"""

import contextlib
import os
import tempfile
import uuid

from lab.tools import STATE, virsh
from sim.agent import Agent
from sim.network import interface, linux

DOMAIN = """
<domain type='qemu' xmlns:qemu='http://libvirt.org/schemas/domain/qemu/1.0'>
  <name>{name}</name><uuid>{uuid}</uuid><memory unit='MiB'>16</memory>
  <os><type arch='x86_64' machine='pc'>hvm</type></os>
  <devices>
    <controller type='usb' model='none'/><memballoon model='none'/>
    <interface type='bridge'>
      <source bridge='br0'/><mac address='{mac}'/>
      <model type='virtio'/><driver name='qemu'/><rom enabled='no'/>
    </interface>
    <channel type='unix'>
      <source mode='bind' path='{socket}'/><alias name='ua-agent'/>
      <target type='virtio' name='org.qemu.guest_agent.0'/>
    </channel>
  </devices>
  <qemu:override><qemu:device alias='ua-agent'><qemu:frontend>
    <qemu:property name='driver' type='string' value='virtconsole'/>
  </qemu:frontend></qemu:device></qemu:override>
</domain>
"""


@contextlib.contextmanager
def scripted_domains(lab, names):
    """Starts a domain for each name, and yields their Agents by name. This restarts libvirtd.

    Each Agent's `address` is the one that it reports on the domain's only NIC.
    """
    with contextlib.ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(dir=STATE))
        agents = {}
        for n, name in enumerate(names):
            mac, socket = f"52:54:00:aa:00:{n:02x}", f"{folder}/{name}"
            xml = DOMAIN.format(name=name, uuid=uuid.uuid4(), mac=mac, socket=socket)
            virsh("create", "/dev/stdin", input=xml)
            stack.callback(virsh, "destroy", name)

            os.unlink(socket)
            address = f"192.0.2.{200 + n}"
            agent = Agent(interfaces=linux(interface("eth0", mac, address)))
            agents[name] = stack.enter_context(agent.listen(socket))
            agent.address = address

        # libvirtd is still connected to QEMU's sockets. After a restart it connects to the agents'.
        lab.stop_libvirtd()
        lab.start_libvirtd()
        for agent in agents.values():
            agent.socket.wait_connections()
        yield agents
