"""The libvirt XML of a lab guest."""

from collections.abc import Sequence
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

from lab import image

# For each kind of NIC: the interface's type, and its source.
NIC_KINDS = {
    "network": ("network", "<source network='default'/>"),
    "bridge": ("bridge", "<source bridge='br0'/>"),
    "macvtap": ("direct", "<source dev='uplink0' mode='bridge'/>"),
    "vepa": ("direct", "<source dev='uplink0' mode='vepa'/>"),
    "user": ("user", ""),
}


def nic_xml(nic: str) -> str:
    """Returns an <interface>. `nic` is KIND or network=NAME, either with an optional ",MAC"."""
    kind, _, mac = nic.partition(",")
    if kind.startswith("network="):
        interface_type, source = "network", f"<source network={quoteattr(kind.split('=')[1])}/>"
    else:
        interface_type, source = NIC_KINDS[kind]
    address = f"<mac address='{mac}'/>" if mac else ""
    return f"""
        <interface type='{interface_type}'>
          {source}{address}<model type='virtio'/><driver name='qemu'/><rom enabled='no'/>
        </interface>"""


def channel_xml(kind: str | None) -> str:
    target = "<target type='virtio' name='org.qemu.guest_agent.0'/>"
    return f"<channel type='{kind}'>{target}</channel>" if kind else ""


def kernel_boot_xml(**options: object) -> str:
    """The content of <os> for the busybox guest."""
    return f"""
        <type arch='x86_64' machine='pc'>hvm</type>
        <kernel>{escape(str(image.kernel()))}</kernel>
        <initrd>{escape(str(image.initrd()))}</initrd>
        <cmdline>{escape(image.command_line(**options))}</cmdline>"""


def domain_xml(
    name: str,
    uuid: str,
    console: Path,
    *,
    boot: str | None = None,
    nics: Sequence[str] = ("network",),
    channel: str | None = "unix",
    devices: str = "",
    memory: int = image.MEMORY_MIB,
    **options: object,
) -> str:
    """Returns a <domain> whose <os> holds `boot`, or else the busybox guest with `options`."""
    return f"""
    <domain type='{"kvm" if image.accelerator() == "kvm" else "qemu"}'>
      <name>{escape(name)}</name>
      <uuid>{uuid}</uuid>
      <memory unit='MiB'>{memory}</memory>
      <os>{boot or kernel_boot_xml(name=console.name, **options)}</os>
      <features><acpi/></features>
      <devices>
        {"".join(nic_xml(nic) for nic in nics)}
        {channel_xml(channel)}
        {devices}
        <serial type='pipe'><source path='{console}'/></serial>
        <controller type='usb' model='none'/>
      </devices>
    </domain>"""
