#!/usr/bin/python3
"""Writes docs/reference/ from the providers' own tables.

usage: scripts/terraform_reference.py [--check] [PROVIDER]...
"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / os.environ.get("GUESTIP_BUILD", "build")
REFERENCE = ROOT / "docs/reference"
NOTICE = "<!-- Made by scripts/terraform_reference.py from the provider's tables. Do not edit. -->"

Row = dict[str, Any]


def code(words: list[str], joint: str = ", ") -> str:
    return joint.join(f"`{word}`" for word in words)


def type_name(notation: Any) -> str:
    if isinstance(notation, str):
        return "any" if notation == "dynamic" else notation
    kind, inner, *_ = notation
    return "object" if kind == "object" else f"{kind}({type_name(inner)})"


def kind_of(row: Row) -> str:
    if "type" in row:
        return type_name(row["type"])
    if row["block"] == "single" or row.get("max_items") == 1:
        return "block"
    return f"blocks, at most {row['max_items']}" if "max_items" in row else "blocks"


def is_result(row: Row) -> bool:
    return "computed" in row and "optional" not in row


def remarks(row: Row) -> str:
    """Returns an attribute's description, followed by sentences on its default and limits."""
    notes = [
        "**Required.**" if "required" in row else "",
        f"**Deprecated.** {row['deprecated']}" if "deprecated" in row else "",
        row.get("doc", ""),
        f"One of {code(row['one_of'])}." if "one_of" in row else "",
        f"From {row.get('min', 0)} to {row['max']}." if "max" in row else "",
        f"At least {row['min']}." if "min" in row and "max" not in row else "",
        f"If not set, from {code(row['env'], ' or ')}." if "env" in row else "",
        f"Default: `{json.dumps(row['default'])}`." if "default" in row else "",
        f"Not with {code(row['conflicts'], ' or ')}." if "conflicts" in row else "",
        "Sensitive." if "sensitive" in row else "",
        "A change replaces the resource." if "replaces" in row else "",
        "Adding or removing one replaces the resource." if "count_replaces" in row else "",
    ]
    return " ".join(" ".join(notes).split()).replace("|", "\\|")


def table(heading: str, rows: list[Row]) -> list[str]:
    lines = [f"| `{row['name']}` | {kind_of(row)} | {remarks(row)} |" for row in rows]
    return ["\n".join([f"| {heading} | type | |", "|---|---|---|", *lines])] if rows else []


def refusals(rows: list[Row]) -> list[str]:
    names = [
        f"`{row['name']}`"
        + (f" (default `{json.dumps(row['default'])}`)" if "default" in row else "")
        for row in rows
    ]
    return [f"Not built, and refused unless empty or at the default: {', '.join(names)}."] * bool(
        rows
    )


def attribute_tables(rows: list[Row]) -> list[str]:
    built = [row for row in rows if "not_built" not in row]
    arguments = [row for row in built if not is_result(row)]
    heading = "argument" if any({"required", "optional"} & set(row) for row in rows) else "member"
    return [
        *table(heading, arguments),
        *table("result", [row for row in built if is_result(row)]),
        *refusals([row for row in rows if "not_built" in row]),
    ]


def collect_nested(rows: list[Row], prefix: str, found: dict[str, list[str]]) -> None:
    """Groups the paths of nested tables by their text, since some occur dozens of times."""
    for row in rows:
        if row.get("attributes") and "not_built" not in row:
            text = "\n\n".join(attribute_tables(row["attributes"]))
            found.setdefault(text, []).append(prefix + row["name"])
            collect_nested(row["attributes"], f"{prefix}{row['name']}.", found)


def all_tables(rows: list[Row], level: str = "##") -> list[str]:
    nested: dict[str, list[str]] = {}
    collect_nested(rows, "", nested)
    parts = attribute_tables(rows)
    for text, (first, *others) in nested.items():
        parts += [f"{level} `{first}`", text]
        if others:
            parts.append(f"The same goes for {code(others)}.")
    return parts


def page(title: str, *parts: str) -> str:
    return "\n\n".join(part for part in (NOTICE, f"# {title}", *parts) if part) + "\n"


