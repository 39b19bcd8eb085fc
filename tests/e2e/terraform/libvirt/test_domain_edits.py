"""An edit changes a domain in place, and nothing that happens on the host replaces it."""

import json
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest

from lab import image
from support.libvirt_project import IMAGES, domain, hcl
from support.terraform import flowed

VM = "libvirt_domain.vm"
FIRMWARE = "/usr/share/OVMF/OVMF_CODE_4M.fd"
NIC = 'network_interface {\nnetwork_name = "default"\n}\n'
BRIDGED = 'network_interface {\nbridge = "br0"\n}\n'
IMPATIENT = 'timeouts { shutdown = "1s" }\n'


def volume(name, extra=""):
    return f'resource "libvirt_volume" "{name}" {{\nname = "{name}"\nsize = 1048576\n{extra}\n}}\n'


def disks(*names):
    return "".join(f"disk {{ volume_id = libvirt_volume.{name}.id }}\n" for name in names)


def stylesheet(templates):
    text = f"""<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
        <xsl:template match="node()|@*">
          <xsl:copy><xsl:apply-templates select="node()|@*"/></xsl:copy>
        </xsl:template>{templates}</xsl:stylesheet>"""
    return f"xml {{ xslt = {hcl(text)} }}\n"


def attached(xml):
    """The last part of each disk's source, by its target."""
    return {
        disk.find("target").get("dev"): Path(source.get("volume") or source.get("file")).name
        for disk in xml.findall("devices/disk")
        if (source := disk.find("source")) is not None
    }


def macs(xml):
    return [mac.get("address") for mac in xml.findall("devices/interface/mac")]


def live(lab):
    return ElementTree.fromstring(lab.virsh("dumpxml", "vm"))


def comparable(xml):
    """A domain's XML as a list of lines, without its identifiers and its device addresses."""

    def describe(node):
        ignored = {"uuid", "name", "metadata", "address", "controller", "mac", "wwn", "nvram"}
        children = [describe(child) for child in node if child.tag not in ignored]
        return [f"{node.tag} {node.attrib} {(node.text or '').strip()}", *sum(children, [])]

    return describe(xml)


SERIAL = 'console {\ntype = "pty"\ntarget_port = "0"\n}\n'
TELNET = 'console {\ntype = "tcp"\ntarget_port = "0"\nsource_service = "2445"\n}\n'
SHARE = 'filesystem {\nsource = "/tmp"\ntarget = "tmp"\n}\n'
E1000 = """<xsl:template match="interface/model/@type">
    <xsl:attribute name="type">e1000</xsl:attribute></xsl:template>"""
CD = 'disk { file = "/a.iso" }\n'
EDITS = {
    "vcpu": ("", "vcpu = 2"),
    "description": ("", 'description = "a<b"'),
    "cpu": ('cpu { mode = "custom" }', 'cpu { mode = "host-passthrough" }'),
    "machine": (f'machine = "pc"\n{NIC}', f'machine = "q35"\n{NIC}'),
    "kernel": ("", 'kernel = "/k"\ninitrd = "/i"\ncmdline = [{ a = "1" }]'),
    "boot": ("", 'boot_device { dev = ["network", "hd"] }'),
    "video": ("", 'video { type = "vga" }'),
    "graphics": ("", 'graphics { type = "vnc" }'),
    "listen": ('graphics { type = "vnc" }', 'graphics {\ntype = "vnc"\nlisten_type = "address"\n}'),
    "console": ("", SERIAL),
    "telnet": (SERIAL, TELNET),
    "share": ("", SHARE),
    "firmware": ("", f'firmware = "{FIRMWARE}"'),
    "nic": (NIC, NIC + BRIDGED),
    "moved": (NIC, BRIDGED),
    "disk": ('disk { file = "/a" }', 'disk { file = "/a" }\ndisk { file = "/b.qcow2" }'),
    "scsi": ('disk { file = "/a" }', 'disk {\nfile = "/a"\nscsi = true\n}'),
    "order": ('disk { file = "/a" }', 'disk { file = "/b" }\ndisk { file = "/a" }'),
    "cd": (CD, CD.replace("a.iso", "b.iso")),
    "styled": (NIC, NIC + stylesheet(E1000)),
}


