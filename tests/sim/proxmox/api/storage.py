"""Calls about storage and the files on it."""

import bz2
import gzip
import hashlib
import re

from ..errors import ApiError, ParameterError
from ..routes import STORAGE, needs, route
from ..schema import BOOLEAN, NODE, STORAGE_ID, TEXT, VMID, Value, integer, matching, one_of
from ..tasks import Task

_READERS = ("Datastore.Audit", "Datastore.AllocateSpace")
_MAY_READ = needs("/storage/{storage}", *_READERS)
_MAY_ADD = needs("/storage/{storage}", "Datastore.AllocateTemplate")
_LIST = {
    "content": TEXT,
    "enabled": BOOLEAN,
    "format": BOOLEAN,
    "storage": STORAGE_ID,
    "target": NODE,
}
_NEW_FILE = {
    "content": one_of("iso vztmpl import").required,
    "filename": Value(max_length=255).required,
    "checksum": TEXT,
    "checksum-algorithm": one_of("md5 sha1 sha224 sha256 sha384 sha512"),
}
_URL = {"url": matching("https?://.*").required, "verify-certificates": BOOLEAN}
_EXTENSIONS = {
    "iso": r"(?i)\.(iso|img)$",
    "vztmpl": r"\.tar(\.(gz|xz|zst|bz2))?$",
    "import": r"\.(ova|qcow2|raw|vmdk)$",
}
_DECOMPRESSORS = {"gz": gzip.decompress, "bz2": bz2.decompress}
_CAPACITY = 64 << 40


def _definition(storage):
    entry = {"storage": storage.name, "type": storage.type, "content": ",".join(storage.content)}
    entry.update(shared=int(storage.shared), digest="0" * 40)
    return entry | {"path": storage.path} if storage.path else entry


def _visible(call):
    storages = call.cluster.storages.values()
    return [storage for storage in storages if call.may(f"/storage/{storage.name}", *_READERS)]


@route("GET", "/storage", {"type": TEXT}, worker=False)
def list_definitions(call):
    return [
        _definition(storage) for storage in _visible(call) if call["type"] in ("", storage.type)
    ]


@route("GET", "/storage/{storage}", (), needs("/storage/{storage}", "Datastore.Allocate"), False)
def read_definition(call):
    return _definition(call.store.storage)


def _status(store):
    storage, used = store.storage, sum(volume.size for volume in store.volumes())
    entry = {"type": storage.type, "content": ",".join(storage.content), "active": 1, "enabled": 1}
    entry.update(shared=int(storage.shared), total=_CAPACITY, used=used, avail=_CAPACITY - used)
    return entry


@route("GET", "/nodes/{node}/storage", _LIST)
def list_stores(call):
    return [
        _status(call.node.store(storage.name)) | {"storage": storage.name}
        for storage in _visible(call)
        if call["storage"] in ("", storage.name) and call["content"] in ("", *storage.content)
    ]


@route("GET", f"{STORAGE}/status", check=_MAY_READ)
def store_status(call):
    return _status(call.store)


def _describe(volume):
    entry = {key: getattr(volume, key) for key in ("volid", "content", "format", "size", "vmid")}
    return {key: value for key, value in entry.items() if value is not None} | {"ctime": 1700000000}


@route("GET", f"{STORAGE}/content", {"content": TEXT, "vmid": VMID}, _MAY_READ)
def list_content(call):
    # Only those who manage a storage are shown its snippets.
    manages = call.may(f"/storage/{call['storage']}", "Datastore.Allocate")
    return [
        _describe(volume)
        for volume in call.store.volumes()
        if call["content"] in ("", volume.content)
        and call["vmid"] in ("", str(volume.vmid))
        and (manages or volume.content != "snippets")
    ]


def _volid(call):
    return call["volume"] if ":" in call["volume"] else f"{call['storage']}:{call['volume']}"


@route("GET", STORAGE + "/content/{volume}", check=_MAY_READ)
def read_volume(call):
    try:
        volume = call.store.volume(_volid(call))
    except ApiError:
        raise ApiError(f"volume_size_info on '{_volid(call)}' failed") from None
    path = call.store.path_on_node(volume.volid)
    disk_format = volume.format if volume.content in ("images", "import") else "raw"
    size = call.store.image_size(volume) if volume.content == "import" else volume.size
    return {"path": path, "size": size, "used": volume.size, "format": disk_format}


