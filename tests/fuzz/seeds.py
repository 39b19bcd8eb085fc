"""Where each fuzz target starts: a few well-formed inputs, and words for its dictionary."""

import json
import struct
from ipaddress import ip_address

MAC = "52:54:00:2e:06:6f"
GUEST = bytes.fromhex(MAC.replace(":", ""))
ROUTER = bytes.fromhex("525400000001")


def compact(value):
    return json.dumps(value, separators=(",", ":"))


def interface(name, mac, *addresses):
    rows = [{"ip-address": address, "prefix": 24} for address in addresses]
    return {"name": name, "hardware-address": mac, "ip-addresses": rows}


INTERFACES = [
    interface("eth0", MAC, "10.0.0.5", "fe80::1%2", "2001:db8::1"),
    interface("eth0:1", MAC, "169.254.0.9"),
    interface("docker0", "2-42-0-0-0-1", "172.17.0.1"),
]


def files(texts):
    return "\f".join(f"{path}\n{text}" for path, text in texts.items())


FINISHED = {
    "/run/cloud-init/result.json": '{"v1":{"errors":[]}}',
    "/run/cloud-init/status.json": '{"v1":{"init":{"recoverable_errors":{"WARNING":["a"]}}}}',
    "/proc/sys/kernel/random/boot_id": "1",
}
REBOOT_IN_JSON = {
    "/run/cloud-init/combined-cloud-config.json": '{"power_state":{"mode":"reboot","delay":"+1"}}',
    "/var/lib/cloud/instance/sem/config_power_state_change": "1: 110.5",
    "/proc/stat": "cpu\nbtime 100",
    "/proc/uptime": "20.5",
}
REBOOT_IN_YAML = {
    "/var/lib/cloud/instance/cloud-config.txt": "\npower_state:\n condition: true\n mode: halt\n"
}
ROUTES = {
    "/proc/net/route": "eth0 00000000 0100000A 0003 0 0 0 00000000",
    "/proc/net/ipv6_route": "0 00 0 00 fe80 400 1 0 00000003 eth0",
    "routes": '[{"iface":"a","mask":"0.0.0.0"},{"iface":"a","version":6,"desprefixlen":"0"}]',
}


def ip(text):
    return ip_address(text).packed


def frame(sender, kind, payload, seconds=0):
    body = b"\xff" * 6 + sender + struct.pack(">H", kind) + payload
    return struct.pack(">BH", seconds, len(body)) + body


def arp(operation, source, target):
    header = struct.pack(">HHBBH", 1, 0x800, 6, 4, operation)
    return frame(GUEST, 0x806, header + GUEST + ip(source) + bytes(6) + ip(target))


def dhcp(sender, kind, options):
    operation, port = (1, 67) if sender == GUEST else (2, 68)
    message = struct.pack(">BBBxI8x4s8x208s", operation, 1, 6, 9, ip("10.0.0.5"), GUEST)
    message += bytes([99, 130, 83, 99, 53, 1, kind, *options, 255])
    headers = struct.pack(">B8xB10x2xHH2x", 0x45, 17, port, 8 + len(message))
    return frame(sender, 0x800, headers + message)


def ndp(sender, kind, source, target, seconds=0):
    header = struct.pack(">IHBB", 6 << 28, 24, 58, 255) + ip(source) + ip("ff02::1")
    return frame(sender, 0x86DD, header + bytes([kind]) + bytes(7) + ip(target), seconds)


def http2(kind, flags, stream, payload):
    return len(payload).to_bytes(3, "big") + struct.pack(">BBI", kind, flags, stream) + payload


def call(stream, method, message):
    # HPACK: POST and https by index, then the path and the authority.
    headers = bytes([0x83, 0x87, 4, len(method)]) + method + b"\x01\x01a"
    prefix = struct.pack(">BI", 0, len(message))
    return http2(1, 4, stream, headers) + http2(0, 0, stream, prefix) + http2(0, 1, stream, message)


def xml(**children):
    return "".join(f"<{name}>{content}</{name}>" for name, content in children.items())


def updates(*changes):
    """A VM that enters with the first set of properties, and is modified by the others."""
    sets = ""
    for number, properties in enumerate(changes):
        update = xml(kind="modify" if number else "enter") + '<obj type="VirtualMachine">v</obj>'
        update += "".join(xml(changeSet=xml(name=k, val=v)) for k, v in properties.items())
        sets += xml(objectSet=update)
    result = xml(filterSet=xml(filter="details") + sets)
    return xml(Envelope=xml(Body=xml(WaitResponse=xml(returnval=result))))


