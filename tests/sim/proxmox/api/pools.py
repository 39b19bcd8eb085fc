"""Calls about pools of guests."""

from ..errors import ApiError
from ..routes import needs, route
from ..schema import BOOLEAN, POOL_ID, TEXT, one_of, split_list
from .cluster import guest_resource

_ALLOCATE = needs("/pool/{poolid}", "Pool.Allocate")
_TYPE = {"type": one_of("qemu lxc storage")}
_UPDATE = {"comment": TEXT, "delete": BOOLEAN, "vms": TEXT, "allow-move": BOOLEAN.since(8, 1)}


def _members(call):
    if call["poolid"] not in call.cluster.pools:
        raise ApiError(f"pool '{call['poolid']}' does not exist")
    return [guest for guest in call.cluster.guests.values() if guest.pool == call["poolid"]]


def _describe(call, name):
    comment = call.cluster.pools[name]
    return {"poolid": name, "comment": comment} if comment else {"poolid": name}


@route("GET", "/pools/{poolid}", _TYPE, needs("/pool/{poolid}", "Pool.Audit"), worker=False)
def read_pool(call):
    guests = [guest for guest in _members(call) if call["type"] in ("", guest.kind)]
    members = [guest_resource(call.cluster, guest) for guest in guests]
    return _describe(call, call["poolid"]) | {"members": members}


@route(
    "GET",
    "/pools",
    {"poolid": POOL_ID.since(8, 1), "type": _TYPE["type"].since(8, 1)},
    worker=False,
)
def list_pools(call):
    if call["poolid"]:
        call.require(f"/pool/{call['poolid']}", "Pool.Audit")
        return [read_pool(call)]
    names = sorted(call.cluster.pools)
    return [_describe(call, name) for name in names if call.may(f"/pool/{name}", "Pool.Audit")]


@route("POST", "/pools", {"poolid": POOL_ID.required, "comment": TEXT}, _ALLOCATE)
def create_pool(call):
    if call["poolid"] in call.cluster.pools:
        raise ApiError(f"create pool failed: pool '{call['poolid']}' already exists")
    call.cluster.add_pool(call["poolid"], call["comment"])


def _find_flaw(call, vmid):
    guest = call.cluster.guests.get(int(vmid)) if vmid.isdigit() else None
    if not guest:
        return f"no such VMID '{vmid}'"
    if call.flag("delete"):
        return None if guest.pool == call["poolid"] else f"VM {vmid} is not a pool member"
    if guest.pool == call["poolid"]:
        return f"VM {vmid} is already a pool member"
    if guest.pool and not call.flag("allow-move"):
        return f"VM {vmid} belongs already to pool '{guest.pool}' and 'allow-move' is not set"
    return None


@route("PUT", "/pools/{poolid}", _UPDATE, _ALLOCATE)
@route("PUT", "/pools", {"poolid": POOL_ID.required, **_UPDATE}, _ALLOCATE, since=(8, 1))
def update_pool(call):
    _members(call)
    vmids = split_list(call["vms"])
    for vmid in vmids:
        if flaw := _find_flaw(call, vmid):
            raise ApiError(f"update pools failed: {flaw}")
    for vmid in vmids:
        call.cluster.guests[int(vmid)].pool = None if call.flag("delete") else call["poolid"]
    if "comment" in call.parameters:
        call.cluster.pools[call["poolid"]] = call["comment"]


@route("DELETE", "/pools/{poolid}", check=_ALLOCATE)
@route("DELETE", "/pools", {"poolid": POOL_ID.required}, _ALLOCATE, since=(8, 1))
def delete_pool(call):
    if members := _members(call):
        flaw = f"pool '{call['poolid']}' is not empty (contains VM {members[0].vmid})"
        raise ApiError(f"delete pool failed: {flaw}")
    del call.cluster.pools[call["poolid"]]