@pytest.mark.long
def test_an_edit_gives_what_a_new_domain_would_have(project, host):
    """For each pair in EDITS, two domains are created and then swap their configurations."""

    def deploy(first, second):
        project.deploy(
            "".join(
                domain(row[0], f"{name}-{first}") + domain(row[1], f"{name}-{second}")
                for name, row in EDITS.items()
            )
        )
        return {
            (name, side): host.domain(f"{name}-{copy}")
            for name in EDITS
            for side, copy in enumerate([first, second])
        }

    created = deploy("a", "b")
    edited = deploy("b", "a")
    assert project.changes() == {}
    for (name, side), xml in edited.items():
        earlier = created[name, 1 - side]
        assert xml.findtext("uuid") == earlier.findtext("uuid"), name
        assert macs(xml)[:1] == macs(earlier)[:1], name
    assert {key: comparable(xml) for key, xml in edited.items()} == {
        key: comparable(xml) for key, xml in created.items()
    }


def test_what_others_added_stays(project, host, lab, tmp_path):
    if not (Path(FIRMWARE).exists() and shutil.which("swtpm")):
        pytest.skip("needs the packages ovmf and swtpm")
    body = f"""
        firmware = "{FIRMWARE}"
        nvram {{ file = "{tmp_path}/vars" }}
        tpm {{ backend_version = "2.0" }}
        graphics {{ type = "vnc" }}
        {NIC}{disks("root")}"""
    project.deploy(volume("root") + domain(body))
    (tmp_path / "vars").write_text("the guest's variables")
    tpm_state = Path("/var/lib/libvirt/swtpm", project.attributes(VM)["id"], "tpm2/state")
    tpm_state.parent.mkdir(parents=True)
    tpm_state.write_text("keys")

    theirs = """<disk type='file'><source file='/theirs'/><target dev='vdb'/></disk>
        <interface type='bridge'><mac address='52:54:00:00:00:07'/>
          <source bridge='br0'/></interface>
        <filesystem><source dir='/srv'/><target dir='srv'/></filesystem>
        <watchdog model='i6300esb'/>"""
    edited = lab.virsh("dumpxml", "vm").replace("</devices>", theirs + "</devices>")
    lab.virsh("define", "/dev/stdin", input=edited.replace("<graphics ", "<graphics passwd='pw' "))
    lab.virsh("desc vm --title Theirs")
    assert project.changes() == {}

    before = host.domain("vm")
    project.deploy(volume("root") + volume("data") + domain(body + disks("data"), memory=64))
    after = host.domain("vm")
    assert after.findtext("memory") == after.findtext("currentMemory") == "65536"
    assert attached(after) == {"vda": "root", "vdb": "theirs", "vdc": "data"}
    assert (after.findtext("uuid"), macs(after)) == (before.findtext("uuid"), macs(before))
    assert after.findtext("title") == "Theirs"
    assert after.find("devices/watchdog") is not None
    assert after.find("devices/filesystem") is not None
    assert "passwd='pw'" in lab.virsh("dumpxml", "--security-info", "vm")
    assert (tmp_path / "vars").read_text() == "the guest's variables"
    assert tpm_state.read_text() == "keys"
    assert project.changes() == {}


