"""The tests of the resource libvirt_domain that need no guest to boot."""

import json
import shutil
from pathlib import Path

import pytest

from support.libvirt_project import IMAGES, domain, hcl

VM = "libvirt_domain.vm"
FIRMWARE = "/usr/share/OVMF/OVMF_CODE_4M.fd"


def test_life_cycle(project, host, lab):
    project.deploy(project.config("everything"))
    assert project.changes() == {}
    assert lab.virsh("list", "--name") == "all"
    xml = host.domain("all")
    assert [(t.get("dev"), t.get("bus")) for t in xml.findall("devices/disk/target")] == [
        ("vda", "virtio"),
        ("sda", "scsi"),
        ("hdd", "ide"),
    ]
    assert host.reservations("routed") == [("52:54:00:AB:CD:01", "everything", "10.17.4.20")]
    assert host.domain("styled").find("devices/interface/model").get("type") == "e1000"

    # An import finds only the cloud-init disk's key, and no DHCP reservations. So an update
    # follows, which must not restart the domain.
    run = lab.virsh("domid", "all")
    project.import_again("libvirt_domain.all")
    assert project.changes() == {"libvirt_domain.all": "update"}
    project.apply()
    assert lab.virsh("domid", "all") == run

    lab.virsh("autostart --disable all; suspend all; undefine styled")
    assert project.changes() == {"libvirt_domain.all": "update", "libvirt_domain.styled": "create"}
    project.apply()
    assert lab.virsh("list", "--name", "--autostart", "--state-running") == "all"

    lab.virsh("detach-disk", "all", "sda", "--config")
    assert project.changes() == {"libvirt_domain.all": "update"}


def test_which_changes_replace(project):
    """Each row has a domain's settings before and after an edit, and the action that is planned."""
    nic = 'network_interface {\nnetwork_name = "default"\n}'
    rows = {
        "nic_mac": (nic, nic.replace("}", 'mac = "52:54:00:00:00:09"\n}'), "update"),
        "disk": ('disk { file = "/a" }', 'disk { file = "/b" }', "replace"),
        "query": ('disk { url = "http://h/a?1" }', 'disk { url = "http://h/a?2" }', "update"),
        "arch": ("", 'arch = "i686"', "replace"),
        "ignition": ("", 'coreos_ignition = "/a.ign"', "replace"),
        "last_disk": ('disk { file = "/a" }', "", "update"),
        "metadata": ("", 'metadata = "m"', "update"),
        "same_machine": ("", 'machine = "pc"', None),
        "same_boot": ("", 'boot_device { dev = ["hd"] }', None),
        "same_nic": (nic, nic.replace("}", 'mac = ""\naddresses = []\n}'), None),
        "same_url": ('disk { url = "http://h/a.iso" }', 'disk { url = "http://h:80/a.iso" }', None),
        "same_cmdline": (
            'kernel = "/k"\ncmdline = [{ b = "1", _ = "quiet" }, { b = "2" }]',
            'kernel = "/k"\ncmdline = [{ b = "2" }, { _ = "quiet", b = "1" }]',
            None,
        ),
    }

    def configuration(column):
        return "".join(domain(row[column], name) for name, row in rows.items())

    project.deploy(configuration(0))
    assert project.changes() == {}
    assert project.changes(configuration(1)) == {
        f"libvirt_domain.{name}": action for name, (_, _, action) in rows.items() if action
    }


def test_every_kind_of_nic_and_disk(project, host):
    kinds = ["vepa", "private", "macvtap", "passthrough"]
    project.deploy(
        domain(
            "".join(f'network_interface {{ {kind} = "uplink0" }}\n' for kind in kinds)
            + """
            network_interface {}
            disk { file = "/images/a.qcow2" }
            disk { file = "/images/b.iso" }
            disk { block_device = "/dev/vg/c" }
            disk { url = "https://127.0.0.1/d.raw?v=1" }
            machine = "q35"
            """
        )
    )
    devices = host.domain("vm").find("devices")
    modes = [source.get("mode") for source in devices.findall("interface/source")]
    assert modes == ["vepa", "private", "bridge", "passthrough"]
    assert devices.findall("interface")[-1].get("type") == "user"
    assert {
        disk.find("target").get("dev"): (disk.get("type"), disk.find("driver").get("type"))
        for disk in devices.findall("disk")
    } == {
        "vda": ("file", "qcow2"),
        "sda": ("file", "raw"),
        "vdc": ("block", "raw"),
        "vdd": ("network", "raw"),
    }
    assert project.changes() == {}
    project.import_again(VM)
    assert project.changes() == {}


