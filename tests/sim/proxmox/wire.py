"""HTTP as pveproxy reads and writes it."""

import gzip
import json
import random
import re
import time
from dataclasses import dataclass, field
from urllib.parse import unquote_plus

from .errors import TransportError

_PREFIX = "/api2/json"
_order = random.Random(0)


@dataclass(eq=False)
class Request:
    """A request and, once it is answered, its outcome. Times are by time.monotonic()."""

    method: str
    path: str
    """The path as it was sent, without /api2/json and the query."""
    query: str
    headers: dict
    """The headers, by their names in lower case."""
    connection: int
    started: float = field(default_factory=time.monotonic)
    parameters: dict = field(default_factory=dict)
    upload: bytes | None = field(default=None, repr=False)
    user: str | None = None
    status: int | None = None
    """None until it is answered, and 0 if a fault took the answer's place."""
    reason: str = ""
    errors: dict | None = None
    ended: float | None = None

    def matches(self, pattern):
        return re.search(pattern, f"{self.method} {self.path}")

    def __str__(self):
        return f"{self.method} {self.path} -> {self.status} {self.reason} {self.errors or ''}"


def parse_head(head, connection):
    first, *lines = head.decode("latin-1").strip().split("\r\n")
    match = re.fullmatch(r"(\S+) (\S+) HTTP/1\.\d", first)
    if not match:
        raise TransportError("bad request", 400)
    if len(lines) >= 64 or len(head) >= 8192:
        raise TransportError("Request Header Fields Too Large", 431)
    path, _, query = match[2].partition("?")
    pairs = (line.partition(":") for line in lines)
    headers = {name.lower(): value.strip() for name, _, value in pairs}
    path = path.removeprefix(_PREFIX) if path.startswith(_PREFIX) else f"/..{path}"
    return Request(match[1], path, query, headers, connection)


async def read_parameters(request, reader, release):
    if request.method not in ("GET", "POST", "PUT", "DELETE"):
        raise TransportError(f"method '{request.method}' not available", 501)
    if "chunked" in request.headers.get("transfer-encoding", ""):
        raise TransportError("chunked transfer encoding not supported", 501)
    length = int(request.headers.get("content-length", 0))
    content_type = request.headers.get("content-type", "")
    if length and request.method not in ("POST", "PUT"):
        raise TransportError(f"Unexpected content for method '{request.method}'", 501)
    if length and content_type.startswith("multipart/form-data"):
        _parse_upload(request, content_type, await reader.readexactly(length))
    elif length:
        body = await reader.readexactly(length)
        if length > release.largest_body:
            raise TransportError("for data too large", 501)
        request.parameters = _parse_body(content_type.partition(";")[0], body)
    request.parameters.update(_parse_form(request.query))


def _parse_body(content_type, body):
    if content_type in ("", "application/x-www-form-urlencoded"):
        return _parse_form(body.decode(errors="replace"))
    if content_type != "application/json":
        raise TransportError(f"upload 'Content-Type '{content_type}' not implemented", 506)
    try:
        values = json.loads(body).items()
    except (ValueError, AttributeError):
        raise TransportError("malformed JSON string") from None
    return {name: _as_text(value) for name, value in values if value is not None}


def _as_text(value):
    if isinstance(value, list):
        return [_as_text(item) for item in value]
    return str(int(value) if isinstance(value, bool) else value)


def _parse_form(text):
    """Splits at ";" too, and drops what follows a second "=", as the server does."""
    values = {}
    for pair in filter(None, re.split("[&;]", text)):
        name, *rest = pair.split("=")
        if rest:
            values.setdefault(unquote_plus(name), []).append(unquote_plus(rest[0]))
    return {name: items[0] if len(items) == 1 else items for name, items in values.items()}


def _parse_upload(request, content_type, body):
    """Reads fields up to the file, which must come last: the server takes all the rest for it."""
    delimiter = b"--" + content_type.partition("boundary=")[2].strip('"').encode()
    rest = body.partition(delimiter)[2]
    while rest:
        head, _, rest = rest.partition(b"\r\n\r\n")
        match = re.search(r'; name="(.*?)"(?:; filename="([^"]+)")?', head.decode(errors="replace"))
        if match and match[2]:
            if match[1] != "filename":
                raise TransportError(
                    f"wrong field name '{match[1]}' for file upload, expected 'filename'"
                )
            request.parameters["filename"] = match[2]
            request.upload = rest.partition(b"\r\n" + delimiter + b"--")[0]
            return
        value, _, rest = rest.partition(delimiter)
        if match and match[1] in ("content", "checksum-algorithm", "checksum"):
            request.parameters[match[1]] = value.decode(errors="replace").strip()
    raise TransportError("upload failed")


def _shuffled(value):
    """Shuffles the keys of all objects, since Proxmox writes them from Perl's unordered hashes."""
    if isinstance(value, list):
        return [_shuffled(item) for item in value]
    if not isinstance(value, dict):
        return value
    keys = list(value)
    _order.shuffle(keys)
    return {key: _shuffled(value[key]) for key in keys}


def json_body(document):
    text = json.dumps(_shuffled(document), separators=(",", ":"), ensure_ascii=False)
    return text.encode(errors="replace"), "application/json;charset=UTF-8"


def error_body(error, release):
    if not isinstance(error, TransportError):
        document = {"data": None}
        if error.errors:
            document["errors"] = error.errors
        if release.errors_have_message:
            document["message"] = f"{error.message}\n"
        return json_body(document)
    if release.errors_have_message and error.status != 401 and error.status < 595:
        return error.message.encode(), "text/plain"
    return b"", None


def response(status, reason, body, content_type, keep_alive, may_compress):
    lines = [
        f"HTTP/1.1 {status} {reason}",
        "Cache-Control: max-age=0",
        f"Connection: {'Keep-Alive' if keep_alive else 'close'}",
        "Pragma: no-cache",
        "Server: pve-api-daemon/3.0",
    ]
    if may_compress and len(body) > 1024:
        body = gzip.compress(body, 1)
        lines.append("Content-Encoding: gzip")
    if body:
        lines += [f"Content-Length: {len(body)}", f"Content-Type: {content_type}"]
    return "\r\n".join([*lines, "", ""]).encode() + body
