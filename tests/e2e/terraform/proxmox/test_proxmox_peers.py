"""bpg/proxmox and Telmate/proxmox as judges.

recorded/ has what each peer made of each configuration: its state, and the VMs' settings. The quick
tests compare with that. The long ones run the peers themselves, from GUESTIP_PEER_BPG and
GUESTIP_PEER_TELMATE, and with GUESTIP_RECORD=1 write recorded/ anew.
"""

import json
import os
import re
from pathlib import Path

import pytest

from support.proxmox_site import EXAMPLES, IMAGE, Site, properties
from support.terraform import Project, flowed

HERE = Path(__file__).parent
FOLDERS = {
    folder.name: folder
    for folder in [*HERE.glob("configurations/*"), *EXAMPLES.iterdir()]
    if folder.name.startswith(("bpg-", "telmate-"))
}
OURS = "terraform.local/guestip/proxmox"
RELEASES = {"bpg": "0.111.1", "telmate": "3.0.2-rc09"}

each_configuration = pytest.mark.parametrize("name", sorted(FOLDERS))


def family(name):
    return name.split("-")[0]


def steps(name):
    return [0, 1] if 'variable "step"' in (FOLDERS[name] / "main.tf").read_text() else [0]


def recording(name):
    return json.loads((HERE / f"recorded/{name}.json").read_text())


def set_up(site, name, source=OURS):
    text = (FOLDERS[name] / "main.tf").read_text()
    if source != OURS:
        text = text.replace(f'"{OURS}"', f'"{source}", version = "{RELEASES[family(name)]}"')
    site.project.write(text)
    site.log_in_as_root(family(name))
    site.project.environment["TF_VAR_step"] = "0"
    site.pve.file("local:snippets/site.yaml").write_text("#cloud-config\n")
    if "proxmox_virtual_environment_file" in text:
        if 'provider "proxmox"' not in text:
            site.project.write('provider "proxmox" {}', "provider.tf")
        site.serve_ssh()


def snapshot(site):
    guests = (site.pve.guests[vmid] for vmid in site.vms())
    return {
        str(vm.vmid): {
            "node": vm.node.name,
            "pool": vm.pool,
            "running": vm.running,
            "ha": vm.ha,
            "config": dict(vm.config),
            "pending": sorted([*vm.pending, *vm.pending_deletes]),
        }
        for vm in guests
    }


MAIN_PROPERTIES = {"agent": "enabled", "cpu": "cputype", "vga": "type", "rng0": "source"}


def comparable_option(name, text):
    """Without what is random, and what is only spelling."""
    text = re.sub(r"BC:24:11:00(:[0-9A-F]{2}){2}", "MAC", text)
    text = re.sub(r"(vm-\d+-disk-)\d+", r"\1N", text)
    text = re.sub(r"(rate=\d+\.\d+?)0+\b", r"\1", text)
    text = re.sub(r"(\.(raw|qcow2),.*)format=\2,", r"\1", text)
    if "tf-ci-" in text or "cloudinit" in text:  # generated images
        text = re.sub(r",size=\w+", "", text)
    if name == "sshkeys":
        return text.removesuffix("%0A")
    if name in ("description", "args", "affinity", "hotplug"):
        return text.strip()
    main = MAIN_PROPERTIES.get(name, "host" if name.startswith(("usb", "hostpci")) else "")
    return {key or main: value for key, value in properties(text).items()}


def comparable(vms):
    """By "VMID name", each fact and option."""
    random = ("smbios1", "vmgenid", "meta", "cipassword")
    # Proxmox does the same with these as without them.
    idle = {"template": "0", "cicustom": "", "tags": "", "numa": "0", "sockets": "1", "cores": "1"}
    found = {}
    for vmid, vm in vms.items():
        found |= {f"{vmid} {name}": fact for name, fact in vm.items() if name != "config"}
        for name, text in vm["config"].items():
            if idle.get(name) != text.strip():
                found[f"{vmid} {name}"] = name in random or comparable_option(name, text)
    return found


def assert_same_settings(our_vms, their_vms):
    ours, theirs = comparable(our_vms), comparable(their_vms)
    names = sorted(name for name in ours | theirs if ours.get(name) != theirs.get(name))
    assert not names, "\n".join(f"{n}: ours {ours.get(n)}, theirs {theirs.get(n)}" for n in names)


