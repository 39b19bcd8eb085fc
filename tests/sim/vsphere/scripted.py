"""Just enough of a vCenter for a property collector's client, with replies that a test can replace.

Unlike govmomi's simulator it keeps to API versions and collector versions, and sends small pages.
"""

import contextlib
import itertools
import ssl
import threading
from collections import defaultdict
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from xml.etree import ElementTree

from sim.background import PATIENCE
from sim.vsphere import values
from sim.vsphere.values import envelope, fields, string

PAGE = 3
SERVICES = ("rootFolder", "propertyCollector", "viewManager", "sessionManager", "searchIndex")


@dataclass
class Reply:
    body: str | bytes
    status: int = 200
    headers: dict = field(default_factory=dict)


def answer(method, content=None, **options):
    result = "" if content is None else f"<returnval>{content}</returnval>"
    body = f'<{method}Response xmlns="urn:vim25">{result}</{method}Response>'
    return Reply(envelope(body), **options)


def fault(kind, text="", **details):
    detail = f'<{kind}Fault xmlns="urn:vim25" xsi:type="{kind}">{fields(**details)}</{kind}Fault>'
    content = fields(faultcode="ServerFaultCode", faultstring=text) + f"<detail>{detail}</detail>"
    return Reply(envelope(f"<s:Fault>{content}</s:Fault>"), 500)


@dataclass
class Session:
    followed: set = field(default_factory=set)
    filters: dict = field(default_factory=dict)  # view type: property paths
    sent: dict = field(default_factory=dict)  # (view type, VM): properties
    version: int = 0
    waiting: bool = False
    cancelled: bool = False


def change_sets(old, new):
    for path in sorted(old.keys() | new.keys()):
        if old.get(path) != new.get(path):
            value = '<val xsi:type="{}">{}</val>'.format(*new[path]) if path in new else ""
            yield f"<changeSet>{fields(name=path, op='assign')}{value}</changeSet>"