def test_each_nic_keeps_its_mac(project, host, lab):
    def reserved(address):
        return NIC.replace("}", f'addresses = ["192.168.122.{address}"]\n}}')

    project.deploy(domain(reserved(201) + reserved(202) + BRIDGED))
    _, second, third = macs(host.domain("vm"))
    project.deploy(domain(reserved(202) + BRIDGED))
    assert macs(host.domain("vm")) == [second, third]
    assert host.reservations("default") == [(second.upper(), None, "192.168.122.202")]

    lab.virsh("detach-interface", "vm", "bridge", "--config")
    assert project.changes() == {VM: "update"}
    network = 'resource "libvirt_network" "new" {\nname = "new"\nmode = "none"\n}'
    moved = "network_interface { network_id = libvirt_network.new.id }\n"
    project.deploy(network + domain(moved + BRIDGED))
    assert macs(host.domain("vm")) == [second, third]
    assert host.domain("vm").find("devices/interface/source").get("network") == "new"
    assert host.reservations("default") == []
    assert project.changes() == {}


@pytest.mark.parametrize("on_record", [True, False], ids=["ours", "the-peers"])
def test_a_snapshot_moves_a_disk(project, host, lab, tmp_path, on_record):
    volumes = volume("root") + volume("data")
    project.deploy(volumes + domain(disks("root", "data")))
    if not on_record:
        lab.virsh("metadata", "vm", "urn:guestip:terraform:blocks", "--remove", "--config")
    overlay = tmp_path / "overlay.qcow2"
    specs = ["--diskspec", f"vda,file={overlay}", "--diskspec", "vdb,snapshot=no"]
    lab.virsh("snapshot-create-as", "vm", "backup", "--disk-only", *specs)
    # A block copy leaves no trace of the old path.
    copied = lab.virsh("dumpxml", "vm").replace("volume='data'", "volume='copy'")
    lab.virsh("define", "/dev/stdin", input=copied)
    assert project.changes() == {}

    project.deploy(volumes + domain(disks("root", "data"), memory=64))
    assert attached(host.domain("vm")) == {"vda": "overlay.qcow2", "vdb": "copy"}
    assert lab.virsh("snapshot-list", "vm", "--name") == "backup"

    renamed = domain(disks("root")).replace('name    = "vm"', 'name = "other"')
    assert "overlay.qcow2" in project.errors(volumes + renamed)[VM].text
    project.run("plan", "-destroy", "-refresh=false")

    project.deploy(volumes + domain(disks("root")))
    project.import_again(VM)
    assert project.changes() == {VM: "update"}
    project.deploy(volumes + domain(f'disk {{ file = "{overlay}" }}'))
    assert attached(host.domain("vm")) == {"vda": "overlay.qcow2"}
    assert lab.virsh("snapshot-list", "vm", "--name") == "backup"


@pytest.mark.parametrize("forced", ["-replace", "taint"])
def test_a_forced_replacement_does_not_roll_a_snapshot_back(project, host, lab, tmp_path, forced):
    def replace(status=0):
        if forced == "taint":
            project.run("taint", VM)
        return project.apply(*[f"-replace={VM}"] * (forced == "-replace"), status=status)

    project.deploy(volume("root") + domain(disks("root")))
    uuid = lab.virsh("domuuid", "vm")
    overlay = tmp_path / "overlay.qcow2"
    lab.virsh("snapshot-create-as", "vm", "s", "--disk-only", "--diskspec", f"vda,file={overlay}")
    assert f"has moved vda to {overlay}" in flowed(replace(status=1))
    assert lab.virsh("domuuid", "vm") == uuid

    project.configure(volume("root") + domain(f'disk {{ file = "{overlay}" }}'))
    replace()
    assert lab.virsh("domuuid", "vm") != uuid
    assert attached(host.domain("vm")) == {"vda": "overlay.qcow2"}


@pytest.mark.parametrize("program", ["tofu", "terraform"])
def test_a_refused_replacement_does_not_stop_a_destroy(make_project, lab, tmp_path, program):
    """A destroy begins with an ordinary plan, which replaces a tainted domain."""
    project = make_project(program)
    project.deploy(volume("root") + domain(disks("root")))
    overlay = tmp_path / "overlay.qcow2"
    lab.virsh("snapshot-create-as", "vm", "s", "--disk-only", "--diskspec", f"vda,file={overlay}")
    project.run("taint", VM)
    assert f"has moved vda to {overlay}" in flowed(project.apply(status=1))
    project.destroy()
    assert project.resources() == {}