def test_uefi_and_tpm(project, host, tmp_path):
    if not (Path(FIRMWARE).exists() and shutil.which("swtpm")):
        pytest.skip("needs the packages ovmf and swtpm")
    project.deploy(
        domain(
            f"""
            firmware = "{FIRMWARE}"
            nvram {{
              file     = "{tmp_path}/vars"
              template = "{FIRMWARE.replace("CODE", "VARS")}"
            }}""",
            running=True,
        )
        + domain('tpm {\nmodel = "tpm-crb"\nbackend_version = "2.0"\n}', "secure")
    )
    assert (tmp_path / "vars").exists()
    assert host.domain("secure").find("devices/tpm").get("model") == "tpm-crb"
    project.import_again(VM, "libvirt_domain.secure")
    assert project.changes() == {}
    project.destroy()
    assert not (tmp_path / "vars").exists()


def reserved(name, address, hostname="null"):
    return domain(
        f"""
        network_interface {{
          network_name = "default"
          addresses    = {hcl([address] if address else [])}
          hostname     = {hostname}
        }}""",
        name,
    )


def test_reservations(project, host, lab):
    def entries():
        return [entry[1:] for entry in host.reservations("default")]

    project.deploy(reserved("vm", "192.168.122.200"))
    assert entries() == [("vm", "192.168.122.200")]

    changed = reserved("vm", "192.168.122.201", '"www"')
    assert project.changes(changed) == {VM: "update"}
    project.apply()
    assert entries() == [("www", "192.168.122.201")]

    lab.virsh(
        "net-update",
        "default",
        "delete",
        "ip-dhcp-host",
        "<host name='www'/>",
        "--live",
        "--config",
    )
    project.apply()
    assert entries() == [("www", "192.168.122.201")]

    errors = project.errors(changed + reserved("rival", "192.168.122.201"))
    errors.expect("libvirt_domain.rival", "addresses", "reserved for the domain vm")
    assert lab.virsh("list", "--all", "--name") == "vm"
    assert entries() == [("www", "192.168.122.201")]

    project.deploy(reserved("vm", None))
    assert entries() == []
    assert project.changes() == {}


def test_reservations_of_other_machines_stay(project, host, lab):
    printer = "<host mac='00:11:22:33:44:55' name='vm' ip='192.168.122.210'/>"
    lab.virsh("net-update", "default", "add", "ip-dhcp-host", printer, "--live", "--config")
    project.deploy(reserved("vm", "192.168.122.211"))
    assert [entry[1:] for entry in host.reservations("default")] == [
        ("vm", "192.168.122.210"),
        (None, "192.168.122.211"),
    ]
    project.destroy()
    lab.virsh("net-update", "default", "delete", "ip-dhcp-host", printer, "--live", "--config")


def test_ipv6_reservations_of_other_domains_stay(project, host):
    def on_six(name, address, hostname="null"):
        return reserved(name, address, hostname).replace('"default"', "libvirt_network.six.name")

    first = on_six("vm", "fd17:6::20")
    first += """
        resource "libvirt_network" "six" {
          name      = "six"
          mode      = "none"
          addresses = ["fd17:6::/64"]
          dhcp { enabled = true }
        }"""
    project.deploy(first)
    errors = project.errors(
        first + on_six("address", "fd17:6::20") + on_six("name", "fd17:6::21", '"vm"')
    )
    errors.expect("libvirt_domain.address", "addresses", "another address")
    errors.expect("libvirt_domain.name", "addresses", "another hostname")
    assert host.reservations("six") == [(None, "vm", "fd17:6::20")]


def test_what_is_missing_is_named_and_nothing_is_left(project, host):
    errors = project.errors(
        domain('network_interface { network_name = "nowhere" }', "network")
        + domain('network_interface { bridge = "nowhere0" }', "bridge", running=True)
        + domain('disk { volume_id = "/nowhere" }', "volume")
        + domain('disk { file = "/nowhere.iso" }', "file", running=True)
        + domain('cloudinit = "/nowhere"', "seed")
        + domain('arch = "nowhere"', "arch")
    )
    errors.expect("libvirt_domain.network", "network_name", "nowhere")
    errors.expect("libvirt_domain.bridge", "bridge", "nowhere0")
    errors.expect("libvirt_domain.volume", "volume_id", "/nowhere")
    errors.expect("libvirt_domain.file", "file", "/nowhere.iso")
    errors.expect("libvirt_domain.seed", "cloudinit", "/nowhere")
    errors.expect("libvirt_domain.arch", "arch", "nowhere")
    assert project.resources() == {}
    assert host.leftovers() == set()