def run_steps(site, name):
    """The VMs after each step, and the state after the first."""
    result = {"vms": []}
    for step in steps(name):
        site.project.apply(env={"TF_VAR_step": str(step)})
        result.setdefault("state", site.project.state())
        result["vms"].append(snapshot(site))
    return result


def restore(site, recorded):
    """Makes the cluster what it was when the peer wrote its state."""
    for vmid, saved in recorded["vms"][0].items():
        config = dict.fromkeys(("agent", "memory", "net0")) | saved["config"]
        vm = site.pve.add_vm(int(vmid), node=saved["node"], running=saved["running"], **config)
        vm.pool, vm.ha = saved["pool"], saved["ha"]
    for resource in recorded["state"]["resources"]:
        if ":" in (volume := resource["instances"][0]["attributes"]["id"]):
            site.pve.file(volume).write_bytes(IMAGE)


def as_ours(state):
    return re.sub(r"[\w.]+/(bpg|telmate)/proxmox", OURS, json.dumps(state))


def install_peer(project, name, program):
    folder = project.mirror / f"registry.opentofu.org/{name}/proxmox/{RELEASES[name]}"
    platform = next(project.mirror.glob("terraform.local/guestip/proxmox/*/*")).name
    (folder / platform).mkdir(parents=True)
    (folder / platform / "terraform-provider-proxmox").symlink_to(program)


@each_configuration
def test_settings_equal_those_that_the_peer_made(site, name):
    set_up(site, name)
    for step, theirs in enumerate(recording(name)["vms"]):
        variables = {"TF_VAR_step": str(step)}
        site.project.apply(env=variables)
        assert_same_settings(snapshot(site), theirs)
        site.project.assert_no_changes(env=variables)

    if "address" in site.project.outputs():
        assert site.project.outputs()["address"] == site.pve.vm("web").dhcp_address()
    site.project.destroy(env=variables)
    assert site.vms() == []
    stores = (store for node in site.pve.nodes.values() for store in node.stores.values())
    left = {volume.volid for store in stores for volume in store.volumes()}
    assert {volume for volume in left if "-900" not in volume} == {"local:snippets/site.yaml"}


@each_configuration
def test_a_peers_state_gives_an_empty_plan_and_updates_as_the_peer_would(site, name):
    recorded = recording(name)
    set_up(site, name)
    restore(site, recorded)
    site.project.write(as_ours(recorded["state"]), "terraform.tfstate")

    site.project.assert_no_changes()
    assert not site.pve.requests_for(r"^(PUT|DELETE) |^POST .*/(config|status)")
    for theirs in recorded["vms"][1:]:
        site.project.apply(env={"TF_VAR_step": "1"})
        assert_same_settings(snapshot(site), theirs)


def test_our_own_state_of_schema_version_0_is_read(site):
    """Every later release has to read these files as they are."""
    kept = {path.name: path.read_text() for path in (HERE / "version-0").iterdir()}
    state = kept["terraform.tfstate"]
    restore(site, {"vms": [json.loads(kept["vms.json"])], "state": json.loads(state)})

    site.project.write(kept["main.tf"]).assert_reads(state)

    site.project.destroy()
    assert site.vms() == []


def take_over(site, name, tmp_path):
    """A project as the peer left it, with a stand-in for the peer that cannot run."""
    recorded = recording(name)
    stand_in = tmp_path / "peer"
    stand_in.write_text("#!/bin/sh\nexit 1\n")
    stand_in.chmod(0o755)
    set_up(site, name, source=f"{family(name)}/proxmox")
    install_peer(site.project, family(name), stand_in)
    site.project.run("init")
    restore(site, recorded)
    site.project.write(json.dumps(recorded["state"]), "terraform.tfstate")


@pytest.mark.parametrize("name", ["bpg-clone", "telmate-clone"])
def test_terraform_use_moves_a_project_over(site, guestip, name, tmp_path):
    project = site.project
    take_over(site, name, tmp_path)
    project.run("plan", status=1)
    before = (project.folder / "main.tf").read_text(), project.state()

    moved = guestip.run("terraform", "use", cwd=project.folder, env=project.environment)

    assert moved.returncode == 0, moved.stderr
    project.assert_no_changes()
    assert ((project.folder / "main.tf").read_text(), project.state()) == before
    project.destroy()
    assert site.vms() == []


