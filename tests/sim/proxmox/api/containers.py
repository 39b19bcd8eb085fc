"""Calls that make, start, stop and destroy containers. Their options are stored unchecked."""

from ..errors import ApiError
from ..guests import Container
from ..routes import LXC, Call, route, vm_needs
from ..schema import BOOLEAN, TEXT, VMID, integer
from ..tasks import Task

_STORED = "arch cmode console cores cpulimit description features hostname memory net0 net1"
_STORED += " onboot ostype protection swap tags template tty unprivileged"
_CREATE = dict.fromkeys(f"{_STORED} rootfs storage".split(), TEXT)
_CREATE |= {"vmid": VMID.required, "ostemplate": TEXT.required, "start": BOOLEAN}
_POWER = vm_needs("VM.PowerMgmt")


@route("POST", "/nodes/{node}/lxc", _CREATE, vm_needs("VM.Allocate"))
def create(call: Call) -> str:
    vmid, cluster = int(call["vmid"]), call.cluster
    if vmid in cluster.guests:
        raise ApiError(f"CT {vmid} already exists on node '{cluster.guests[vmid].node.name}'")
    container = cluster.guests[vmid] = Container(cluster, call.node, vmid)
    container.configure(lock="create")

    async def build(task: Task) -> None:
        await task.work()
        options = {name: call[name] for name in _STORED.split() if call[name]}
        for name in {"net0", "net1"} & set(options):
            if "hwaddr=" not in options[name]:
                options[name] += f",hwaddr={cluster.new_mac()}"
        disk = f"{call.get('storage', 'local')}:vm-{vmid}-disk-0,size=4G"
        container.configure(lock=None, rootfs=disk, **options)
        if call.flag("start"):
            container.start()

    return Task(call, "vzcreate", vmid, build).upid


def _in_task(call: Call, kind: str, action: str) -> str:
    container = call.container

    async def act(task: Task) -> None:
        await task.work()
        getattr(container, action)()

    return Task(call, kind, call["vmid"], act).upid


@route("POST", f"{LXC}/status/start", check=_POWER)
def start(call: Call) -> str:
    if call.container.running:
        raise ApiError(f"CT {call['vmid']} already running")
    return _in_task(call, "vzstart", "start")


@route("POST", f"{LXC}/status/shutdown", {"forceStop": BOOLEAN, "timeout": integer(0)}, _POWER)
def shut_down(call: Call) -> str:
    if not call.container.running:
        raise ApiError(f"CT {call['vmid']} not running")
    return _in_task(call, "vzshutdown", "stop")


@route(
    "DELETE",
    LXC,
    dict.fromkeys(("force", "purge", "destroy-unreferenced-disks"), BOOLEAN),
    vm_needs("VM.Allocate"),
)
def destroy(call: Call) -> str:
    if call.container.running and not call.flag("force"):
        raise ApiError(f"unable to destroy CT {call['vmid']} - container is running")
    return _in_task(call, "vzdestroy", "delete")