def test_bad_values_fail_at_validate(project):
    errors = project.validation_errors(
        domain('network_interface { wait_for_ipv4 = [["fd00::/8"]] }', "rule")
        + domain('network_interface { mac = "01:00:5e:00:00:01" }', "mac")
        + domain('timeouts { create = "soon" }', "time")
        + domain('xml { xslt = "<broken" }', "xslt")
        + domain("disk {}", "disk")
        + domain('ready { settle = "6m" }', "settle")
    )
    errors.expect("libvirt_domain.rule", "wait_for_ipv4", "fd00::/8")
    errors.expect("libvirt_domain.mac", "mac", "unicast")
    errors.expect("libvirt_domain.time", "create", "soon")
    errors.expect("libvirt_domain.xslt", "xslt", "stylesheet")
    errors.expect("libvirt_domain.settle", "settle", "300 s")
    assert "no source" in errors["libvirt_domain.disk"].text


def test_names_that_are_taken(project, lab, host, tmp_path):
    guest = lab.guest("vm", start=False)
    (IMAGES / "taken").write_text("precious")
    (tmp_path / "image").write_text("new")
    before = host.inventory()
    definitions = lab.virsh("dumpxml vm; net-dumpxml default")

    errors = project.errors(
        domain("")
        + f"""
        resource "libvirt_volume" "v" {{
          name   = "taken"
          source = "{tmp_path}/image"
        }}
        resource "libvirt_cloudinit_disk" "c" {{ name = "taken" }}
        resource "libvirt_network" "n" {{ name = "default" }}
        resource "libvirt_pool" "p" {{
          name = "default"
          type = "dir"
          target {{ path = "{tmp_path}/pool" }}
        }}"""
    )
    assert len(errors) == 5
    for address in errors:
        errors.expect(address, "name", "import")
    assert (IMAGES / "taken").read_text() == "precious"
    assert lab.virsh("dumpxml vm; net-dumpxml default") == definitions
    assert host.inventory() == before
    (IMAGES / "taken").unlink()
    lab.remove(guest)


def test_markup_stays_text(project, host, tmp_path):
    text = "a<b>&amp;'\""
    project.deploy(f"""
        locals {{ text = {json.dumps(text)} }}
        resource "libvirt_pool" "p" {{
          name = local.text
          type = "dir"
          target {{ path = "{tmp_path}/${{local.text}}" }}
        }}
        resource "libvirt_volume" "v" {{
          name = local.text
          pool = libvirt_pool.p.name
        }}
        resource "libvirt_ignition" "i" {{
          name    = "a,${{local.text}}"
          pool    = libvirt_pool.p.name
          content = "{{}}"
        }}
        resource "libvirt_network" "n" {{
          name = local.text
          mode = "none"
        }}
        resource "libvirt_domain" "vm" {{
          name            = local.text
          description     = local.text
          metadata        = local.text
          memory          = 64
          coreos_ignition = libvirt_ignition.i.id
          disk {{ volume_id = libvirt_volume.v.id }}
          network_interface {{ network_id = libvirt_network.n.id }}
        }}""")
    xml = host.domain(text)
    assert xml.findtext("description") == xml.findtext("metadata/{*}text") == text
    assert xml.find("devices/disk/source").get("volume") == text
    assert xml.find("devices/interface/source").get("network") == text
    assert (tmp_path / text / text).exists()
    assert project.changes() == {}


def test_stylesheets_cannot_write_or_download(project, web, tmp_path):
    def stylesheet(body, top="", doctype=""):
        text = f"""{doctype}
            <xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform"
                xmlns:exsl="http://exslt.org/common" extension-element-prefixes="exsl">
              {top}
              <xsl:template match="/">{body}<xsl:copy-of select="/"/></xsl:template>
            </xsl:stylesheet>"""
        return f"xml {{ xslt = {hcl(text)} }}"

    url = web.url("/image")
    errors = project.errors(
        domain(stylesheet(f'<exsl:document href="{tmp_path}/out">x</exsl:document>'), "write")
        + domain(stylesheet(f"<xsl:copy-of select=\"document('{url}')\"/>"), "read")
    )
    errors.expect("libvirt_domain.write", "xslt", "refused")
    errors.expect("libvirt_domain.read", "xslt", "refused")

    entity = f'<!DOCTYPE x [<!ENTITY e SYSTEM "{url}">]>'
    errors = project.validation_errors(
        domain(stylesheet("", top=f'<xsl:include href="{url}"/>'), "include")
        + domain(stylesheet("&e;", doctype=entity), "entity")
    )
    errors.expect("libvirt_domain.include", "xslt", "refused")
    assert not (tmp_path / "out").exists()
    assert web.requests == []
