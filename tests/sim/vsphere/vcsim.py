"""Runs govmomi's simulator, and changes its VMs through the API as an administrator would."""

import fcntl
import hashlib
import http.client
import os
import re
import shutil
import ssl
import subprocess
from pathlib import Path
from xml.etree import ElementTree
from xml.sax.saxutils import escape

from sim.vsphere.values import TOOLS_RUNNING, envelope, fields, net

USER = "guestip"
PASSWORD = "p<a&s'\"]]>ß"
SOURCE = Path(__file__).with_name("main.go")
GOPATH = Path("/usr/share/gocode")


class Unavailable(Exception):
    pass


def program():
    """Returns $GUESTIP_VCSIM, or else the program of main.go, which is built into the cache."""
    if chosen := os.environ.get("GUESTIP_VCSIM"):
        return Path(chosen)
    library = GOPATH / "src/github.com/vmware/govmomi/simulator/simulator.go"
    if not shutil.which("go") or not library.exists():
        raise Unavailable("vcsim needs golang-go and golang-github-vmware-govmomi-dev")

    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    cache = Path(os.environ.get("GUESTIP_CACHE") or home / "guestip")
    cache.mkdir(parents=True, exist_ok=True)
    digest = hashlib.sha256(SOURCE.read_bytes() + library.read_bytes()).hexdigest()
    path = cache / f"vcsim-{digest[:12]}"
    settings = {"GO111MODULE": "off", "GOPATH": str(GOPATH), "CGO_ENABLED": "0", "GOFLAGS": ""}
    with open(cache / "vcsim.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not path.exists():
            partial = path.with_suffix(".part")
            no_debug_info = ["-gcflags=all=-dwarf=false", "-ldflags=-w"]
            build = ["go", "build", *no_debug_info, "-o", partial, SOURCE]
            subprocess.run(build, env=os.environ | settings, check=True)
            partial.rename(path)
    return path


class Vcsim:
    """A vCenter, or an ESXi host, whose VMs are on and have no Tools running."""

    def __init__(self, authority, vms=2, esx=False):
        certificate = authority.issue()
        self.ca_file = authority.certificate.path
        command = [program(), "-l", "127.0.0.1:0", "-vm", str(vms), "-cluster", "0", "-stdinexit"]
        command += ["-tlscert", certificate.path, "-tlskey", certificate.key]
        command += ["-username", USER, "-password", PASSWORD, *(["-esx"] if esx else [])]
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )
        self.port = int(re.search(rb":(\d+)/sdk", self._process.stdout.readline())[1])
        context = ssl.create_default_context(cafile=self.ca_file)
        self._http = http.client.HTTPSConnection("127.0.0.1", self.port, context=context)
        self._cookie = ""

        content = self.call("RetrieveServiceContent", ("ServiceInstance", "ServiceInstance"))
        self._services = {
            each.tag.rpartition("}")[2]: (each.get("type"), each.text) for each in content
        }
        login = fields(userName=USER, password=PASSWORD)
        self._key = self.call("Login", self._services["sessionManager"], login).findtext("{*}key")
        self.folder = "/ha-datacenter/vm" if esx else "/DC0/vm"
        self.names = [f"{'ha-host' if esx else 'DC0_H0'}_VM{n}" for n in range(vms)]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._http.close()
        self._process.communicate(b"\n", timeout=60)

    def call(self, method, this, arguments=""):
        target = f'<_this type="{this[0]}">{escape(this[1])}</_this>'
        body = envelope(f'<{method} xmlns="urn:vim25">{target}{arguments}</{method}>')
        self._http.request("POST", "/sdk", body.encode(), {"Cookie": self._cookie})
        response = self._http.getresponse()
        text = response.read()
        assert response.status == 200, text
        self._cookie = response.getheader("Set-Cookie", self._cookie).partition(";")[0]
        return ElementTree.fromstring(text).find(".//{*}returnval")

    def get(self, this, path):
        spec = f"<propSet>{fields(type=this[0], pathSet=path)}</propSet>"
        spec += f'<objectSet><obj type="{this[0]}">{escape(this[1])}</obj></objectSet>'
        collector = self._services["propertyCollector"]
        found = self.call("RetrieveProperties", collector, f"<specSet>{spec}</specSet>")
        return found.find(".//{*}val")

    def vm(self, name):
        """Returns the managed object reference of a VM, which the other methods take."""
        path = fields(inventoryPath=f"{self.folder}/{name}")
        found = self.call("FindByInventoryPath", self._services["searchIndex"], path)
        return "VirtualMachine", found.text

    def task(self, method, vm, arguments=""):
        task = "Task", self.call(f"{method}_Task", vm, arguments).text
        while (state := self.get(task, "info.state").text) in ("queued", "running"):
            pass
        assert state == "success", f"{method} ended as {state}"

    def set(self, vm, properties):
        options = "".join(
            f'<extraConfig xsi:type="OptionValue"><key>SET.{path}</key>'
            f'<value xsi:type="{kind}">{content}</value></extraConfig>'
            for path, (kind, content) in properties.items()
        )
        self.task("ReconfigVM", vm, f"<spec>{options}</spec>")

    def report(self, vm, *addresses):
        """Makes VMware Tools run, and report these addresses on the VM's one NIC."""
        devices = self.get(vm, "config.hardware.device")
        card = next(each for each in devices if each.find("{*}macAddress") is not None)
        identity = fields(
            macAddress=card.findtext("{*}macAddress"),
            connected="true",
            deviceConfigId=card.findtext("{*}key"),
        )
        kind, content = net(addresses)
        content = re.sub("<macAddress>.*</deviceConfigId>", identity, content)
        self.set(vm, {"guest.net": (kind, content), "guest.toolsRunningStatus": TOOLS_RUNNING})

    def other_sessions(self):
        sessions = self.get(self._services["sessionManager"], "sessionList")
        return [key for each in sessions if (key := each.findtext("{*}key")) != self._key]

    def end_other_sessions(self):
        keys = "".join(fields(sessionId=key) for key in self.other_sessions())
        self.call("TerminateSession", self._services["sessionManager"], keys)
