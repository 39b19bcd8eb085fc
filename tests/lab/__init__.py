"""Real guests in a private libvirt, for use inside tests/lab/run.

The lab is libvirtd, QEMU, qemu-ga and dnsmasq in private network, mount and PID namespaces. Any
number of labs can run at once. It needs x86-64, and either root or user namespaces with a writable
/dev/net/tun. Only root can make macvtap NICs. To try it by hand:

    tests/lab/run python3 -i -c 'from lab import Lab; web = Lab().guest("web")'

Variables:

    LAB_ACCEL      tcg or kvm. By default, KVM is used if it boots the guest within 3 s.
    LAB_KERNEL     The guest's kernel package. Debian's default, linux-image-cloud-amd64, has no
                   SATA driver, and linux-image-amd64 has one.
    LAB_KEEP       A folder to copy the logs to. Inside the lab, they are in /run/lab.
    GUESTIP_CACHE  Where guests and downloaded tools are kept. The default is ~/.cache/guestip,
                   which is safe to delete.

Kinds of NIC. Routers are at .1, and .200 to .254 are free for static addresses:

    network        libvirt's default network on virbr0: 192.168.122.0/24.
    bridge         br0, which libvirt does not know: 192.0.2.0/24 and 2001:db8:1::/64.
    macvtap, vepa  uplink0: 198.51.100.0/24 and 2001:db8:2::/64. Reach these guests with
                   `ip netns exec lan`.
    user           QEMU's user-mode NAT: 10.0.2.0/24 and fec0::/64.
    network=NAME   A network that the test has made, and must remove again.

Lab.guest() boots a small busybox guest, and takes these options:

    agent=N, dhcp=N    Start qemu-ga, or DHCP, N seconds after the boot. "off" means never.
    static=CIDR        Give eth0 this address in place of DHCP.
    ssh=N              Send an SSH greeting on port 22 after N seconds.
    block=COMMANDS     Disable these commands of the agent.
    start=False        Do not start the guest yet.
    nics=[KIND, ...]   Each kind may be followed by ",MAC". The default is one "network".
    channel=           "pty" gives an agent channel that libvirt cannot use, and None gives none.
    devices=XML        Add these devices.
    memory=MIB         Give it this much memory.

Guest.run() can call the shell functions in guest/functions, such as start_agent, hang_agent and
start_dhcp. A boot takes seconds of CPU, so the tests of a file should share a guest from the
fixture `module_lab`, and reset() it in between. The lab has CAP_NET_RAW, so a test about one source
must name it with --source. To run a command as most users do, give it prefix=WITHOUT_CAP_NET_RAW.

Lab.debian_guest() boots Debian 12 with systemd-networkd, cloud-init, qemu-ga and sshd, which takes
about a minute under emulation. A test that uses it is marked `long`, and asks for the fixture
`debian_image`. It takes cloud-init's files as user_data= and network_config=. Keys under
ssh_authorized_keys let in root and debian, and debian-guest/cloud.cfg lists the modules that run.
"""

from lab.debian import DebianGuest
from lab.guests import Guest, LibvirtGuest, PlainGuest
from lab.host import WITHOUT_CAP_NET_RAW, Lab, inside_lab
from lab.ssh import SshHost

__all__ = [
    "WITHOUT_CAP_NET_RAW",
    "DebianGuest",
    "Guest",
    "Lab",
    "LibvirtGuest",
    "PlainGuest",
    "SshHost",
    "inside_lab",
]
