"""After a time-out, Ctrl-C or a kill, each object that was being made is in the state, is removed,
or is adopted by the next apply. "Both" in a test's name means Terraform and the provider."""

import contextlib
import re
import shutil
from pathlib import Path

import pytest

from lab.host import PID_FILE
from lab.tools import until
from support.libvirt_project import IMAGES, domain

VM = "libvirt_domain.vm"
CONTENT = bytes(range(256)) * 8192


def waiting(timeout, rules='[["10.99.0.0/16"]]'):
    """A domain whose create waits, by default for an address that the guest will never have."""
    return domain(
        f"""
        network_interface {{
          network_name  = "default"
          addresses     = ["192.168.122.222"]
          wait_for_ipv4 = {rules}
        }}
        timeouts {{ create = "{timeout}" }}""",
        running=True,
    )


def upload(web):
    return f"""
        resource "libvirt_volume" "v" {{
          name   = "v"
          source = "{web.url("/stalled")}"
        }}"""


def start_upload(project, web):
    web.content = CONTENT
    applying = project.start_deploy(upload(web))
    path = IMAGES / "v"
    until(lambda: path.exists() and path.read_bytes()[:256] == CONTENT[:256], "the upload")
    return applying


def start_wait(project, lab):
    applying = project.start_deploy(waiting("5m"))
    until(lambda: lab.virsh("list", "--name", "--state-running") == "vm", "the domain")
    return applying


def libvirtd_has_open(path):
    for descriptor in Path(f"/proc/{int(PID_FILE.read_text())}/fd").iterdir():
        with contextlib.suppress(FileNotFoundError):
            if descriptor.samefile(path):
                return True
    return False


def assert_clean_upload(project, web):
    web.resume()
    project.apply()
    assert (IMAGES / "v").read_bytes() == CONTENT


def assert_clean_domain(project, lab):
    project.deploy(waiting("5m", rules="[]"))
    assert lab.virsh("list", "--name") == "vm"
    assert not project.is_tainted(VM)


def test_time_out_keeps_the_domain_and_explains(project, lab):
    errors = project.errors(waiting("4s"))
    errors.expect(VM, "wait_for_ipv4", "qemu-guest-agent")
    assert lab.virsh("domstate", "vm") == "running"
    assert project.is_tainted(VM)


def test_ctrl_c_during_upload(project, web, host):
    applying = start_upload(project, web)
    project.interrupt(applying)
    assert applying.finish().returncode == 1
    assert (project.resources(), host.leftovers()) == ({}, set())
    assert_clean_upload(project, web)


def test_ctrl_c_during_wait(project, lab):
    applying = start_wait(project, lab)
    project.interrupt(applying)
    assert applying.finish().returncode == 1
    assert project.is_tainted(VM)
    assert_clean_domain(project, lab)


def test_terraform_is_killed_during_upload(project, web, host):
    project.kill(start_upload(project, web))
    assert host.leftovers() == set()
    assert_clean_upload(project, web)


def test_terraform_is_killed_during_wait(project, lab, host):
    project.kill(start_wait(project, lab))
    assert host.leftovers() == set()
    assert_clean_domain(project, lab)


def test_rolling_back_keeps_the_users_nvram(project, lab, host, tmp_path):
    template = Path("/usr/share/OVMF/OVMF_VARS_4M.fd")
    if not template.exists():
        pytest.skip("needs the package ovmf")
    variables = Path(shutil.copy(template, tmp_path))
    body = f"""
        firmware = "{str(template).replace("VARS", "CODE")}"
        nvram {{ file = "{variables}" }}
        network_interface {{
          network_name   = "default"
          wait_for_lease = true
        }}"""
    applying = project.start_deploy(domain(body, running=True, memory=128))
    until(lambda: lab.virsh("list", "--name", "--state-running") == "vm", "the domain")
    project.kill(applying)
    assert host.leftovers() == set()
    assert variables.exists()


def test_a_failed_start_keeps_the_nvram_that_a_stylesheet_named(project, tmp_path):
    variables = tmp_path / "variables.fd"
    variables.write_bytes(bytes(4096))
    body = f"""
        firmware = "{tmp_path}/missing.fd"
        xml {{
          xslt = <<-EOT
            <xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
              <xsl:template match="node()|@*">
                <xsl:copy><xsl:apply-templates select="node()|@*"/></xsl:copy>
              </xsl:template>
              <xsl:template match="loader">
                <xsl:copy-of select="."/><nvram>{variables}</nvram>
              </xsl:template>
            </xsl:stylesheet>
          EOT
        }}"""
    assert "Cannot start the domain" in project.errors(domain(body, running=True))[VM].text
    assert project.resources() == {}
    assert variables.exists()