def test_terraform_use_refuses_telmate_2(site, guestip, tmp_path, monkeypatch):
    monkeypatch.setitem(RELEASES, "telmate", "2.9.14")
    take_over(site, "telmate-clone", tmp_path)

    refused = guestip.run("terraform", "use", cwd=site.project.folder, env=site.project.environment)

    assert refused.returncode != 0
    assert "2.9.14" in flowed(refused)
    assert not (site.project.folder / "terraform.d").exists()


@pytest.fixture
def peer_site(tofu, tmp_path, environment):
    """Gives a second cluster and project, in which the real peer of that name is installed."""
    sites = []

    def open_site(name):
        variable = f"GUESTIP_PEER_{name.upper()}"
        program = os.environ.get(variable) or pytest.skip(f"{variable} does not name the peer")
        project = Project(tofu.program, tmp_path / name, environment | {"TMPDIR": str(tmp_path)})
        install_peer(project, name, Path(program).resolve())
        sites.append(Site(project))
        return sites[-1]

    yield open_site
    for site in sites:
        site.__exit__()
        site.project.close()


@pytest.mark.long
@each_configuration
def test_the_live_peer_agrees(site, peer_site, name):
    theirs = peer_site(family(name))
    set_up(theirs, name, source=f"{family(name)}/proxmox")
    made = run_steps(theirs, name)
    if os.environ.get("GUESTIP_RECORD"):
        text = json.dumps(made, separators=(",", ":"), sort_keys=True)
        (HERE / f"recorded/{name}.json").write_text(text + "\n")

    set_up(site, name)
    ours = run_steps(site, name)
    for our_vms, their_vms in zip(ours["vms"], made["vms"], strict=True):
        assert_same_settings(our_vms, their_vms)

    # Now our provider, on the peer's cluster and with its last state.
    site.project.write(as_ours(theirs.project.state()), "terraform.tfstate")
    site.log_in(**{k: v for k, v in theirs.project.environment.items() if re.match("PM_|PROX", k)})
    site.project.assert_no_changes(env={"TF_VAR_step": str(steps(name)[-1])})


def shape(block, path=""):
    """By path, each attribute's type and whether a configuration may set it; and each block."""
    found = {}
    for name, attribute in block.get("attributes", {}).items():
        settable = attribute.get("optional") or attribute.get("required", False)
        if name == "network_device" and isinstance(attribute["type"], list):
            found[path + name] = "list"  # ours has more members
            members = attribute["type"][1][1].items()
            found |= {f"{path}{name}.{key}": (kind, True, False) for key, kind in members}
        else:
            found[path + name] = (attribute["type"], settable, attribute.get("sensitive", False))
    for name, nested in block.get("block_types", {}).items():
        found[path + name] = nested["nesting_mode"]
        found |= shape(nested["block"], f"{path}{name}.")
    return found


@pytest.mark.long
@pytest.mark.parametrize("name", RELEASES)
def test_our_schemas_have_all_that_the_peers_have(tofu, peer_site, name):
    def schemas(project, source):
        requirement = {"source": source} | ({} if source == OURS else {"version": RELEASES[name]})
        text = json.dumps({"terraform": {"required_providers": {"proxmox": requirement}}})
        found = project.write(text, "main.tf.json").run("providers", "schema", "-json").json()
        (schema,) = found["provider_schemas"].values()
        tables = schema["resource_schemas"]
        data = {f"data.{key}": table for key, table in schema["data_source_schemas"].items()}
        return {"provider": schema["provider"]} | tables | data

    ours = schemas(tofu, OURS)
    theirs = schemas(peer_site(name).project, f"{name}/proxmox")

    assert len(ours.keys() & theirs.keys()) == {"bpg": 6, "telmate": 3}[name]
    for table in ours.keys() & theirs.keys():
        wanted, served = shape(theirs[table]["block"]), shape(ours[table]["block"])
        if "pm_http_headers" in wanted:  # they often hold a proxy's secret, so we hide them
            wanted["pm_http_headers"] = ("string", True, True)
        assert {path: served.get(path) for path in wanted} == wanted, table
        assert ours[table]["version"] == theirs[table]["version"]