def test_changes_on_the_host_replace_nothing(project, host, lab, tmp_path):
    lab.virsh("pool-define-as", "far", "dir", "--target", tmp_path)
    lab.virsh("pool-start far; vol-create-as far a 1M; vol-create-as far b 1M")
    body = f'disk {{ volume_id = "{tmp_path}/a" }}\ndisk {{ volume_id = "{tmp_path}/b" }}'
    project.deploy(domain(body))
    uuid = lab.virsh("domuuid", "vm")

    lab.virsh("pool-destroy", "far")
    assert project.changes() == {}
    project.import_again(VM)
    assert project.changes() == {}

    lab.virsh("detach-disk vm vda --config; setvcpus vm 2 --maximum --config; domrename vm other")
    assert project.changes() == {VM: "update"}
    project.apply()
    assert attached(host.domain(uuid)) == {"vda": "a", "vdb": "b"}
    assert host.domain(uuid).findtext("vcpu") == "1"
    project.deploy(domain(body).replace('name    = "vm"', 'name = "other"'))
    assert lab.virsh("domuuid", "other") == uuid
    project.destroy()
    lab.virsh("pool-destroy far; pool-undefine far")


def test_a_logical_volume_before_a_file(make_project, tmp_path):
    """libvirt's test driver stands in for a host with a volume group, whose keys are no paths."""
    uuid = "11111111-2222-3333-4444-555555555555"
    (tmp_path / "host.xml").write_text(f"""<node>
        <pool type='logical'><name>vg</name><source><name>vg</name></source>
          <target><path>/dev/vg</path></target>
          <volume type='block'><name>lv</name><key>aB-cD</key><capacity>1</capacity></volume></pool>
        <domain type='test'><name>vm</name><uuid>{uuid}</uuid><memory unit='MiB'>32</memory>
          <os><type>hvm</type></os><devices>
          <disk type='volume'><source pool='vg' volume='lv'/><target dev='vda'/></disk>
          <disk type='file'><source file='/data'/><target dev='vdb'/></disk>
        </devices></domain></node>""")
    body = 'type = "test"\ndisk { volume_id = "aB-cD" }\ndisk { volume_id = "/data" }'
    project = make_project().configure(
        f'provider "libvirt" {{ uri = "test://{tmp_path}/host.xml" }}' + domain(body, running=True)
    )
    project.run("import", VM, uuid)
    assert project.changes() == {}


def test_only_the_system_volume_takes_the_domain_with_it(project, host, lab):
    def configuration(data_format, root_format="qcow2"):
        return (
            volume("root", f'format = "{root_format}"')
            + volume("data", f'format = "{data_format}"')
            + domain(disks("root", "data"))
        )

    def formats():
        return [driver.get("type") for driver in host.domain("vm").findall("devices/disk/driver")]

    project.deploy(configuration("qcow2"))
    uuid = lab.virsh("domuuid", "vm")
    project.deploy(configuration("raw"))
    assert (lab.virsh("domuuid", "vm"), formats()) == (uuid, ["qcow2", "raw"])

    subprocess.run(["qemu-img", "create", "-q", "-f", "qcow2", IMAGES / "data", "1G"], check=True)
    lab.virsh("pool-refresh", "default")
    project.deploy(configuration("raw", root_format="raw"))
    assert lab.virsh("domuuid", "vm") != uuid
    assert formats() == ["raw", "raw"]

    project.deploy(configuration("qcow2", root_format="raw"))
    assert formats() == ["raw", "qcow2"]


