"""Calls that reach a VM's agent, and the monitor's view of the agent's port."""

import base64

from ..errors import ApiError, ParameterError
from ..routes import QEMU, route
from ..schema import ARRAY, BOOLEAN, TEXT, Value, integer

_LARGEST_FILE = 16 << 20
_READ_SIZE = 1 << 20
_FILE_READ = {
    "file": TEXT.required,
    "count": integer(1, _LARGEST_FILE).since(9),
    "decode": BOOLEAN.since(9),
}
_EXEC = {"command": ARRAY.required, "input-data": Value(max_length=65536)}


def _agent_needs(kind):
    return lambda call: call.require(f"/vms/{call['vmid']}", *call.release.agent_privileges(kind))


def _add_plain_command(method, name):
    @route(method, f"{QEMU}/agent/{name}", check=_agent_needs("Audit"))
    async def run(call):
        link = call.vm.link
        await link.check_available()
        return {"result": await link.command(f"guest-{name}")}


for _name in ("network-get-interfaces", "info", "get-osinfo", "get-host-name"):
    _add_plain_command("GET", _name)
for _name in ("ping", "fsfreeze-status"):
    _add_plain_command("POST", _name)


async def _checked(link, command, arguments):
    result = await link.command(command, arguments)
    if isinstance(result, dict) and "error" in result:
        raise ApiError(f"Agent error: {result['error']['desc']}")
    return result


def _decoded(text):
    """Decodes base64 as Proxmox does, which takes each byte for a Latin-1 character."""
    return base64.b64decode(text).decode("latin-1")


@route("GET", f"{QEMU}/agent/file-read", _FILE_READ, _agent_needs("FileRead"))
async def read_file(call):
    link = call.vm.link
    await link.check_available()
    handle = await _checked(link, "guest-file-open", {"path": call["file"]})
    limit = int(call.get("count", _LARGEST_FILE))
    content, size, at_end = "", 0, False
    while size < limit and not at_end:
        arguments = {"handle": handle, "count": min(limit - size, _READ_SIZE)}
        piece = await _checked(link, "guest-file-read", arguments)
        content += _decoded(piece["buf-b64"]) if call.flag("decode", True) else piece["buf-b64"]
        size += piece["count"]
        at_end = piece["eof"]
    await link.command("guest-file-close", {"handle": handle})
    return {"content": content, "bytes-read": size} | ({} if at_end else {"truncated": 1})


@route("POST", f"{QEMU}/agent/exec", _EXEC, _agent_needs("Unrestricted"))
async def execute(call):
    link = call.vm.link
    words = call["command"] if isinstance(call["command"], list) else [call["command"]]
    if not words:
        raise ParameterError({"command": "property is missing and it is not optional"})
    arguments = {"path": words[0], "arg": words[1:], "capture-output": True}
    if "input-data" in call.parameters:
        arguments["input-data"] = base64.b64encode(call["input-data"].encode()).decode()
    await link.check_available()
    return await _checked(link, "guest-exec", arguments)


@route(
    "GET", f"{QEMU}/agent/exec-status", {"pid": integer().required}, _agent_needs("Unrestricted")
)
async def execution_status(call):
    link = call.vm.link
    await link.check_available()
    status = await _checked(link, "guest-exec-status", {"pid": int(call["pid"])})
    return {
        key: _decoded(value) if key.endswith("-data") else int(value)
        for key, value in status.items()
    }


def _check_monitor(call):
    privileges = ("Sys.Audit", "Sys.Modify") if call.release.since(9) else ("VM.Monitor",)
    call.require(f"/vms/{call['vmid']}", *privileges)


@route("POST", f"{QEMU}/monitor", {"command": TEXT.required}, _check_monitor)
def monitor(call):
    vm = call.vm
    if not vm.running:
        return f"ERROR: VM {vm.vmid} not running\n"
    if call["command"].split() != ["info", "qtree"]:
        return f"unknown command: '{call['command']}'\r\n"
    lines = ["bus: main-system-bus", "  type System", '  dev: i440FX-pcihost, id ""']
    lines += ["    bus: pci.0", "      type PCI"]
    if vm.agent_port == "virtio":
        guest = "on" if vm.link.port_is_open else "off"
        lines += [
            '      dev: virtio-serial-pci, id "qga0"',
            "        bus: virtio-bus",
            "          type virtio-pci-bus",
            '          dev: virtio-serial-device, id ""',
            "            max_ports = 31 (0x1f)",
            "            bus: qga0.0",
            "              type virtio-serial-bus",
            '              dev: virtserialport, id ""',
            '                chardev = "qga0"',
            "                nr = 1 (0x1)",
            '                name = "org.qemu.guest_agent.0"',
            f"                port 1, guest {guest}, host off, throttle off",
        ]
    return "".join(f"{line}\r\n" for line in lines)
