"""guestip as users install it, on a throwaway copy of this machine, with a real guest.

These tests use the last commit, not the working tree.
"""

import pytest

from lab import Lab
from support.machines import overlay_machine
from support.paths import ROOT

pytestmark = [pytest.mark.long, pytest.mark.plain]

# This uses TCP, because on its socket libvirtd refuses a user who exists only in the copy.
TARGET = f"{Lab.remote_uri}#web"
PROJECT = """
terraform {
  required_providers {
    guestip = { source = "terraform.local/guestip/guestip" }
    libvirt = { source = "terraform.local/guestip/libvirt" }
    proxmox = { source = "terraform.local/guestip/proxmox" }
  }
}
resource "guestip_wait" "web" {
  uri = "URI"
  vm  = "web"
}
output "address" { value = guestip_wait.web.address }
""".replace("URI", Lab.remote_uri)


@pytest.fixture
def machine(lab, tmp_path):
    """A throwaway machine on the lab's closed network, with a user who has cloned guestip."""
    with overlay_machine(tmp_path) as made:
        made.add_user("newcomer")
        made.clone("newcomer")
        made.copy_program("tofu")
        made.copy_program("terraform")
        yield made


def use_without_a_build_tree(machine, lab):
    machine.run("cp guestip/examples/library/wait.c .; rm -rf guestip guestip.git", "newcomer")
    machine.run(f"[ ! -d '{ROOT}' ] || mount -t tmpfs hidden '{ROOT}'")
    guest = lab.guest("web", nics=["bridge"])

    answer = machine.run(f"guestip wait -q {TARGET}", "newcomer")
    assert answer == guest.ipv4() + "\n"

    machine.run("cc wait.c $(pkg-config --cflags --libs guestip) -o wait", "newcomer")
    assert machine.run(f"./wait {TARGET}", "newcomer") == answer

    for program in ("tofu", "terraform"):
        machine.run(f"mkdir {program}; echo '{PROJECT}' >{program}/main.tf", "newcomer")
        machine.run(f"cd {program}; {program} init; {program} apply -auto-approve", "newcomer")
        output = machine.run(f"cd {program}; {program} output -raw address", "newcomer")
        assert output == guest.ipv4()

    assert machine.run("zsh -fc 'print -l $^fpath/_guestip(N)'", "newcomer").strip()


def test_make_and_sudo_make_install(machine, lab):
    listing = "find /usr/local -maxdepth 4 | sort | cksum"
    before = machine.run(listing)

    machine.run("cd guestip; make", "newcomer")
    assert "Use sudo" in machine.run("cd guestip; make install", "newcomer", status=2)
    machine.run("umask 077; make -C ~newcomer/guestip install")
    assert machine.run("find ~newcomer ! -user newcomer") == ""
    assert " -O2 " in machine.path("/home/newcomer/guestip/build/compile_commands.json").read_text()

    use_without_a_build_tree(machine, lab)

    machine.clone("newcomer")
    machine.run("make -C ~newcomer/guestip uninstall")
    assert machine.run(listing) == before
    assert "libguestip" not in machine.run("ldconfig -p")


def test_the_packages(machine, lab):
    machine.run("cd guestip; make deb", "newcomer")
    machine.run("dpkg -i ~newcomer/guestip/build-deb/*.deb")

    use_without_a_build_tree(machine, lab)

    assert "libvirt" not in machine.run("dpkg-query -Wf '${Depends}' guestip libguestip0")
    for package in ("guestip", "libguestip0"):
        assert "libvirt0" in machine.run(f"dpkg-query -Wf '${{Recommends}}' {package}")
    machine.run("rm /usr/lib/*/libvirt.so.0*")
    machine.run("terraform-provider-guestip --schema proxmox >/dev/null", "newcomer")
    assert "Install the library" in machine.run(
        "guestip get test:///default#test", "newcomer", status=1
    )

    machine.run("dpkg --purge guestip libguestip-dev libguestip0")
    assert machine.run("find /usr/bin /usr/lib/*-linux-* /usr/share -name '*guestip*'") == ""