@pytest.mark.parametrize("program", ["tofu", pytest.param("terraform", marks=pytest.mark.long)])
def test_disks_as_a_list(make_project, host, program):
    """dmacvicar/libvirt 0.6 took `disk = [...]`, and its state has neither `type` nor `scsi`."""
    project = make_project(program)
    members = "block_device = null, file = null, scsi = null, url = null, wwn = null"
    listed = f"disk = [{{ volume_id = libvirt_volume.root.id, {members} }}]"
    project.deploy(volume("root") + domain(listed))
    state = project.state()
    vm = next(r for r in state["resources"] if r["name"] == "vm")["instances"][0]["attributes"]
    del vm["type"], vm["change_pending"], vm["ready"]
    vm["disk"][0].update(block_device="", file="", scsi=None, url="", wwn="")
    vm.update(cpu=None, nvram=None)
    project.state_file.write_text(json.dumps(state))
    assert project.changes() == {}

    dynamic = """dynamic "disk" {
          for_each = toset([libvirt_volume.a.id, libvirt_volume.b.id])
          content { volume_id = disk.value }
        }"""
    project.deploy(volume("root") + volume("a") + volume("b") + domain(disks("root") + dynamic))
    assert attached(host.domain(vm["id"])) == {"vda": "root", "vdb": "a", "vdc": "b"}

    # Here not even the system disk is known in the plan.
    ids = ", ".join(f"libvirt_volume.{name}.id" for name in ["root", "a", "c"])
    unknown = dynamic.replace(
        "toset([libvirt_volume.a.id, libvirt_volume.b.id])", f"distinct([{ids}])"
    )
    project.deploy(volume("root") + volume("a") + volume("c") + domain(unknown))
    assert attached(host.domain(vm["id"])) == {"vda": "root", "vdb": "a", "vdc": "c"}
    project.destroy()


def plan_text(project, configuration=None):
    return flowed(project.configure(configuration).run("plan"))


def test_a_guest_that_ignores_the_shutdown(project, host, lab):
    """This domain has no operating system, so nothing in it hears the power button."""

    def sized(memory, running=True):
        return domain(IMPATIENT, running=running, memory=memory)

    project.deploy(sized(32))
    run = lab.virsh("domid", "vm")
    lab.virsh("setmaxmem", "vm", "128M", "--config")
    assert "restart" not in plan_text(project)
    project.apply()
    assert host.domain("vm").findtext("memory") == "32768"

    assert "did not shut down" in project.errors(sized(32, running=False))[VM].text
    assert "The domain will restart" in plan_text(project, sized(64))
    assert "pending" in project.errors()[VM].text
    assert "The domain will restart" in plan_text(project)
    project.deploy(sized(32))
    assert project.changes() == {}
    assert lab.virsh("domid", "vm") == run

    project.errors(sized(64))
    lab.virsh("destroy", "vm")
    project.apply()
    assert live(lab).findtext("memory") == "65536"
    assert project.changes() == {}


def test_a_disk_that_moved_while_the_domain_was_transient(project, host, lab, tmp_path):
    ignition = 'resource "libvirt_ignition" "i" {\nname = "i"\ncontent = "{}"\n}\n'
    body = disks("root") + "coreos_ignition = libvirt_ignition.i.id\n"
    project.deploy(ignition + volume("root") + domain(body, running=True))
    uuid, saved = lab.virsh("domuuid", "vm"), lab.virsh("dumpxml", "--inactive", "vm")
    lab.virsh("undefine", "vm")
    project.deploy(ignition + volume("root") + domain(body + "qemu_agent = true", running=True))
    assert lab.virsh("list", "--persistent", "--name") == "vm"

    lab.virsh("undefine", "vm")
    lab.virsh("blockcopy", "vm", "vda", tmp_path / "copy", "--wait", "--pivot")
    lab.virsh("define", "/dev/stdin", input=saved)
    (IMAGES / "root").unlink()
    (IMAGES / "i").unlink()
    lab.virsh("pool-refresh", "default")
    project.apply()
    assert lab.virsh("domuuid", "vm") == uuid
    assert attached(host.domain("vm")) == {"vda": "copy"}
    assert project.changes() == {}


