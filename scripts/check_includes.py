#!/usr/bin/python3
"""Checks that each folder of src/ includes only the headers that it may.

docs/development/architecture.md draws the same tree.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[1] / "src"
PUBLIC = ["guestip.h", "guestip-autoptr.h"]
CONTRACT = ["hypervisors/backend.h", "loop", "core", "guestip.h"]
BACK_END = [*CONTRACT, "hypervisors", "hypervisors/agent"]
PROVIDER = ["terraform/plugin", "terraform/wait", *PUBLIC]

# What each folder may include besides its own headers and util/. A subfolder that is not named here
# is a part of its parent.
ALLOWED: dict[str, list[str]] = {
    "util": [],
    "loop": [],
    "core": [],
    "http": ["loop"],
    "wire": ["loop", "core"],
    "hypervisors": ["loop", "core", "guestip.h"],
    "hypervisors/agent": CONTRACT,
    "hypervisors/libvirt": [*BACK_END, "wire", "hypervisors/libvirt/connect"],
    "hypervisors/libvirt/connect": ["loop/resources.h"],
    "hypervisors/proxmox": [*BACK_END, "wire", "hypervisors/proxmox/api"],
    "hypervisors/proxmox/api": ["loop", "http"],
    "hypervisors/qga": BACK_END,
    "hypervisors/vsphere": [*BACK_END, "http"],
    "engine": CONTRACT,
    "api": [*CONTRACT, "engine", *PUBLIC],
    "cli": PUBLIC,
    "terraform/plugin": [],
    "terraform/protocol": ["terraform/plugin"],
    "terraform/wait": ["terraform/plugin", *PUBLIC],
    "terraform/images": [],
    "terraform/providers/guestip": PROVIDER,
    "terraform/providers/front": [*PROVIDER, "terraform/protocol"],
    "terraform/providers/libvirt": [
        *PROVIDER,
        "terraform/images",
        "hypervisors/libvirt/connect",
        "http/system-roots.h",
    ],
    "terraform/providers/telmate": [
        *PROVIDER,
        "terraform/images",
        "hypervisors/proxmox/api",
        "loop",
    ],
    "terraform": [
        "loop",
        "terraform/plugin",
        "terraform/protocol",
        "terraform/providers/front",
        "terraform/providers/guestip",
    ],
    "guestip": ["hypervisors/backend.h", "terraform/plugin", "terraform/providers/telmate"],
    "archive": [],
}

# A build can leave these libraries out, as `make demo` does. Each is listed by the start of its
# headers' names, with the folders that are left out along with it.
OPTIONAL_LIBRARIES = {
    "curl/": ("http/", "terraform/"),
    "libmnl/": ("wire/",),
    "libvirt/": ("hypervisors/libvirt/", "terraform/providers/libvirt/"),
    "libxml/": ("util/xml.", "hypervisors/libvirt/", "hypervisors/vsphere/", "terraform/"),
    **dict.fromkeys(["archive", "libexslt/", "libxslt/", "msgpack", "zlib"], ("terraform/",)),
    **dict.fromkeys(["nghttp2/", "openssl/", "protobuf-c/"], ("terraform/",)),
}


def folder_of(path: Path) -> str | None:
    return next((str(parent) for parent in path.parents if str(parent) in ALLOWED), None)


def includes(file: Path) -> list[str]:
    return re.findall(r'^#\s*include ["<](.+)[">]', file.read_text(), re.MULTILINE)


def own_includes(file: Path) -> Iterator[str]:
    """Leaves out the headers of the system, and those that the build generates."""
    for name in includes(file):
        if (file.parent / name).is_file() and name not in PUBLIC:
            yield str((file.parent / name).resolve().relative_to(SOURCE))
        elif (SOURCE / name).is_file() or name in PUBLIC:
            yield name


def find_problems(file: Path) -> Iterator[str]:
    folder = folder_of(file.relative_to(SOURCE))
    if folder is None:
        yield f"its folder is not listed in {Path(__file__).name}"
        return
    allowed = {folder, "util", *ALLOWED[folder]}
    for header in own_includes(file):
        if header not in allowed and folder_of(Path(header)) not in allowed:
            yield f"src/{folder}/ may not include {header}"
    for library, users in OPTIONAL_LIBRARIES.items():
        is_used = any(header.startswith(library) for header in includes(file))
        if is_used and not str(file.relative_to(SOURCE)).startswith(users):
            yield f"it is also built without the library of <{library}...>"


def main() -> int:
    files = sorted(SOURCE.glob("*/**/*.[ch]"))
    problems = [
        f"{file.relative_to(SOURCE.parent)}: {problem}"
        for file in files
        for problem in find_problems(file)
    ]
    for problem in problems:
        print(problem)
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