RUNNING = {"runtime.powerState": "poweredOn", "guest.toolsRunningStatus": "guestToolsRunning"}
CARD = {"config.hardware.device": xml(VirtualDevice=xml(key=4, macAddress=MAC))}
ADDRESS = xml(ipAddress=xml(ipAddress="10.0.0.5", prefixLength=8, state="tentative"))
ROUTE = xml(network="0.0.0.0", prefixLength=0, gateway=xml(ipAddress="10.0.0.1", device=0))
NETWORK = {
    "guest.net": xml(GuestNicInfo=xml(macAddress=MAC, deviceConfigId=4, ipConfig=ADDRESS)),
    "guest.ipStack": xml(GuestStackInfo=xml(ipRouteConfig=xml(ipRoute=ROUTE))),
}
REFUSAL = '<a type="v:NoPermission"><privilegeId>b</privilegeId></a>'


def reply(stream: int, status: bytes) -> bytes:
    """A server's headers, two messages and its trailers."""
    trailers = b"\0\x0bgrpc-status\x01" + status + b"\0\x0cgrpc-message\x04a%20"
    body = b"\0\0\0\0\1a" * 2
    return http2(1, 4, stream, b"\x88") + http2(0, 0, stream, body) + http2(1, 5, stream, trailers)


def field(number: int, *parts: bytes) -> bytes:
    """A protobuf field of fewer than 16,384 bytes."""
    data = b"".join(parts)
    return bytes([number << 3 | 2, len(data) & 127 | 128, len(data) >> 7]) + data


def attribute(name: str, kind: object = "string") -> bytes:
    return field(1, name.encode()) + field(2, compact(kind).encode())


def nested(name: str, nesting: int, *attributes: bytes) -> bytes:
    members = [field(1, each) for each in attributes]
    return field(1, name.encode()) + field(10, *members, bytes([24, nesting]))


def schema(resource: str, names: str, *more: bytes) -> bytes:
    attributes = [field(2, each) for each in (*map(attribute, names.split()), *more)]
    provider = field(1, field(2, field(2, attribute("uri"))))
    return provider + field(2, field(1, resource.encode()), field(2, field(2, *attributes)))


NIC_LIST = ["list", ["object", {"macaddr": "string"}]]