@pytest.mark.long
def test_a_machine_with_too_few_ports_restarts(project, lab):
    def with_nics(count):
        return domain('machine = "q35"\n' + NIC * count, running=True)

    project.deploy(with_nics(1))
    assert "restart" not in plan_text(project, with_nics(2))
    project.apply()
    assert len(macs(live(lab))) == 2
    assert "The domain will restart" in plan_text(project, with_nics(3))


def awaited(nic):
    return nic.replace("}", "wait_for_lease = true\n}")


def guest(body="", memory=256, kernel=None):
    """The lab's guest, without the option that keeps new devices from getting an interrupt."""
    options = image.command_line().replace("acpi=noirq", "")
    boot = f"""
        kernel  = "{kernel or image.kernel()}"
        initrd  = "{image.initrd()}"
        cmdline = [{{ _ = "{options}" }}]
        {disks("root")}{awaited(NIC)}"""
    return volume("root") + domain(boot + body, running=True, memory=memory)


def test_a_running_guest(project, lab):
    project.deploy(guest())
    run, address = lab.virsh("domid", "vm"), project.attributes(VM)["address"]

    scsi = "disk {\nvolume_id = libvirt_volume.b.id\nscsi = true\n}\n"
    more = volume("a") + volume("b") + guest(disks("a") + scsi + BRIDGED)
    assert "restart" not in plan_text(project, more)
    project.apply()
    assert attached(live(lab)) == {"vda": "root", "vdb": "a", "sda": "b"}
    appear = "until ls /dev/vdb /sys/class/net/eth1; do sleep 0.1; done"
    lab.agent_run("vm", f"load virtio_blk; {appear}")

    # The new volume has the old one's key, and the guest must not write to the deleted file.
    project.apply("-replace=libvirt_volume.a")
    write = "echo marker | dd of=/dev/vdb conv=fsync"
    lab.agent_run("vm", f"until [ -b /dev/vdb ]; do sleep 0.1; done; {write}")
    assert b"marker" in (IMAGES / "a").read_bytes()

    assert "The domain may restart" in plan_text(project, guest(NIC))
    project.apply()
    assert attached(live(lab)) == {"vda": "root"}
    assert [source.get("network") for source in live(lab).iterfind("devices/interface/source")] == [
        "default",
        "default",
    ]
    assert lab.virsh("domid", "vm") == run

    project.deploy(guest(NIC, memory=320))
    assert lab.virsh("domid", "vm") != run
    assert live(lab).findtext("memory") == "327680"
    assert project.attributes(VM)["address"] == address
    assert (
        "reason=destroyed"
        not in Path("/var/log/libvirt/qemu/vm.log")
        .read_text()
        .split(project.attributes(VM)["id"], 1)[1]
    )
    assert project.changes() == {}

    errors = project.errors(guest(NIC, memory=320, kernel="/nowhere"))
    assert "/nowhere" in errors[VM].text
    assert lab.virsh("domstate", "vm") == "running"
    assert project.changes(guest(NIC, memory=320)) == {}


@pytest.mark.long
def test_a_guest_that_sets_up_nics_only_at_boot(project, lab):
    project.deploy(guest())
    assert "The domain may restart" in plan_text(project, guest(awaited(BRIDGED)))
    project.apply()
    assert project.attributes(VM)["addresses"][1].startswith("192.0.2.")
    assert project.changes() == {}


@pytest.mark.long
def test_a_new_reserved_address_reaches_the_guest(project):
    project.deploy(guest())
    project.deploy(guest().replace("wait_for", 'addresses = ["192.168.122.224"]\nwait_for'))
    assert project.attributes(VM)["address"] == "192.168.122.224"
    assert project.changes() == {}