class Scripted:
    def __init__(self, authority, api_version="8.0.3.0"):
        self.api_version = api_version
        self.ca_file = authority.certificate.path
        self.vms = {}
        self.sessions = {}
        self.calls = []  # (method, its element)
        self.replies = defaultdict(list)  # method: replies that replace its next ones
        self.always = {}  # method: a reply that replaces all of its replies
        self.slow_to_tell = False  # If set, only a poll that does not wait is told of new VMs.
        self._keys = itertools.count(1)
        self._changed = threading.Condition()

        certificate = authority.issue()
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(certificate.path, certificate.key)
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.socket = context.wrap_socket(
            self._server.socket, server_side=True, do_handshake_on_connect=False
        )
        self._server.script = self
        self.port = self._server.server_port
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.expire()
        self._server.shutdown()
        self._server.server_close()

    @contextlib.contextmanager
    def changing(self):
        with self._changed:
            yield
            self._changed.notify_all()

    def add(self, name, *addresses):
        """Adds a running VM with one NIC; with addresses, Tools runs. Gives its id."""
        vm = f"vm-{next(self._keys)}"
        self.set(
            vm,
            {
                "name": string(name),
                "runtime.powerState": string("poweredOn"),
                "runtime.connectionState": string("connected"),
                "config.hardware.device": values.cards(True),
                "guest.net": values.net(addresses) if addresses else None,
                "guest.toolsRunningStatus": (
                    values.TOOLS_RUNNING if addresses else values.TOOLS_STOPPED
                ),
            },
        )
        return vm

    def set(self, vm, properties):
        """Changes a VM's properties. A value of None unsets one."""
        with self.changing():
            merged = self.vms.get(vm, {}) | properties
            self.vms[vm] = {path: value for path, value in merged.items() if value}

    def expire(self):
        with self.changing():
            self.sessions.clear()

    def count(self, method):
        return sum(name == method for name, _ in self.calls)

    def wait_until(self, condition):
        with self._changed:
            assert self._changed.wait_for(condition, PATIENCE), [name for name, _ in self.calls]

    def serve(self, request, cookie, action):
        method = request.tag.rpartition("}")[2]
        with self.changing():
            self.calls.append((method, request))
            if self.replies[method]:
                return self.replies[method].pop(0)
            if method in self.always:
                return self.always[method]
            if method == "RetrieveServiceContent":
                about = f"<about>{fields(apiVersion=self.api_version)}</about>"
                return answer(method, about + fields(**{name: name for name in SERVICES}))
            if method == "Login":
                cookie = f'vmware_soap_session="secret-{next(self._keys)}"'
                self.sessions[cookie] = Session()
                return answer(method, "", headers={"Set-Cookie": f"{cookie}; Path=/; HttpOnly"})
            if cookie not in self.sessions:
                return fault("NotAuthenticated")
            if method == "WaitForUpdatesEx":
                return self._wait_for_updates(request, cookie)
            return self._serve_in_session(method, request, cookie, action)

    def _serve_in_session(self, method, request, cookie, action):
        session = self.sessions[cookie]
        if method == "CreateFilter":
            paths = {each.text for each in request.iterfind(".//{*}pathSet")}
            version = min(self.api_version, action.strip('"').rpartition("/")[2])
            if "guest.customizationInfo" in paths and version < "7.0.2":
                return fault("InvalidProperty")
            view = request.find(".//{*}obj").get("type")
            session.filters[view] = paths
            return answer(method, view)
        if method == "ModifyListView":
            session.followed |= {each.text for each in request.iterfind("{*}add")}
        elif method == "CancelWaitForUpdates":
            session.cancelled = session.waiting
        elif method == "Logout":
            del self.sessions[cookie]
        return answer(method, "object" if method.startswith("Create") else None)

    def _news(self, session):
        """Yields each change not yet sent to the session: (view type, VM, properties or None)."""
        for view, paths in session.filters.items():
            for vm in sorted(self.vms.keys() | {vm for _, vm in session.sent}):
                now = None
                if vm in self.vms and (view == "ContainerView" or vm in session.followed):
                    now = {path: value for path, value in self.vms[vm].items() if path in paths}
                if now != session.sent.get((view, vm)):
                    yield view, vm, now

    def _wait_for_updates(self, request, cookie):
        session = self.sessions[cookie]
        if int(request.findtext("{*}version") or 0) != session.version:
            return fault("InvalidCollectorVersion")

        seconds = int(request.findtext(".//{*}maxWaitSeconds"))
        withheld = "ContainerView" if self.slow_to_tell and seconds else None

        def current_news():
            return [each for each in self._news(session) if each[0] != withheld]

        def is_due():
            return current_news() or session.cancelled or cookie not in self.sessions

        session.waiting, session.cancelled = True, False
        self._changed.notify_all()
        self._changed.wait_for(is_due, seconds)
        session.waiting = False
        if cookie not in self.sessions:
            return fault("NotAuthenticated")
        if session.cancelled:
            return fault("RequestCanceled")
        if not (news := current_news()):
            return answer("WaitForUpdatesEx")

        session.version += 1
        page = "".join(self._tell(session, *each) for each in news[:PAGE])
        truncated = fields(truncated=str(len(news) > PAGE).lower())
        return answer("WaitForUpdatesEx", fields(version=session.version) + page + truncated)

    @staticmethod
    def _tell(session, view, vm, now):
        old = session.sent.get((view, vm))
        session.sent[view, vm] = now
        kind = "leave" if now is None else "enter" if old is None else "modify"
        changes = "" if now is None else "".join(change_sets(old or {}, now))
        update = f'{fields(kind=kind)}<obj type="VirtualMachine">{vm}</obj>{changes}'
        return f"<filterSet>{fields(filter=view)}<objectSet>{update}</objectSet></filterSet>"


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with contextlib.suppress(OSError):
            super().handle()

    def do_POST(self):
        document = ElementTree.fromstring(self.rfile.read(int(self.headers["Content-Length"])))
        request = document.find("{*}Body")[0]
        reply = self.server.script.serve(
            request, self.headers["Cookie"], self.headers["SOAPAction"]
        )
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        self.send_response(reply.status)
        for name, value in ({"Content-Length": len(body)} | reply.headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
