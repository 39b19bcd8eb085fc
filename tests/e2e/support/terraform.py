"""A Terraform project that runs the providers of the build under test, offline."""

import contextlib
import json
import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from support.paths import BUILD, ROOT
from support.process import Process, Result

PROVIDER = BUILD / "src/terraform/terraform-provider-guestip"


def find_program(name):
    """The path of `tofu` or `terraform`. Skips the test if there is none."""
    return shutil.which(name) or pytest.skip(f"{name} is not on PATH: use scripts/with-tools")


def flowed(result):
    """Returns all of a run's output on one line, since Terraform and OpenTofu wrap messages."""
    return " ".join((result.stdout + result.stderr).split())


def leaves(value, path=()):
    """Returns each scalar in a JSON value by its path, except null, false, 0 and empty text."""
    if not isinstance(value, dict | list):
        return {path: value} if value else {}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return {at: leaf for key, item in items for at, leaf in leaves(item, (*path, key)).items()}


def children_of(pid):
    """Returns the pids of a process's children, which Linux lists for each of its threads."""
    children = []
    for thread in Path(f"/proc/{pid}/task").iterdir():
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):  # The thread has ended.
            children += map(int, (thread / "children").read_text().split())
    return children


class Project:
    """A folder with a configuration. Commands check their exit status unless `status` is None."""

    def __init__(self, program, folder, environment):
        self.program = program
        self.folder = folder
        self.mirror = folder.with_name(folder.name + "-mirror")
        self.processes = []
        self._initialised = False

        folder.mkdir(parents=True, exist_ok=True)
        install = [ROOT / "scripts/install-launchers", self.mirror]
        subprocess.run(install, check=True, stdout=subprocess.DEVNULL)
        # With no `direct` method, no registry is ever asked.
        settings = self.mirror / "settings.tfrc"
        settings.write_text(
            f'provider_installation {{\n  filesystem_mirror {{ path = "{self.mirror}" }}\n}}\n'
        )
        self.environment = environment | {
            "CHECKPOINT_DISABLE": "1",
            "GOGC": "400",  # these runs are short, and collecting less often saves CPU
            "GUESTIP_TERRAFORM_PROVIDER": str(PROVIDER),
            "G_DEBUG": "fatal-criticals",
            "TF_CLI_ARGS": "-no-color",
            "TF_CLI_CONFIG_FILE": str(settings),
            "TF_IN_AUTOMATION": "1",
            "TF_INPUT": "0",
        }

    def write(self, text, name="main.tf"):
        """Writes a file. Providers that main.tf uses and does not declare are declared as ours."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        if name == "main.tf" and "required_providers" not in text:
            used = set(re.findall(r'(?:(?:resource|data|provider) "|provider::)([a-z]+)', text))
            self.require(*sorted(used & {"guestip", "libvirt", "proxmox"}))
        return self

    def require(self, *names):
        sources = {name: {"source": f"terraform.local/guestip/{name}"} for name in names}
        text = json.dumps({"terraform": {"required_providers": sources}})
        path = self.folder / "providers.tf.json"
        if not path.exists() or path.read_text() != text:
            path.write_text(text)
            self._initialised = False

    def start(self, *args, env=None):
        """Starts a command in a process group of its own, after `init` if that is due."""
        if args[0] == "init":
            self._initialised = True
        elif not self._initialised:
            self.run("init")
        process = Process(
            [self.program, *args],
            cwd=self.folder,
            env=self.environment | (env or {}),
            start_new_session=True,
        )
        self.processes.append(process)
        return process

    def run(self, *args, status=0, env=None) -> Result:
        process = self.start(*args, env=env)
        result = process.finish()
        assert status in (None, result.returncode), f"expected status {status}:\n{process}"
        return result

    def apply(self, *args, **options):
        return self.run("apply", "-auto-approve", *args, **options)

    def start_apply(self, *args, **options):
        return self.start("apply", "-auto-approve", *args, **options)

    def destroy(self, *args, **options):
        return self.run("destroy", "-auto-approve", *args, **options)

    def assert_no_changes(self, *args, **options):
        """Asserts that a plan, with its refresh, is empty."""
        return self.run("plan", "-detailed-exitcode", *args, **options)

    def assert_reads(self, state, may_change=()):
        """Asserts that a stored state gives an empty plan, and that a refresh loses no value."""

        def values():
            found = leaves({key: each["attributes"] for key, each in self.instances().items()})
            return {
                path: value for path, value in found.items() if set(path).isdisjoint(may_change)
            }

        self.write(state, "terraform.tfstate")
        stored = values()
        self.assert_no_changes()
        self.apply("-refresh-only")
        refreshed = values()
        lost = {p: (v, refreshed.get(p)) for p, v in stored.items() if refreshed.get(p) != v}
        assert not lost, lost

    def plan(self, *args, **options):
        """Returns the planned actions, such as {"a.b": ["delete", "create"]}, without no-ops."""
        events = self.run("plan", "-json", *args, **options).json_lines()
        changes = [event["change"] for event in events if event["type"] == "planned_change"]
        actions = {change["resource"]["addr"]: change["action"] for change in changes}
        return {
            address: ["delete", "create"] if action == "replace" else [action]
            for address, action in actions.items()
            if action not in ("noop", "move", "import")
        }

    def diagnostics(self):
        """What `validate` says: dicts with "severity", "summary", "detail" and "range"."""
        return json.loads(self.run("validate", "-json", status=None).stdout)["diagnostics"]

    def state(self):
        path = self.folder / "terraform.tfstate"
        text = path.read_text() if path.exists() else ""
        return json.loads(text) if text else {"resources": [], "outputs": {}}

    def outputs(self):
        return {name: output["value"] for name, output in self.state()["outputs"].items()}

    def instances(self):
        """The state's instances, with "attributes" and perhaps "status", by address."""
        found = {}
        for resource in self.state()["resources"]:
            prefix = f"{resource['module']}." if "module" in resource else ""
            prefix += "data." if resource["mode"] == "data" else ""
            for instance in resource["instances"]:
                key = f"[{json.dumps(instance['index_key'])}]" if "index_key" in instance else ""
                found[f"{prefix}{resource['type']}.{resource['name']}{key}"] = instance
        return found

    def attributes(self, address):
        return self.instances()[address]["attributes"]

    def is_tainted(self, address):
        return self.instances()[address].get("status") == "tainted"

    @staticmethod
    def interrupt(process):
        """Sends SIGINT as Ctrl-C in a terminal does: to the command and to its providers."""
        os.killpg(process.pid, signal.SIGINT)

    @staticmethod
    def provider_pids(process):
        """Returns the pids of the providers that a running command has started."""
        return children_of(process.pid)

    def close(self):
        for process in self.processes:
            process.kill()
        for process in self.processes[-3:]:
            print(process)  # pytest shows it if the test failed
