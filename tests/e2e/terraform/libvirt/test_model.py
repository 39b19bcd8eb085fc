"""Random sequences of edits, events on the host and killed applies never make a VM lose its data,
UUID, MACs or NVRAM. After each step the host is compared with support.libvirt_model's model.

A failure prints its sequence. To run it again, give `-m ""` and the test's name with its seed. A
kill may then land a moment earlier or later.
"""

import contextlib
import os
import signal
import time
from pathlib import Path
from random import Random
from xml.etree import ElementTree

import pytest

from lab.tools import run, virsh
from support import tiny_firmware
from support.libvirt_model import (
    EDITS,
    EVENTS,
    Disk,
    add_nic,
    new_model,
    remove_disk,
    remove_nic,
    replace_system_disk,
)
from support.libvirt_project import IMAGES

STEPS = 2
QUICK_SEEDS = 3
SEEDS = [
    pytest.param(seed, marks=[pytest.mark.long] * (seed >= QUICK_SEEDS))
    for seed in range(QUICK_SEEDS + 200)
]


def marker(verb, step):
    """A qemu-io command that reads or writes a step's marker, a block with a pattern of its own.

    Markers lie beyond the image header that a guest may write into a raw disk.
    """
    return f"{verb} -P {step + 1} {512 + 4 * step}k 4k"


def path_of(node):
    source = node.find("source")
    return source.get("file") or str(IMAGES / source.get("volume"))


def find_disks(model, description):
    """Each model disk's <disk> element, found by the last file of its backing chain."""
    nodes = description.findall("devices/disk[@device='disk']")
    found = {}
    for node in nodes:
        layers = [node, *node.findall(".//backingStore[source]")]
        name = Path(path_of(layers[-1])).name
        found[model.disks[0].name if name.startswith("snapshot") else name] = node
    assert sorted(found) == sorted(disk.name for disk in model.disks) and len(found) == len(nodes)
    return [found[disk.name] for disk in model.disks]


def check_and_mark_disks(model, description, step):
    for disk, node in zip(model.disks, find_disks(model, description), strict=True):
        attached_as = node.find("driver").get("type")
        assert attached_as == ("qcow2" if disk.snapshots else disk.format), disk
        disk.markers.append(step)

        # A running guest's marker goes through QEMU, so it shows if QEMU has another file open.
        commands = [marker("read", number) for number in disk.markers]
        commands.append(f"read {disk.size - 512} 512")
        if model.running:
            device = f"/machine/peripheral/{node.find('alias').get('name')}/virtio-backend"
            write = f'qemu-io -d {device} "{marker("write -f", step)}"'
            virsh("qemu-monitor-command", model.name, "--hmp", write)
        else:
            commands.insert(0, marker("write", step))
        options = ["-r", "-U"] if model.running else []
        run("qemu-io", "-f", attached_as, *options, *(f"-c{c}" for c in commands), path_of(node))


def check_identity(model, description):
    uuid = description.findtext("uuid")
    assert model.uuid in (None, uuid)
    model.uuid = uuid

    macs = [mac.get("address") for mac in description.findall("devices/interface/mac")]
    assert len(macs) == len(model.nics)
    for nic, mac in zip(model.nics, macs, strict=True):
        assert nic.mac in (None, mac)
        nic.mac = mac

    nvram = Path(description.findtext("os/nvram"))
    if model.nvram is None:
        model.nvram = uuid.encode().ljust(4096)
        nvram.write_bytes(model.nvram)
    assert nvram.read_bytes() == model.nvram


def check_settings(model, description):
    assert int(description.findtext("currentMemory")) == model.memory * 1024
    vcpu = description.find("vcpu")
    assert int(vcpu.get("current", vcpu.text)) == model.vcpu
    assert description.find("os/boot").get("dev") == model.boot
    assert description.findtext("description", "") == model.description