def test_both_are_killed_during_upload(project, web, host):
    project.kill(start_upload(project, web), provider_too=True)
    assert_clean_upload(project, web)
    project.destroy()
    assert host.records() == []


def test_both_are_killed_while_a_volume_in_the_state_is_uploaded_again(project, web):
    web.content = CONTENT
    (IMAGES / "v").touch()
    project.configure(upload(web)).run("import", "libvirt_volume.v", IMAGES / "v")
    project.apply()
    state = project.state_file.read_text()
    (IMAGES / "v").unlink()

    project.kill(start_upload(project, web), provider_too=True)
    project.state_file.write_text(state)
    assert_clean_upload(project, web)


def test_a_file_in_the_place_of_a_killed_upload_is_left_alone(project, web):
    applying = start_upload(project, web)
    assert libvirtd_has_open(IMAGES / "v")
    project.kill(applying, provider_too=True)
    # The daemon goes on writing what it had received before the kill.
    until(lambda: not libvirtd_has_open(IMAGES / "v"), "libvirtd to close the volume")
    (IMAGES / "v").write_text("somebody else's")
    web.resume()
    project.errors().expect("libvirt_volume.v", "name", "left untouched")
    assert (IMAGES / "v").read_text() == "somebody else's"
    (IMAGES / "v").unlink()


def test_a_volume_in_the_place_of_an_unsaved_one_is_not_adopted(project, lab):
    project.deploy('resource "libvirt_volume" "v" {\nname = "v"\nsize = 1048576\n}')
    project.state_file.unlink()
    lab.virsh("vol-delete v --pool default; vol-create-as default v 2M --format qcow2")
    project.errors().expect("libvirt_volume.v", "name", "left untouched")
    lab.virsh("vol-delete v --pool default")


def test_what_never_reached_the_state_is_adopted_by_its_project_alone(
    project, make_project, host, tmp_path
):
    """Terraform saves its state only now and then, so a kill can lose creates that had finished."""
    text = f"""
        resource "libvirt_pool" "p" {{
          name = "p"
          type = "dir"
          target {{ path = "{tmp_path}/pool" }}
        }}
        resource "libvirt_network" "n" {{
          name = "n"
          mode = "none"
        }}
        resource "libvirt_volume" "v" {{
          name   = "v"
          format = "raw"
          size   = 1024
        }}
        resource "libvirt_cloudinit_disk" "c" {{ name = "c" }}"""
    project.deploy(text)
    made = project.resources()
    (IMAGES / "v").write_bytes(CONTENT[:1024])
    project.state_file.unlink()

    assert make_project().errors(text).keys() == made.keys()
    project.apply()
    for address in ("libvirt_pool.p", "libvirt_network.n", "libvirt_volume.v"):
        assert project.attributes(address)["id"] == made[address]["id"]
    assert (IMAGES / "v").read_bytes() == CONTENT[:1024]

    # Once they are in the state, a second resource of the same name cannot take them.
    twins = re.sub(r'" "(\w)" {', r'" "\1_twin" {', text)
    assert project.errors(text + twins).keys() == {f"{address}_twin" for address in made}
    project.configure(text).destroy()
    assert host.records() == []


def test_both_are_killed_during_wait(project, lab):
    project.kill(start_wait(project, lab), provider_too=True)
    run = lab.virsh("domid", "vm")
    assert_clean_domain(project, lab)
    assert lab.virsh("domid", "vm") == run


def test_both_are_killed_while_libvirt_starts_the_domain(project, lab, tmp_path):
    """The daemon goes on with the start, so the next apply finds the domain half started."""
    gate, reached, emulator = (tmp_path / name for name in ("gate", "reached", "qemu"))
    emulator.write_text(f"""#!/bin/sh
        case "$*" in *guest=vm*) touch {reached}; until [ -e {gate} ]; do sleep 0.1; done ;; esac
        exec {shutil.which("qemu-system-x86_64")} "$@"
        """)
    emulator.chmod(0o755)
    applying = project.start_deploy(domain(f'emulator = "{emulator}"', running=True))
    until(reached.exists, "libvirt to start QEMU")
    project.kill(applying, provider_too=True)

    definition = lab.virsh("dumpxml", "--inactive", "vm")
    applying = project.start_apply()
    until(lambda: lab.virsh("dumpxml", "--inactive", "vm") != definition, "the adoption")
    gate.touch()
    assert applying.finish().returncode == 0
    assert lab.virsh("domstate", "vm") == "running"