def resource_page(resource: Row, kind: str) -> str:
    parts = [resource.get("doc", ""), *all_tables(resource["attributes"])]
    if "importable" in resource:
        parts += ["## Import", resource.get("import_doc", "By its `id`.")]
    return page(f"`{resource['name']}` ({kind})", *parts)


def function_page(function: Row, provider: str) -> str:
    names = ", ".join(row["name"] for row in function["attributes"])
    return page(
        f"`{function['name']}` (function)",
        f"    provider::{provider}::{function['name']}({names}) {type_name(function['returns'])}",
        function["doc"],
        *table("parameter", function["attributes"]),
    )


def without_replacing(rows: list[Row]) -> list[Row]:
    """Drops "replaces" from the rows of a data source, which may share them with a resource."""
    return [{key: value for key, value in row.items() if key != "replaces"} for row in rows]


def read_tables(name: str) -> Any:
    command = [str(BUILD / "src/terraform/terraform-provider-guestip"), "--schema", name]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def fronted_resource(resource: Row) -> list[str]:
    """The section on one VM resource of a provider that guestip stands in front of."""
    outputs, unrelated = resource["outputs"], resource["unrelated_to_addresses"]
    return [
        f"## `{resource['name']}`",
        resource["doc"],
        f"guestip's wait sets these outputs of the provider: {code(outputs)}." if outputs else "",
        f"Every change is followed by a wait, except a change to {code(unrelated)}."
        if unrelated
        else "Every change is followed by a wait.",
        *all_tables(resource["attributes"], "###"),
    ]


def upstream_page(upstream: Row) -> str:
    parts = [
        "This page lists what guestip adds to the provider. [The front](README.md) explains how "
        "that works for every provider.",
        upstream["doc"],
    ]
    for resource in upstream["resources"]:
        parts += fronted_resource(resource)
    if upstream["attributes"]:
        parts += ["## The provider's block", *all_tables(upstream["attributes"])]
    return page(f"In front of `{upstream['source']}`", *parts)


def front_pages() -> dict[str, str]:
    front = read_tables("front")
    pages = {f"{each['name']}.md": upstream_page(each) for each in front["upstreams"]}
    links = [
        f"- [`{each['source']}`]({each['name']}.md): "
        + code([resource["name"] for resource in each["resources"]])
        for each in front["upstreams"]
    ]
    pages["README.md"] = page("The front", front["doc"], "## Providers", "\n".join(links))
    return pages


def provider_pages(name: str) -> dict[str, str]:
    provider = read_tables(name)

    pages = {
        f"{each['name']}.md": resource_page(each, "resource") for each in provider["resources"]
    }
    for each in provider["data_sources"]:
        source = each | {"attributes": without_replacing(each["attributes"])}
        pages[f"data-{each['name']}.md"] = resource_page(source, "data source")
    for each in provider["functions"]:
        pages[f"function-{each['name']}.md"] = function_page(each, name)

    links = [f"- [{text.splitlines()[2][2:]}]({file})" for file, text in pages.items()]
    pages["README.md"] = page(
        f"`terraform.local/guestip/{name}`",
        provider.get("doc", ""),
        "\n".join(links),
        "## The provider's block",
        *all_tables(provider["attributes"]),
    )
    return pages


def main() -> int:
    parser = argparse.ArgumentParser(description="Writes the providers' reference pages.")
    parser.add_argument("--check", action="store_true", help="only name the pages that are stale")
    parser.add_argument("providers", nargs="*", default=["guestip", "libvirt", "proxmox", "front"])
    arguments = parser.parse_args()

    stale = False
    for name in arguments.providers:
        pages = front_pages() if name == "front" else provider_pages(name)
        wanted = {REFERENCE / name / file: text for file, text in pages.items()}
        present = {path: path.read_text("utf-8") for path in (REFERENCE / name).glob("*.md")}
        for path in sorted(wanted | present):
            if wanted.get(path) == present.get(path):
                continue
            if arguments.check:
                stale = True
                print(f"{path.relative_to(ROOT)} is stale: run {parser.prog} {name}")
            elif path in wanted:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(wanted[path], "utf-8")
            else:
                path.unlink()
    return int(stale)


if __name__ == "__main__":
    sys.exit(main())
