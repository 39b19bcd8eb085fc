"""Compares our provider for Telmate's schema with "the peer", the real Telmate/proxmox 3.

recorded/ has the state and the VMs' settings that the peer made of each configuration. The quick
tests compare with that. The long ones run the program that GUESTIP_PEER_TELMATE names, and with
GUESTIP_RECORD=1 write recorded/ anew.
"""

import json
import os
import re
from pathlib import Path

import pytest

from support.proxmox_site import EXAMPLES, Site, properties
from support.terraform import Project
from support.upstream import add_to_mirror, upstream_provider

HERE = Path(__file__).parent
FOLDERS = {
    folder.name: folder
    for folder in [*HERE.glob("configurations/*"), *EXAMPLES.iterdir()]
    if folder.name.startswith("telmate-")
}
OURS = "terraform.local/guestip/proxmox"
THEIRS, RELEASE = "telmate/proxmox", "3.0.2-rc09"

each_configuration = pytest.mark.parametrize("name", sorted(FOLDERS))


def steps(name):
    return [0, 1] if 'variable "step"' in (FOLDERS[name] / "main.tf").read_text() else [0]


def recording(name):
    return json.loads((HERE / f"recorded/{name}.json").read_text())


def set_up(site, name, source=OURS):
    text = (FOLDERS[name] / "main.tf").read_text()
    if source != OURS:
        text = text.replace(f'"{OURS}"', f'"{source}", version = "{RELEASE}"')
    site.project.write(text)
    site.log_in_as_root("telmate")
    site.project.environment["TF_VAR_step"] = "0"
    site.pve.file("local:snippets/site.yaml").write_text("#cloud-config\n")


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
    """A VM's option without its random parts, and in one spelling where Proxmox takes several."""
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
    """Flattens a snapshot into one dict, with keys such as "101 node" and "101 scsi0"."""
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


def as_ours(state):
    return re.sub(r"[\w.]+/telmate/proxmox", OURS, json.dumps(state))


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
    site.restore(recorded["vms"][0], recorded["state"])
    site.project.write(as_ours(recorded["state"]), "terraform.tfstate")

    site.project.assert_no_changes()
    assert not site.pve.requests_for(r"^(PUT|DELETE) |^POST .*/(config|status)")
    for theirs in recorded["vms"][1:]:
        site.project.apply(env={"TF_VAR_step": "1"})
        assert_same_settings(snapshot(site), theirs)


@pytest.fixture
def peer_site(tofu, tmp_path, environment):
    """A second cluster and project, in which the real provider is installed."""
    program = upstream_provider("telmate")
    project = Project(tofu.program, tmp_path / "telmate", environment)
    add_to_mirror(project.mirror, THEIRS, RELEASE, program)
    with Site(project) as site:
        yield site
    project.close()


@pytest.mark.long
@each_configuration
def test_the_live_peer_agrees(site, peer_site, name):
    theirs = peer_site
    set_up(theirs, name, source=THEIRS)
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
        found[path + name] = (attribute["type"], settable, attribute.get("sensitive", False))
    for name, nested in block.get("block_types", {}).items():
        found[path + name] = nested["nesting_mode"]
        found |= shape(nested["block"], f"{path}{name}.")
    return found


@pytest.mark.long
def test_our_schemas_have_all_that_the_peer_has(tofu, peer_site):
    def schemas(project, source):
        requirement = {"source": source} | ({} if source == OURS else {"version": RELEASE})
        text = json.dumps({"terraform": {"required_providers": {"proxmox": requirement}}})
        found = project.write(text, "main.tf.json").run("providers", "schema", "-json").json()
        (schema,) = found["provider_schemas"].values()
        tables = schema["resource_schemas"]
        data = {
            f"data.{key}": table for key, table in schema.get("data_source_schemas", {}).items()
        }
        return {"provider": schema["provider"]} | tables | data

    ours = schemas(tofu, OURS)
    theirs = schemas(peer_site.project, THEIRS)

    assert len(ours.keys() & theirs.keys()) == 3
    for table in ours.keys() & theirs.keys():
        wanted, served = shape(theirs[table]["block"]), shape(ours[table]["block"])
        if "pm_http_headers" in wanted:  # they often hold a proxy's secret, so we hide them
            wanted["pm_http_headers"] = ("string", True, True)
        assert {path: served.get(path) for path in wanted} == wanted, table
        assert ours[table]["version"] == theirs[table]["version"]
