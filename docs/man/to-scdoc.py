#!/usr/bin/env python3
"""Makes a man page from pages of the manual, so that nothing is written twice.

Usage: to-scdoc.py SCDOC VERSION guestip.1|libguestip.3 PAGE...

It knows only the Markdown that those pages use. The first page is the description, and its first
block of code the synopsis; each further page is a section.
"""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

HEAD = """{name}({section}) "guestip {version}"

# NAME

{name} - wait until a virtual machine has a usable IP address"""

SEE_ALSO = {
    "guestip.1": "*libguestip*(3), *virsh*(1), *qemu-ga*(8)",
    "libguestip.3": "*guestip*(1). The header, _guestip.h_, documents each call.",
}
MANUAL = (
    "The whole manual, with a tutorial, the hypervisors, recipes and the Terraform providers"
    " (*terraform-provider-guestip*), is the folder _docs_ of guestip's source."
    " The Debian package has it in _/usr/share/doc/guestip_."
)


def escape(text: str) -> str:
    return re.sub(r"([\\*_])", r"\\\1", text)


def inline(text: str) -> str:
    """Code and strong text become bold, and a link becomes its words."""
    text = re.sub(r"\[(`[^`]+`|[^]`]+)\]\([^)]+\)", r"\1", text)
    parts = re.split(r"`([^`]+)`|\*\*([^*]+)\*\*", text)
    return "".join(
        f"*{escape(part)}*" if index % 3 else escape(part)
        for index, part in enumerate(parts)
        if part
    )


def paragraph(text: str) -> str:
    """scdoc gives some characters a meaning at the start of a line."""
    return re.sub(r"^([-.#;|\[\]:])", r"\\\1", inline(" ".join(text.split())))


def table(text: str) -> str:
    """Each row becomes a term and its definition: a terminal is too narrow for columns."""
    headings, _, *rows = (line.strip("| ").split(" | ") for line in text.splitlines())
    entries = []
    for term, *cells in rows:
        if len(cells) > 1:
            cells = [
                f"{heading}: {cell.removesuffix('.')}"
                for heading, cell in zip(headings[1:], cells, strict=True)
            ]
        entries.append(f"{paragraph(term)}\n\t{paragraph('; '.join(cells))}")
    return "\n\n".join(entries)


def convert(page: str, is_first: bool) -> Iterator[str]:
    for block in re.findall(r"^```.*?^```|^\S.*?(?=\n\n|\n?\Z)", page, re.MULTILINE | re.DOTALL):
        marker, _, rest = block.partition(" ")
        if block.startswith("```"):
            yield "\n".join(["```", *block.replace("\\", "\\\\").splitlines()[1:]])
        elif marker == "<!--":
            continue
        elif marker == "#":
            yield "# SYNOPSIS" if is_first else f"# {rest.upper()}"
        elif marker == "##" and is_first:
            yield f"# {rest.upper()}"
        elif marker in ("##", "###"):
            yield f"## {rest.replace('`', '')}"
        elif marker == "|":
            yield table(block)
        elif marker in ("-", "1."):
            items = re.split(r"^(?:-|\d+\.) ", block, flags=re.MULTILINE)[1:]
            yield "\n".join(f"{marker[-1]} {paragraph(item)}" for item in items)
        else:
            yield paragraph(block)


def main(scdoc: str, version: str, file: str, *pages: str) -> None:
    name, section = file.split(".")
    blocks = [HEAD.format(name=name, section=section, version=version)]
    for index, page in enumerate(pages):
        blocks += convert(Path(page).read_text(encoding="utf-8"), is_first=index == 0)
    synopsis = next(block for block in blocks if block.startswith("```"))
    blocks.remove(synopsis)
    blocks[2:2] = [synopsis, "# DESCRIPTION"]
    blocks += ["# SEE ALSO", SEE_ALSO[file], MANUAL]
    subprocess.run([scdoc], input="\n\n".join(blocks).encode() + b"\n", check=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
