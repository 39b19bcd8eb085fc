"""Helpers for tests of the front, which is guestip standing between Terraform and a provider.

The provider behind the front is called the upstream provider.
"""

import json
import re
import shlex

from support.terraform import PROVIDER, children_of
from support.upstream import PLATFORM

ALONE = {"WITHOUT_FRONT": "1"}
"""In a command's environment, this makes it run the upstream provider by itself."""


def put_front_before(project, fronted, program):
    """Installs `program` as the project's provider, behind the front for `fronted`, such as bpg."""
    name = "proxmox" if fronted in ("bpg", "telmate") else fronted
    source = f"example.org/upstream/{name}"
    folder = project.mirror / source / "1.0.0" / PLATFORM
    folder.mkdir(parents=True, exist_ok=True)

    # A script stands in for the large programs, since each command hashes all of this folder.
    front, upstream = shlex.quote(str(PROVIDER)), shlex.quote(str(program))
    launcher = folder / f"terraform-provider-{name}"
    launcher.write_text(
        f'#!/bin/sh\n[ -z "$WITHOUT_FRONT" ] || exec {upstream}\n'
        f"exec {front} front {fronted} {upstream}\n"
    )
    launcher.chmod(0o755)

    declaration = {"terraform": {"required_providers": {name: {"source": source}}}}
    project.write(json.dumps(declaration), "providers.tf.json")
    return project


def configure(project, text):
    """Writes the configuration. Project.write() would declare guestip's own providers for it."""
    return project.write(text, "resources.tf")


def front_and_upstream(process):
    """Returns the pids of a running command's one front, and of the provider behind it."""
    (front,) = children_of(process.pid)
    (upstream,) = children_of(front)
    return front, upstream


def writes(pve, since=0):
    """Returns the requests that changed each VM, as text and by VM id, with the MACs masked."""
    found = {}
    for request in pve.requests[since:]:
        if request.method != "GET" and not request.matches("/(monitor|ticket)$"):
            sent = request.parameters
            vm = sent.get("newid") or sent.get("vmid") or re.search(r"/(\d+)", request.path)[1]
            text = f"{request.method} {request.path} {sorted(sent.items())}"
            found.setdefault(vm, []).append(re.sub("BC:24:11[0-9A-F:]+", "MAC", text))
    return found
