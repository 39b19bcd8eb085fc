"""Calls about the cluster as a whole: logging in, privileges, nodes and the list of resources."""

import itertools

from ..errors import ApiError, ParameterError
from ..routes import needs, route
from ..schema import BOOLEAN, TEXT, VMID, Value, one_of

_LOGIN = {
    "username": Value(max_length=64).required,
    "password": TEXT.required,
    "new-format": BOOLEAN,
    **dict.fromkeys(("otp", "realm", "tfa-challenge"), TEXT),
}
_STANDARD_PATHS = ("/", "/access", "/nodes", "/pool", "/sdn", "/storage", "/vms")


@route("POST", "/access/ticket", _LOGIN)
def log_in(call):
    name = call["username"]
    if call["realm"] and "@" not in name:
        name += f"@{call['realm']}"
    return call.cluster.access.log_in(name, call["password"], call["otp"], call["tfa-challenge"])


@route("GET", "/access/permissions", {"path": TEXT, "userid": TEXT}, worker=False)
def list_permissions(call):
    access = call.cluster.access
    account = access.accounts.get(call.get("userid", call.account.name))
    if account is not call.account:
        call.require("/access", "Sys.Audit")
    if not account:
        return {}
    paths = [call["path"]] if call["path"] else [*_STANDARD_PATHS, *account.grants]
    held = {path: dict.fromkeys(access.privileges(account, path), 1) for path in paths}
    return {path: privileges for path, privileges in held.items() if privileges or call["path"]}


@route("GET", "/access/users", {"enabled": BOOLEAN, "full": BOOLEAN})
def list_users(call):
    sees_all = call.may("/access/groups", "User.Modify", "Sys.Audit")
    return [
        {"userid": account.name, "enable": 1, "expire": 0}
        for account in call.cluster.access.accounts.values()
        if not account.user and (sees_all or account in (call.account, call.account.user))
    ]


@route("GET", "/version", worker=False)
@route("GET", "/nodes/{node}/version", worker=False)
def version(call):
    release, _, patch = call.release.version.rpartition(".")
    full = call.release.version if call.release.since(8) else f"{release}-{patch}"
    return {"version": full, "release": release, "repoid": "0123456789abcdef"}


@route("GET", "/cluster/nextid", {"vmid": VMID}, worker=False)
def next_id(call):
    guests = call.cluster.guests
    if call["vmid"] and int(call["vmid"]) in guests:
        raise ParameterError({"vmid": f"VM {call['vmid']} already exists"})
    return call["vmid"] or str(next(n for n in itertools.count(100) if n not in guests))


def guest_resource(cluster, guest):
    """Returns a guest's row. Node, lock and tags are current; the rest is from the statistics."""
    entry = {"id": f"{guest.kind}/{guest.vmid}", "type": guest.kind, "vmid": guest.vmid}
    entry.update(cluster.statistics.get(guest.vmid, {"status": "unknown"}), node=guest.node.name)
    entry.update({key: guest.config[key] for key in ("lock", "tags") if key in guest.config})
    if guest.pool:
        entry["pool"] = guest.pool
    if guest.ha is not None:
        entry["hastate"] = guest.ha["state"]
    return entry


def _node_resource(node):
    entry = {"id": f"node/{node.name}", "type": "node", "node": node.name, "status": "offline"}
    if node.offline_since is None:
        entry.update(status="online", level="", uptime=86400, cpu=0.01, maxcpu=64)
        entry.update(mem=8 << 30, maxmem=512 << 30)
    return entry


def _storage_resource(node, storage):
    return {
        "id": f"storage/{node.name}/{storage.name}",
        "type": "storage",
        "node": node.name,
        "storage": storage.name,
        "plugintype": storage.type,
        "content": ",".join(storage.content),
        "shared": int(storage.shared),
        "status": "available",
    }


@route("GET", "/cluster/resources", {"type": one_of("vm storage node sdn")}, worker=False)
def list_resources(call):
    cluster, entries = call.cluster, []
    if call["type"] in ("", "vm"):
        guests = sorted(call.visible(cluster.guests.values()), key=lambda guest: str(guest.vmid))
        entries += [guest_resource(cluster, guest) for guest in guests]
    if call["type"] in ("", "node"):
        entries += list_nodes(call)
    if call["type"] in ("", "storage"):
        entries += [
            _storage_resource(node, storage)
            for node, storage in itertools.product(
                cluster.nodes.values(), cluster.storages.values()
            )
            if call.may(f"/storage/{storage.name}", "Datastore.Audit")
        ]
    return entries


@route("GET", "/nodes", worker=False)
def list_nodes(call):
    return [_node_resource(node) for node in call.cluster.nodes.values()]


@route("GET", "/cluster/status", check=needs("/", "Sys.Audit"))
def cluster_status(call):
    nodes = call.cluster.nodes.values()
    whole = {"type": "cluster", "id": "cluster", "name": "lab", "nodes": len(nodes), "version": 1}
    entries = [{**whole, "quorate": 1}]
    for number, node in enumerate(nodes, 1):
        entry = {"type": "node", "id": f"node/{node.name}", "name": node.name, "nodeid": number}
        entry.update(online=int(node.offline_since is None), local=int(node is call.node))
        entries.append(entry | {"ip": node.address} if node.address else entry)
    return entries


@route("GET", "/nodes/{node}/network", {"type": TEXT}, worker=False)
def list_node_interfaces(call):
    address = call.node.address
    if not address:
        raise ApiError(f"the test has given node '{call.node.name}' no address")
    bridge = {"iface": "vmbr0", "type": "bridge", "method": "static", "active": 1, "priority": 4}
    return [bridge | {"address": address, "cidr": f"{address}/8", "gateway": "127.0.0.1"}]