SEEDS = {
    "rules": [
        "nany\n4private,!10.0.0.1\n6link\n6!*\ni192.168.0.0/16\nsagent,lease",
        f"m{MAC}\nn0\ne fd00::/64 , ANY\nneth0\nn{MAC}\n4",
        "t2m30s\nt1.5h\nt500ms\nt90",
    ],
    "targets": [
        "web-[0-9]*\nweb-1",
        "qemu+ssh://root@[fd00::1]:22/system?keyfile=a#web\nweb",
        "proxmox://root@pam:secret@pve:8006/prefix#100",
        "qga:///run/a.sock",
    ],
    "agent": [
        compact({"return": INTERFACES}),
        compact({"data": {"result": INTERFACES[2:]}}).encode("utf-16"),
        compact({"error": {"class": "GenericError", "desc": "no"}}),
        b'stale"}\n\xff{"return":7}\n{"return":[]}\r\n\n{"ret',
    ],
    "guest-files": [
        files(FINISHED | REBOOT_IN_JSON),
        files(FINISHED | REBOOT_IN_YAML),
        files({"/run/cloud-init/result.json": '{"v1":{"errors":["a",1]}}'}),
        files({"/run/cloud-init/status.json": '{"v1":{"stage":"init"}}'}),
        files({"/proc/cmdline": "cloud-init=disabled", "/usr/local/etc/cloud/cloud.cfg": ""}),
        files(ROUTES),
    ],
    "libvirt": [
        "<domain type='kvm'><name>web</name><devices><interface type='network'>"
        f"<mac address='{MAC}'/><source network='a' bridge='b'/><target dev='vnet0'/>"
        "<link state='down'/></interface><channel type='unix'>"
        "<target name='org.qemu.guest_agent.0' state='disconnected'/></channel>"
        "<memballoon model='virtio'><stats period='1'/></memballoon></devices></domain>",
        "<network><name>a</name><forward mode='nat'/><options><option value='a'/></options><ip>"
        "<dhcp><range start='10.0.0.2' end='10.0.0.9'><lease expiry='2' unit='hours'/></range>"
        f"<host mac='{MAC}' ip='10.0.0.5'><lease expiry='4294967295'/></host></dhcp></ip>"
        "</network>",
    ],
    "proxmox": [
        compact(
            {
                "net0": f"virtio={MAC},bridge=vmbr0,link_down=1",
                "net1": f"name=eth0,hwaddr={MAC},ip=10.0.0.5/24",
                "ipconfig0": "ip=10.0.0.5/24,ip6=fd00::1/64",
                "ide2": "local:vm-100-cloudinit,media=cdrom",
                "agent": "enabled=1",
            }
        ),
        compact([{"vmid": 100, "type": "qemu", "node": "pve", "name": "web", "status": "running"}]),
        compact([{"name": "eth0", "hwaddr": MAC, "inet": "10.0.0.5/24"}, *INTERFACES[:1]]),
    ],
    "soap": [
        updates(RUNNING | CARD | NETWORK),
        updates(RUNNING | {"name": "w%2f", "guest.ipAddress": "fd00::1"}, CARD, {"name": ""}),
        xml(Envelope=xml(Body=xml(Fault=xml(faultstring="a&#10;", detail=REFUSAL)))),
        "p<a&s]]>\r\n\ufffd\x85",
    ],
    "frames": [
        arp(1, "0.0.0.0", "10.0.0.5")
        + arp(1, "10.0.0.5", "10.0.0.1")
        + arp(2, "10.0.0.6", "10.0.0.1"),
        dhcp(GUEST, 3, [50, 4, 10, 0, 0, 5]) + dhcp(ROUTER, 5, [51, 4, 0, 0, 0, 9, 52, 1, 3]),
        ndp(GUEST, 135, "::", "fd00::1")
        + ndp(ROUTER, 136, "fd00::1", "fd00::1")
        + ndp(GUEST, 136, "fd00::2", "fd00::2", seconds=2),
    ],
    "grpc": [
        call(1, b"/tfplugin6.Provider/StopProvider", b"\x0a\x01a") + call(3, b"/other", b""),
        call(1, b"/tfplugin6.", b"a") + http2(3, 0, 1, bytes(4)) + http2(6, 0, 0, bytes(8)),
        reply(1, b"0") + reply(3, b"5") + http2(7, 0, 0, bytes(8)),
    ],
    "upstream": [
        "1|6|unix|/tmp/plugin1|grpc|",
        schema(
            "proxmox_vm_qemu", "id agent define_connection_info", attribute("network", NIC_LIST)
        ),
        schema(
            "libvirt_domain",
            "uuid running",
            nested("devices", 1, nested("interfaces", 2, attribute("mac"))),
        ),
        b"\x83\xa7network\x91\x82\xa2id\x01\xabwait_for_ip\x91\x91\xa4link"
        b"\xa9ipconfig0\xacip=1.2.3.4/8\xa1d\x92\xc4\x01t\xa2a\0",
        b"\x82\xa7devices\x81\xaainterfaces\x91\x81\xabwait_for_ip\x80\xa5ready\xd4\0\0",
    ],
    "values": [
        b"\x84\xa1s\xa2ab\xa1i\xd0\x80\xa1b\xc3\xa1m\x81\xa1k\xd4\x00\x00",
        b"\x82\xa1l\x91\x82\xa1n\xa31.5\xa1r\x91\x91\xa1a\xa1o\x81\xa1n\xcb\x3f\xf8" + bytes(6),
        b"\x92\xc4\x01t\x93\x01\xc0\x81\xa1a\xc2",
        '{"a":[1,-2.5e3,18446744073709551616,true,null],"b.c":{"":"\\u00e9\\n"}}',
    ],
    "hcl": [
        'terraform {\n required_providers {\n  a = { source = "b/c", version = "~> 0.7, != 0.8.3" }'
        "\n }\n}",
        'resource "a" b { # c\n d = [1, "${f("}")}"] /* e */\n g = <<-H\n i\n H\n j = k ? l : m\n}',
        '{"provider":[{"a":{"version":"1.0.0-rc1"}}],"b":[null,1.5,"\\u00e9"]}',
    ],
}

WORDS = {
    "rules": "any all private link !* ::ffff: 0.0.0.0 /128 /32 ms neighbour wire \ufeff",
    "targets": ":// proxmox: vsphere: qga: %40 [::1] :8006",
    "agent": '"name": "prefix": "return": "result": "ip-addresses": null \\u0000 \\u202e \\ud800 '
    '{"QMP": '
    "veth br-0123456789ab 127.0.0.1 ::ffff: 00:00:00:00:00:00",
    "guest-files": '"condition": "delay": "flags": false null nan 1e999 \\u001b \\ud800',
    "libvirt": "<!DOCTYPE <![CDATA[ ]]> &#x202e; direct user qemu seconds dhcp-range fd00::1",
    "proxmox": '"template": "cicustom": "inet6": "qmpstatus": "lxc" network= macaddr= model= null',
    "soap": "<!DOCTYPE <![CDATA[ ]]> <!--a--> <missingSet/> leave suspended &#x202e; %ff %00",
    "frames": "",
    "grpc": "",
    "upstream": "network_device network_interface wait_for_ipv4 disks cloudinit |tcp| netrpc",
    "values": "NaN Infinity 1e999 -0 9223372036854775808 \\u0000 \\ud800",
    "hcl": "${ %{ $${ <<E // /* */ for => \\u \\U >= <= ~> \ufeff",
}
