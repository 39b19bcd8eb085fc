"""A model of one VM's configuration, with random edits to it and random events on its host."""

import contextlib
import subprocess
from dataclasses import dataclass, field

from lab.tools import LabError
from support.libvirt_project import IMAGES, hcl

MIB = 1 << 20
SYSTEM = "system"


@dataclass
class Disk:
    name: str
    format: str
    size: int = MIB
    snapshots: int = 0
    markers: list = field(default_factory=list)
    """The numbers of the test's steps that have written a marker on this disk."""


@dataclass
class Nic:
    network: str
    mac: str | None = None
    """The MAC that was generated for this NIC, or None until the test has read it."""


@dataclass
class Model:
    folder: object
    running: bool
    disks: list
    nics: list
    name: str = "vm"
    memory: int = 32
    vcpu: int = 1
    description: str = ""
    boot: str = "hd"
    address: int = 210
    subnet: int = 1
    user_data: str = "first"
    serial: int = 0
    uuid: str | None = None
    nvram: bytes | None = None
    has_foreign_metadata: bool = False
    foreign_reservations: list = field(default_factory=list)

    def next_number(self):
        self.serial += 1
        return self.serial

    def expect_replacement(self):
        self.uuid = self.nvram = None
        self.has_foreign_metadata = False
        for nic in self.nics:
            nic.mac = None

    def configuration(self):
        volumes = "".join(
            f"""
            resource "libvirt_volume" "{disk.name}" {{
              name   = "{disk.name}"
              format = "{disk.format}"
              size   = {disk.size}
            }}"""
            for disk in self.disks
        )
        disks = "\n".join(f"disk {{ volume_id = libvirt_volume.{d.name}.id }}" for d in self.disks)
        attachments = {
            "default": 'network_name = "default"',
            "by name": "network_name = libvirt_network.inner.name",
            "by id": "network_id = libvirt_network.inner.id",
        }
        nics = "\n".join(f"network_interface {{ {attachments[n.network]} }}" for n in self.nics[1:])
        return f"""{volumes}
            resource "libvirt_network" "inner" {{
              name      = "inner"
              mode      = "open"
              addresses = ["10.9.{self.subnet}.0/24"]
            }}
            resource "libvirt_cloudinit_disk" "seed" {{
              name      = "seed.iso"
              user_data = "{self.user_data}"
            }}
            resource "libvirt_domain" "vm" {{
              name        = "{self.name}"
              type        = "qemu"
              running     = {hcl(self.running)}
              memory      = {self.memory}
              vcpu        = {self.vcpu}
              description = "{self.description}"
              cloudinit   = libvirt_cloudinit_disk.seed.id
              firmware    = "{self.folder}/firmware"
              nvram {{ template = "{self.folder}/variables" }}
              boot_device {{ dev = ["{self.boot}"] }}
              graphics {{ type = "vnc" }}
              {disks}
              network_interface {{
                network_name = "default"
                addresses    = ["192.168.122.{self.address}"]
              }}
              {nics}
            }}"""


def new_model(random, folder):
    model = Model(folder, random.random() < 0.4, [Disk(SYSTEM, "qcow2")], [Nic("default")])
    add_disk(model, random)
    add_nic(model, random)
    return model


# Edits to the configuration


def set_memory(model, random):
    model.memory = random.choice([size for size in (32, 48, 64) if size != model.memory])


def set_vcpu(model, random):
    model.vcpu = 3 - model.vcpu


def set_description(model, random):
    model.description = f"edit {model.next_number()}"


def set_boot_device(model, random):
    model.boot = "network" if model.boot == "hd" else "hd"


def switch_power(model, random):
    model.running = not model.running


def add_disk(model, random):
    model.disks.append(Disk(f"data{model.next_number()}", random.choice(["raw", "qcow2"])))


def remove_disk(model, random):
    if len(model.disks) > 1:
        model.disks.pop(random.randrange(1, len(model.disks)))


def grow_disk(model, random):
    disk = random.choice(model.disks)
    if not disk.snapshots:
        disk.size += MIB


def add_nic(model, random):
    model.nics.append(Nic(random.choice(["default", "by name", "by id"])))


def set_address(model, random):
    model.address = 210 + model.next_number()


def set_subnet(model, random):
    model.subnet = 1 + model.next_number()


def set_user_data(model, random):
    model.user_data = f"edit {model.next_number()}"


def rename_domain(model, random):
    """After a snapshot, the provider refuses: a new domain would lose what was written since."""
    if not model.disks[0].snapshots:
        model.name = f"vm{model.next_number()}"
        model.expect_replacement()


def replace_system_disk(model, random):
    model.disks[0] = Disk(f"{SYSTEM}{model.next_number()}", random.choice(["raw", "qcow2"]))
    model.expect_replacement()


def remove_nic(model, random):
    if len(model.nics) > 1:
        model.nics.pop()


EDITS = [
    set_memory,
    set_vcpu,
    set_description,
    set_boot_device,
    switch_power,
    add_disk,
    remove_disk,
    grow_disk,
    add_nic,
    remove_nic,
    set_address,
    set_subnet,
    set_user_data,
    rename_domain,
    replace_system_disk,
]


# Events on the host. They run in the order of EVENTS, so that none needs what another has stopped.


def take_snapshot(model, random, lab):
    disk = model.disks[0]
    disk.snapshots += 1
    name = f"snapshot{model.next_number()}"
    rows = [line.split() for line in lab.virsh("domblklist", model.name).splitlines()]
    specs = [
        f"--diskspec={target},"
        + (f"file={model.folder}/{name}" if target == "vda" else "snapshot=no")
        for target, _ in rows
    ]
    lab.virsh("snapshot-create-as", model.name, name, "--disk-only", *specs)


def write_qcow2_header(model, random, lab):
    image = model.folder / "inner.qcow2"
    subprocess.run(["qemu-img", "create", "-qf", "qcow2", image, "1G"], check=True)
    for disk in model.disks:
        if disk.format == "raw":
            with (IMAGES / disk.name).open("r+b") as file:
                file.write(image.read_bytes())
    lab.virsh("pool-refresh", "default")


def change_memory_at_next_boot(model, random, lab):
    lab.virsh("setmaxmem", model.name, "96M", "--config")


def add_metadata(model, random, lab):
    lab.virsh("metadata", model.name, "urn:backup", "--key=b", "--set=<plan/>", "--config")
    model.has_foreign_metadata = True


def add_reservation(model, random, lab):
    number = model.next_number()
    entry = (f"52:54:00:00:01:{number:02x}", f"other{number}", f"192.168.122.{100 + number}")
    text = "<host mac='{}' name='{}' ip='{}'/>".format(*entry)
    lab.virsh("net-update", "default", "add", "ip-dhcp-host", text, "--live", "--config")
    model.foreign_reservations.append(entry)


def restart_daemon(model, random, lab):
    lab.stop_libvirtd()
    lab.start_libvirtd()


def stop_network(model, random, lab):
    lab.virsh("net-destroy", "inner")


def stop_pool(model, random, lab):
    lab.virsh("pool-destroy", "default")


def reboot_host(model, random, lab):
    for command in (["destroy", model.name], ["net-destroy", "inner"], ["pool-destroy", "default"]):
        with contextlib.suppress(LabError):  # it may be stopped already
            lab.virsh(*command)


EVENTS = [
    take_snapshot,
    write_qcow2_header,
    change_memory_at_next_boot,
    add_metadata,
    add_reservation,
    restart_daemon,
    stop_network,
    stop_pool,
    reboot_host,
]
