"""The library exports just what its header declares, and keeps every symbol it has released."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from support.paths import BUILD, ROOT

pytestmark = pytest.mark.plain

LIBRARY = BUILD / "src/libguestip.so.0"
BACK_ENDS = ["libvirt", "proxmox", "qga", "vsphere"]
HEADER = ROOT / "include/guestip.h"


def symbols(path, which="--defined-only"):
    listing = subprocess.check_output(["nm", "--dynamic", which, path], text=True)
    return {line.split()[-1] for line in listing.splitlines() if line.split()[-2] != "A"}


def test_released_symbols_stay_and_new_ones_are_recorded():
    recorded = Path(__file__).with_name("released-symbols.txt").read_text().split()
    assert symbols(LIBRARY) == set(recorded)


def test_exports_are_those_of_the_header():
    declared = re.findall(r"GUESTIP_API [^;(]*?\b(guestip_\w+)\(", HEADER.read_text())
    assert {name.partition("@")[0] for name in symbols(LIBRARY)} == set(declared)


def test_modules_export_only_their_table():
    modules = list(BUILD.glob("src/guestip/*.so"))
    assert modules
    for module in modules:
        assert symbols(module) == {"guestip_module"}, module


def test_all_sources_link_into_one_program(tmp_path):
    """No external name is defined twice, so each can be searched for, and linked statically."""
    wanted = re.compile(
        r"(src|guestip\.p)/(?!guestip/|archive/|cli/reference/|.*guestip\.p/main\.c)"
    )
    commands = json.loads((BUILD / "compile_commands.json").read_text())
    chosen = [each["output"] for each in commands if wanted.match(each["output"])]
    dependencies = json.loads((BUILD / "meson-info/intro-dependencies.json").read_text())
    libraries = [flag for each in dependencies for flag in each["link_args"]]

    program = tmp_path / "program"
    subprocess.run(["cc", *chosen, *libraries, "-ldl", "-o", program], cwd=BUILD, check=True)
    assert subprocess.check_output([program, "--version"], text=True).startswith("guestip ")


def test_it_never_prints_exits_or_handles_signals():
    forbidden = r"_?exit|(__)?v?f?printf(_chk)?|f?puts|perror|g_print(err)?|signal|sigaction|stderr"
    for path in [LIBRARY, *(BUILD / f"src/guestip/{name}.so" for name in BACK_ENDS)]:
        used = {name.partition("@")[0] for name in symbols(path, "--undefined-only")}
        assert not {name for name in used if re.fullmatch(forbidden, name)}, path


@pytest.mark.parametrize("standard", ["c99", "c11"])
def test_header_stands_alone(standard):
    flags = [f"-std={standard}", "-Wall", "-Wextra", "-pedantic", "-Werror", "-fsyntax-only"]
    subprocess.run(["cc", *flags, "-x", "c", HEADER], check=True)


def test_cpp_links_and_can_hold_the_values_of_later_releases(tmp_path):
    compiler = shutil.which("clang") or pytest.skip("needs clang")
    enumerations = re.findall(r"^} (Guestip\w+);", HEADER.read_text(), re.MULTILINE)
    assert enumerations
    # Braces take a number only if the enumeration's type is fixed.
    values = "".join(f"{name} later_{name}{{ 1000 }};\n" for name in enumerations)
    source = tmp_path / "program.cpp"
    source.write_text(f'#include "{HEADER}"\n{values}int main() {{ return !guestip_version(); }}\n')
    flags = ["-std=c++17", "-Wall", "-Wextra", "-pedantic", "-Werror"]
    subprocess.run([compiler, *flags, source, LIBRARY, "-o", tmp_path / "program"], check=True)