def check_networks(model, description, host):
    own = (model.nics[0].mac.upper(), f"192.168.122.{model.address}")
    entries = host.reservations("default")
    assert [(e[0], e[2]) for e in entries if e not in model.foreign_reservations] == [own]
    assert set(model.foreign_reservations) <= set(entries)

    inner = host.network("inner")
    assert inner.find("ip").get("address") == f"10.9.{model.subnet}.1"
    for nic, node in zip(model.nics, description.findall("devices/interface"), strict=True):
        bridge = "virbr0" if nic.network == "default" else inner.find("bridge").get("name")
        if model.running:
            assert Path(f"/sys/class/net/{bridge}/brif/{node.find('target').get('dev')}").exists()
            assert node.find("link[@state='down']") is None


def check(model, project, host, step):
    assert virsh("list", "--all", "--name").split() == [model.name]
    stored = host.domain(model.name)
    current = ElementTree.fromstring(virsh("dumpxml", model.name)) if model.running else stored
    assert Path(f"/run/libvirt/qemu/{model.name}.pid").exists() == model.running

    for description in (stored, current):
        check_identity(model, description)
        check_settings(model, description)
        find_disks(model, description)
    check_and_mark_disks(model, current, step)
    check_networks(model, current, host)
    assert (stored.find("metadata/{urn:backup}plan") is not None) == model.has_foreign_metadata
    assert {path.name for path in IMAGES.iterdir()} == {"seed.iso", *(d.name for d in model.disks)}
    assert project.changes() == {}


def kill_an_apply(project, random):
    """Kills Terraform and the provider together, just after one of its steps begins or ends."""
    state = project.state_file.read_text() if project.state_file.exists() else ""
    applying = project.start_apply()
    lines, delay = random.randint(1, 6), random.choice([0, 0.01, 0.05, 0.3])
    with contextlib.suppress(AssertionError, ProcessLookupError):  # it may have fewer steps
        for _ in range(lines):
            applying.wait_for_stdout(r": (Creat|Modif|Destr)")
        time.sleep(delay)
        os.killpg(applying.pid, signal.SIGKILL)
    applying.finish()

    # Terraform empties its state file before it writes it, and a user would restore the backup.
    if state and not project.state_file.read_text().endswith("}\n"):
        project.state_file.write_text(state)


def change_things(model, random, lab):
    events = sorted(random.sample(EVENTS, random.randint(0, 3)), key=EVENTS.index)
    edits = random.sample(EDITS, random.randint(0 if events else 1, 4))
    # Blocks without a `mac` go by position, so a NIC that takes another's place is that NIC.
    if add_nic in edits and remove_nic in edits:
        edits.remove(remove_nic)
    # A new system disk replaces the domain, but not if another disk goes at the same time.
    # test_one_new_disk_in_place_of_several_keeps_the_domain has that case.
    if replace_system_disk in edits and remove_disk in edits:
        edits.remove(remove_disk)
    print("then", *(change.__name__ for change in events + edits))
    for event in events:
        event(model, random, lab)
    for edit in edits:
        edit(model, random)


def begin(random, project, folder):
    project.environment |= {"GOGC": "off", "GOMAXPROCS": "1"}  # these save Terraform some CPU
    (folder / "firmware").write_bytes(tiny_firmware.image())
    (folder / "variables").write_bytes(bytes(4096))
    return new_model(random, folder)


def test_one_new_disk_in_place_of_several_keeps_the_domain(project, host, tmp_path):
    """The plan cannot tell this edit from a dynamic block whose disks are not known yet."""
    model = begin(Random(0), project, tmp_path)
    for step in range(2):
        project.configure(model.configuration())
        project.apply()
        check(model, project, host, step)
        model.disks = [Disk("other", "qcow2")]
    project.destroy()


@pytest.mark.parametrize("seed", SEEDS)
def test_sequence(seed, project, host, lab, tmp_path):
    random = Random(seed)
    model = begin(random, project, tmp_path)

    for step in range(1 + STEPS):
        if step > 0:
            change_things(model, random, lab)
        project.configure(model.configuration())
        if random.random() < 0.3:
            print("with an apply that is killed")
            kill_an_apply(project, random)
        project.apply()
        check(model, project, host, step)

    project.destroy()
    host.remove({("reservation", entry[2]) for entry in model.foreign_reservations})
    assert host.records() == []
