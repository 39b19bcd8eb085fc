"""Calls about tasks. Only the node that runs a task knows it."""

from ..errors import ParameterError
from ..routes import route
from ..schema import TEXT, VMID, integer, one_of

_TASKS = "/nodes/{node}/tasks"
_PAGE = {"start": integer(0), "limit": integer(0)}
_FILTERS = {"vmid": VMID, "typefilter": TEXT, "source": one_of("archive active all")}


def _is_own(call, task):
    return call.account.name in (task.user, task.user.partition("!")[0])


def _task(call, privilege="Sys.Audit"):
    task = call.cluster.tasks.get(call["upid"])
    if not task or task.node is not call.node:
        parsed = call["upid"].startswith("UPID:")
        raise ParameterError({"upid": "no such task" if parsed else "unable to parse worker upid"})
    if not _is_own(call, task):
        call.require(f"/nodes/{call.node.name}", privilege)
    return task


def _describe(task):
    user, _, token = task.user.partition("!")
    entry = {"upid": task.upid, "node": task.node.name, "type": task.kind, "id": task.subject}
    entry.update(user=user, pid=task.pid, pstart=task.pid, starttime=task.start_time)
    return entry | {"tokenid": token} if token else entry


def _page(call, entries):
    start, limit = int(call.get("start", 0)), int(call.get("limit", 50))
    call.beside_data["total"] = len(entries)
    return entries[start : start + limit if limit else None]


@route("GET", _TASKS + "/{upid}/status")
def task_status(call):
    task = _task(call)
    if task.exit_status is None:
        return _describe(task) | {"status": "running"}
    return _describe(task) | {"status": "stopped", "exitstatus": task.exit_status}


@route("GET", _TASKS + "/{upid}/log", _PAGE)
def task_log(call):
    lines = _task(call).log or ["no content"]
    return _page(call, [{"n": number, "t": text} for number, text in enumerate(lines, 1)])


@route("DELETE", _TASKS + "/{upid}")
def stop_task(call):
    _task(call, "Sys.Modify").interrupt()


@route("GET", _TASKS, _PAGE | _FILTERS, worker=False)
def list_tasks(call):
    sees_all = call.may(f"/nodes/{call.node.name}", "Sys.Audit")
    entries = [
        _describe(task)
        | ({"status": task.exit_status, "endtime": task.end_time} if task.end_time else {})
        for task in reversed(call.cluster.tasks.values())
        if task.node is call.node
        and (sees_all or _is_own(call, task))
        and call.get("source", "archive") in ("all", "archive" if task.end_time else "active")
        and call["vmid"] in ("", task.subject)
        and call["typefilter"] in ("", task.kind)
    ]
    return _page(call, entries)