@route(
    "DELETE",
    STORAGE + "/content/{volume}",
    {"delay": integer(1, 30)},
    needs("/storage/{storage}", "Datastore.Allocate"),
)
async def delete_volume(call):
    store = call.store

    async def remove(task):
        await task.work()
        store.free(_volid(call))

    task = Task(call, "imgdel", call["storage"], remove)
    return await task.result_within(int(call["delay"])) if call["delay"] else task.upid


def _destination(call):
    storage, content = call.store.storage, call["content"]
    if not storage.path:
        raise ApiError(f"can't upload to storage type '{storage.type}', not a file based storage!")
    if content == "import" and not call.release.since(8, 3):
        flaw = "value 'import' does not have a value in the enumeration 'iso, vztmpl'"
        raise ParameterError({"content": flaw})
    if content not in storage.content:
        raise ApiError(f"storage '{storage.name}' is not configured for content-type '{content}'")
    if bool(call["checksum"]) != bool(call["checksum-algorithm"]):
        given, missing = ("checksum", "checksum-algorithm")[:: 1 if call["checksum"] else -1]
        raise ParameterError({missing: f"missing property - '{given}' requires this property"})
    name = re.sub(r"[^a-zA-Z0-9_.-]", "_", re.sub(r".*[/\\]", "", call["filename"]))
    if not re.search(_EXTENSIONS[content], name):
        flaw = (
            "invalid filename or wrong extension" if content == "import" else "wrong file extension"
        )
        raise ParameterError({"filename": flaw})
    return call.store.file(f"{storage.name}:{content}/{name}")


def _check_sum(call, data):
    if call["checksum"]:
        got = hashlib.new(call["checksum-algorithm"], data).hexdigest()
        if got != call["checksum"].lower():
            raise ApiError(f"checksum mismatch: got '{got}' != expect '{call['checksum']}'")


@route("POST", f"{STORAGE}/upload", _NEW_FILE, _MAY_ADD)
def upload(call):
    destination = _destination(call)
    if call.upload is None:
        raise ApiError("missing temporary file name")

    async def copy(task):
        _check_sum(call, call.upload)
        await task.work()
        destination.write_bytes(call.upload)

    call.node = call.entry_node  # an upload is not forwarded: the task copies it over
    return Task(call, "imgcopy", "", copy).upid


def _check_may_fetch(call):
    by_node = call.release.since(8, 2) and call.may(f"/nodes/{call['node']}", "Sys.AccessNetwork")
    if not by_node and not (call.may("/", "Sys.Audit") and call.may("/", "Sys.Modify")):
        raise ApiError("Permission check failed", 403)


def _check_may_download(call):
    _MAY_ADD(call)
    _check_may_fetch(call)


def _decompressed(call, data):
    try:
        return _DECOMPRESSORS[call["compression"]](data) if call["compression"] else data
    except KeyError:
        raise ApiError(f"the simulator cannot decompress {call['compression']}") from None
    except (OSError, EOFError):
        raise ApiError("decompression failed - command failed: exit code 1") from None


@route(
    "POST",
    f"{STORAGE}/download-url",
    {**_NEW_FILE, **_URL, "compression": TEXT.since(8, 1)},
    _check_may_download,
)
def download(call):
    destination = _destination(call)
    if call["compression"] and call["content"] != "iso":
        raise ApiError(f"decompression not supported for {call['content']}")
    path = f"{call.store.storage.path}/{destination.relative_to(call.store.folder)}"

    async def fetch(task):
        if destination.exists():
            algorithm = call.get("checksum-algorithm", "md5")
            if hashlib.new(algorithm, destination.read_bytes()).hexdigest() == call["checksum"]:
                return
            raise ApiError(f"refusing to override existing file '{path}'")
        task.log.append(f"downloading {call['url']} to {path}")
        await task.work(call.cluster.delays.copy_disk)
        if call["url"] not in call.cluster.web:
            task.log.append("ERROR 404: Not Found.")
            raise ApiError("download failed: exit code 8")
        _check_sum(call, call.cluster.web[call["url"]])
        destination.write_bytes(_decompressed(call, call.cluster.web[call["url"]]))

    return Task(call, "download", destination.name, fetch).upid


@route("GET", "/nodes/{node}/query-url-metadata", _URL, _check_may_fetch, worker=False)
def query_url(call):
    if call["url"] not in call.cluster.web:
        raise ApiError("invalid server response: '404 Not Found'")
    name, size = call["url"].rpartition("/")[2], len(call.cluster.web[call["url"]])
    return {"filename": name, "size": size, "mimetype": "application/octet-stream"}
