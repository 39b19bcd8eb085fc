"""Property values as the vim25 API writes them: each is (xsi:type, XML content)."""

from xml.sax.saxutils import escape

NAMESPACES = (
    'xmlns:s="http://schemas.xmlsoap.org/soap/envelope/" '
    'xmlns:xsd="http://www.w3.org/2001/XMLSchema" '
    'xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"'
)


def envelope(body):
    return f"<s:Envelope {NAMESPACES}><s:Body>{body}</s:Body></s:Envelope>"


def fields(**values):
    return "".join(f"<{name}>{escape(str(value))}</{name}>" for name, value in values.items())


def string(text):
    return "xsd:string", escape(text)


TOOLS_RUNNING = string("guestToolsRunning")
TOOLS_STOPPED = string("guestToolsNotRunning")


def mac(index):
    return "00:50:56:00:{:02x}:{:02x}".format(*divmod(index + 1, 256))


def cards(*links):
    """Returns config.hardware.device: a disk, and then a NIC for each of these link states."""
    devices = f'<VirtualDevice xsi:type="VirtualDisk">{fields(key=2000)}</VirtualDevice>'
    for index, connected in enumerate(links):
        devices += (
            f'<VirtualDevice xsi:type="VirtualVmxnet3">{fields(key=4000 + index)}'
            f"<connectable>{fields(connected=str(connected).lower())}</connectable>"
            f"{fields(addressType='assigned', macAddress=mac(index))}</VirtualDevice>"
        )
    return "ArrayOfVirtualDevice", devices


def address_entry(text):
    cidr, _, state = text.partition(" ")
    address, prefix = cidr.split("/")
    content = fields(ipAddress=address, prefixLength=prefix, state=state or "preferred")
    return f"<ipAddress>{content}</ipAddress>"


def net(*nics):
    """Returns guest.net, from a list for each NIC of "ADDRESS/PREFIX[ STATE]"."""
    entries = (
        f"{fields(macAddress=mac(index), connected='true', deviceConfigId=4000 + index)}"
        f"<ipConfig>{''.join(map(address_entry, addresses))}</ipConfig>"
        for index, addresses in enumerate(nics)
    )
    return "ArrayOfGuestNicInfo", "".join(f"<GuestNicInfo>{e}</GuestNicInfo>" for e in entries)


def default_route(gateway, device):
    route = fields(network="::" if ":" in gateway else "0.0.0.0", prefixLength=0)
    route += f"<gateway>{fields(ipAddress=gateway, device=device)}</gateway>"
    stack = f"<ipRouteConfig><ipRoute>{route}</ipRoute></ipRouteConfig>"
    return "ArrayOfGuestStackInfo", f"<GuestStackInfo>{stack}</GuestStackInfo>"


def customization(status):
    return "GuestInfoCustomizationInfo", fields(customizationStatus=f"TOOLSDEPLOYPKG_{status}")
