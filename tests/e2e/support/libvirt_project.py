"""Terraform projects that use the libvirt provider, and what they have made on the lab's host."""

import contextlib
import json
import os
import re
import signal
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from lab.tools import LabError, until, virsh
from support.paths import ROOT
from support.terraform import Project

TESTS = ROOT / "tests/e2e/terraform/libvirt"
PEER_STATES = TESTS / "peer-states"
EXAMPLE = ROOT / "examples/libvirt"
IMAGES = Path("/var/lib/libvirt/images")


def hcl(value):
    return json.dumps(value, default=str, ensure_ascii=False)


def domain(body, name="vm", *, running=False, memory=32):
    """Returns a libvirt_domain resource. By default it is not started, which saves a QEMU."""
    return f"""
        resource "libvirt_domain" "{name}" {{
          name    = "{name}"
          memory  = {memory}
          running = {hcl(running)}
          {body}
        }}"""


@dataclass(frozen=True)
class Error:
    text: str
    line: str
    """The line of the configuration that the error points at."""


class Errors(dict):
    """The errors among some diagnostics, by the address of their resource."""

    def __init__(self, diagnostics):
        for found in diagnostics:
            snippet = found.get("snippet", {})
            labels = re.findall(r'"([^"]*)"', snippet.get("context") or "")
            if found["severity"] == "error":
                error = Error(f"{found['summary']}\n{found['detail']}", snippet.get("code", ""))
                self[found.get("address") or ".".join(labels)] = error

    def expect(self, address, attribute, words):
        assert address in self, self
        assert re.search(rf"\b{attribute}\b *[={{]", self[address].line), self[address]
        assert words in self[address].text, self[address]


class LibvirtProject(Project):
    """A project for the libvirt provider. A `configuration` of None keeps the present main.tf."""

    def __init__(self, program, folder, environment):
        super().__init__(program, folder, environment)
        self.state_file = folder / "terraform.tfstate"

    @staticmethod
    def config(name):
        return (TESTS / f"configs/{name}.tf").read_text()

    def configure(self, configuration):
        return self.write(configuration + "\n") if configuration is not None else self

    def set(self, variable, value):
        self.environment[f"TF_VAR_{variable}"] = str(value)

    def skip_init(self):
        """Turns off `init` and the test's mirror, when `guestip terraform use` gives providers."""
        self._initialised = True
        del self.environment["TF_CLI_CONFIG_FILE"]

    def deploy(self, configuration):
        return self.configure(configuration).apply()

    def start_deploy(self, configuration):
        return self.configure(configuration).start_apply()

    def changes(self, configuration=None):
        """The plan's action for each resource, and for each output, that it would change."""
        changes = {}
        for message in self.configure(configuration).run("plan", "-json").json_lines():
            if message["type"] == "planned_change":
                changes[message["change"]["resource"]["addr"]] = message["change"]["action"]
            for name, output in message.get("outputs", {}).items():
                if output["action"] != "noop":
                    changes[f"output.{name}"] = output["action"]
        return changes

    def errors(self, configuration=None):
        """Runs an apply that must fail, and returns its errors."""
        messages = self.configure(configuration).apply("-json", status=1).json_lines()
        return Errors(message["diagnostic"] for message in messages if "diagnostic" in message)

    def validation_errors(self, configuration):
        return Errors(self.configure(configuration).diagnostics())

    def resources(self):
        return {address: instance["attributes"] for address, instance in self.instances().items()}

    def import_again(self, *addresses):
        """Forgets these resources, and imports them by their ids."""
        ids = {address: self.attributes(address)["id"] for address in addresses}
        self.run("state", "rm", *addresses)
        for address, identifier in ids.items():
            self.run("import", address, identifier)

    def kill(self, process, provider_too=False):
        """Kills Terraform, and waits until the provider that it had started has gone."""
        providers = self.provider_pids(process)
        assert providers
        if provider_too:
            # Terraform must have stopped first, or it could record the provider's death.
            process.send_signal(signal.SIGSTOP)
            os.waitid(os.P_PID, process.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
            for pid in providers:
                os.kill(pid, signal.SIGKILL)
        process.kill()
        until(lambda: not any(map(is_alive, providers)), "the provider to end")


def is_alive(pid):
    with contextlib.suppress(OSError):
        return bool(Path(f"/proc/{pid}/cmdline").read_bytes())
    return False


class Host:
    """Inspects the lab's libvirt. leftovers() is what has appeared since this object was made."""

    def __init__(self):
        self.before = self.inventory()

    def inventory(self):
        kinds = {"domain": "list", "network": "net-list", "pool": "pool-list"}
        found = {
            (kind, name.strip())
            for kind, command in kinds.items()
            for name in virsh(command, "--all", "--name").splitlines()
        }
        found |= {("volume", path.name) for path in IMAGES.iterdir()}
        return found | {("reservation", entry[2]) for entry in self.reservations("default")}

    def leftovers(self):
        return self.inventory() - self.before

    def records(self):
        """The UUIDs of the secrets in which the provider keeps its records."""
        return [line.split()[0] for line in virsh("secret-list").splitlines()]

    def remove(self, leftovers):
        commands = {
            "domain": [["destroy"], ["undefine", "--nvram", "--snapshots-metadata"]],
            "network": [["net-destroy"], ["net-undefine"]],
            "pool": [["pool-destroy"], ["pool-undefine"]],
        }
        for kind, name in leftovers:
            if kind == "volume":
                (IMAGES / name).unlink()
            elif kind == "reservation":
                virsh(
                    "net-update",
                    "default",
                    "delete",
                    "ip-dhcp-host",
                    f"<host ip='{name}'/>",
                    "--live",
                    "--config",
                )
            for command in commands.get(kind, []):
                with contextlib.suppress(LabError):
                    virsh(*command, name)

    def domain(self, name):
        return ElementTree.fromstring(virsh("dumpxml", "--inactive", name))

    def network(self, name):
        return ElementTree.fromstring(virsh("net-dumpxml", name))

    def is_connected(self, domain, network):
        """Whether a running domain's NICs are all on the network's bridge, and up."""
        bridge = self.network(network).find("bridge").get("name")
        nics = ElementTree.fromstring(virsh("dumpxml", domain)).findall("devices/interface")
        return all(
            Path(f"/sys/class/net/{bridge}/brif/{nic.find('target').get('dev')}").exists()
            and nic.find("link[@state='down']") is None
            for nic in nics
        )

    def reservations(self, network):
        entries = self.network(network).findall("ip/dhcp/host")
        return [(entry.get("mac"), entry.get("name"), entry.get("ip")) for entry in entries]
