"""The threaded parts under ThreadSanitizer, in a build of their own. See annotations.h."""

import fcntl
import subprocess
from pathlib import Path

import pytest

from sim.agent import Agent
from sim.certificates import Authority
from sim.network import interface, linux
from sim.proxmox import Proxmox
from sim.vsphere.scripted import Scripted
from support.paths import ROOT
from support.process import Process
from support.terraform import Project, find_program

pytestmark = [pytest.mark.long, pytest.mark.plain]

BUILD = ROOT / "build-threads"
PROGRAMS = "tests/e2e/threads"
PROVIDER = "src/terraform/terraform-provider-guestip"

# What libc's functions read and write is left out. Most calls to them come from libraries whose own
# locks TSan cannot see. Nothing else is suppressed.
OPTIONS = "ignore_interceptors_accesses=1"


@pytest.fixture(scope="module", autouse=True)
def build():
    glib = subprocess.check_output(["pkg-config", "--cflags", "gio-2.0"], text=True).strip()
    annotations = Path(__file__).with_name("annotations.h")
    options = ["-Db_sanitize=thread", "-Db_lundef=false", "-Doptimization=0"]
    options += [f"-Dc_args={glib} -include '{annotations}'"]
    # As with ASan in the Makefile: TSan looks for libvirt's XDR functions only at start-up.
    options += ["-Dc_link_args=-Wl,--push-state,--no-as-needed,-l:libtirpc.so.3,--pop-state"]
    targets = [f"{PROGRAMS}/many-threads", f"{PROGRAMS}/self-check", PROVIDER]
    modules = ["libvirt", "proxmox", "qga", "vsphere", "terraform-libvirt", "terraform-telmate"]
    targets += [f"src/guestip/{name}.so" for name in modules]

    with open(__file__) as lock:  # one worker of pytest builds at a time
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (BUILD / "build.ninja").exists():
            subprocess.run(["meson", "setup", BUILD, ROOT, *options], check=True)
        subprocess.run(["ninja", "-C", BUILD, *targets], check=True)


@pytest.fixture
def environment(environment):
    return environment | {"TSAN_OPTIONS": f"{environment['TSAN_OPTIONS']}:{OPTIONS}"}


@pytest.fixture
def tofu(tmp_path, environment):
    project = Project(find_program("tofu"), tmp_path / "tofu", environment)
    project.environment["GUESTIP_TERRAFORM_PROVIDER"] = str(BUILD / PROVIDER)
    yield project
    project.close()


@pytest.fixture
def pve():
    with Proxmox(nodes=2, time_scale=0.01) as cluster:
        yield cluster


def run(name, *arguments, env):
    return Process([BUILD / PROGRAMS / name, *arguments], env=env).finish(600)


@pytest.mark.parametrize("shared", ["counter", "table"])
def test_a_race_is_reported_and_a_lock_is_seen(shared):
    env = {"TSAN_OPTIONS": OPTIONS}
    assert "data race" in run("self-check", shared, "unlocked", env=env).stderr
    assert run("self-check", shared, "locked", env=env).returncode == 0


def test_one_client_from_many_threads(environment, pve, tmp_path):
    pve.add_vm(100, "web")
    interfaces = linux(interface("eth0", "52:54:00:2e:06:6f", "10.0.0.5"))
    with Agent(interfaces=interfaces).listen(tmp_path / "agent") as agent:
        targets = [f"qga://{agent.path}", f"proxmox://127.0.0.1:{pve.port}#web"]
        env = environment | {"PROXMOX_VE_API_TOKEN": pve.token}
        result = run("many-threads", pve.ca_file, *targets, "test:///default#test", env=env)
    assert result.returncode == 0, result.stderr


def test_one_vsphere_session_from_many_threads(environment, tmp_path):
    login = {"VSPHERE_USER": "guestip@vsphere.local", "VSPHERE_PASSWORD": "secret"}
    with Scripted(Authority(tmp_path)) as server:
        server.add("web", "192.0.2.10/24")
        target = f"vsphere://127.0.0.1:{server.port}#web"
        result = run("many-threads", server.ca_file, target, env=environment | login)
    assert result.returncode == 0, result.stderr


def test_libvirts_workers_and_events(environment, lab):
    guest = lab.guest("web")
    guest.ipv4()
    process = Process([BUILD / PROGRAMS / "many-threads", "", f"{lab.uri}#web"], env=environment)
    while process.running:
        guest.virsh("suspend")
        guest.virsh("resume")
    assert process.finish().returncode == 0, str(process)


def test_concurrent_calls_to_the_proxmox_provider(tofu, pve):
    tofu.write(f"""
        provider "proxmox" {{
          endpoint  = "https://127.0.0.1:{pve.port}"
          api_token = "{pve.token}"
          insecure  = true
        }}
        provider "guestip" {{ uri = "test:///default" }}
        resource "proxmox_vm_qemu" "web" {{
          count       = 10
          name        = "web${{count.index}}"
          target_node = "pve1"
          agent       = 1
          skip_ipv6   = true
          network {{
            id     = 0
            model  = "virtio"
            bridge = "vmbr0"
          }}
        }}
        resource "guestip_wait" "test" {{
          count = 20
          vm    = "test"
        }}
    """)
    tofu.apply("-parallelism=30")
    assert len(pve.guests) == 10
    tofu.destroy("-parallelism=30")


def test_concurrent_calls_to_the_libvirt_provider(tofu, lab):
    tofu.write(f"""
        provider "libvirt" {{ uri = "{lab.uri}" }}
        resource "libvirt_volume" "disk" {{
          count = 10
          name  = "disk${{count.index}}"
          size  = 1048576
        }}
        resource "libvirt_cloudinit_disk" "seed" {{
          count     = 10
          name      = "seed${{count.index}}.iso"
          user_data = "#cloud-config"
        }}
    """)
    tofu.apply("-parallelism=20")
    assert len(tofu.instances()) == 20
    tofu.destroy("-parallelism=20")
