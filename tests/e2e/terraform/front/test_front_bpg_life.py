"""Creating, changing and importing VMs with the real bpg/proxmox, behind the front and alone."""

import json
import re

from support.front import ALONE, configure, put_front_before, writes
from support.manual import blocks
from support.paths import ROOT
from support.proxmox_site import BPG, Site, block, bpg
from support.terraform import Project, flowed
from support.upstream import upstream_provider

AGENT = block("agent", enabled=True)
RULE = block("network_device", wait_for_ipv4=[["private"]])


def three_vms(body, agent=AGENT, started=True):
    """A clone with an agent block, a clone that inherits its agent, and a VM that is no clone."""
    body += f"\nstarted = {str(started).lower()}\nstop_on_destroy = true\n"
    return (
        bpg("own", f"vm_id = 101\n{body}{agent}")
        + bpg("inherits", f"vm_id = 102\n{body}")
        + bpg("bare", f"vm_id = 103\n{body}network_device {{}}", source=None)
    )


STEPS = [
    three_vms(""),
    three_vms('description = "no restart"'),
    three_vms(block("cpu", cores=2), block("agent", enabled=True, timeout="9m")),
    three_vms(block("cpu", cores=2), started=False),
    "",
]


def test_the_hypervisor_gets_the_same_writes_as_from_bpg_alone(project, tmp_path, environment):
    twin = Project(project.program, tmp_path / "alone", environment | ALONE)
    for each in (project, twin):
        put_front_before(each, "bpg", upstream_provider("bpg"))

    with Site(project) as fronted, Site(twin) as alone:
        for step in STEPS:
            seen = len(fronted.pve.requests), len(alone.pve.requests)
            applies = [configure(each, step).start_apply() for each in (project, twin)]
            assert [apply.finish().returncode for apply in applies] == [0, 0]

            expected = writes(alone.pve, seen[1])
            assert set(expected) == {"101", "102", "103"}
            assert writes(fronted.pve, seen[0]) == expected
            for address, instance in twin.instances().items():
                ours = project.attributes(address)
                for name in ("agent", "ipv4_addresses", "network_interface_names", "started"):
                    assert ours[name] == instance["attributes"][name], (address, name)
            if step is STEPS[0]:
                project.assert_no_changes()


def test_a_change_of_rule_waits_again_and_reaches_no_hypervisor(tofu, pve):
    configure(tofu, bpg("web", AGENT + RULE)).apply()
    vm, seen = pve.vm("web"), len(pve.requests)
    vm.set_addresses(f"{vm.dhcp_address()}/16", "fd00:1::5/64")

    # network_device may be written as a list. All of bpg's members must then be given, but the
    # rule lists that the front adds stay optional.
    members = "bridge disconnected enabled firewall mac_address model mtu queues rate_limit trunks"
    nic = "".join(f"{name} = null\n" for name in [*members.split(), "vlan_id"])
    ipv6 = f'network_device = [{{\n{nic}wait_for_ipv6 = [["private"]]\n}}]\n'
    configure(tofu, bpg("web", AGENT + ipv6)).apply()
    web = tofu.attributes(f"{BPG}.web")
    assert (web["address"], web["waited_for_ipv6"]) == ("fd00:1::5", [["fd00:1::5"]])
    assert "fd00:1::5" in web["ipv6_addresses"][1]

    ready = block("ready", ignored_ips=["fd00:1::5"], settle="10ms")
    vm.set_addresses("fd00:1::5/64", "fd00:1::6/64")
    configure(tofu, bpg("web", AGENT + ipv6 + ready)).apply()
    assert tofu.attributes(f"{BPG}.web")["address"] == "fd00:1::6"
    assert not writes(pve, seen)
    tofu.assert_no_changes()


def test_only_a_change_that_may_restart_the_vm_makes_its_addresses_unknown(tofu, pve):
    def web(body):
        copy = f'resource "terraform_data" "copy" {{ input = {BPG}.web.ipv4_addresses[1][0] }}'
        return configure(tofu, bpg("web", AGENT + body) + copy)

    web("").apply()
    assert web('tags = ["a"]').plan() == {f"{BPG}.web": ["update"]}

    # This guest comes back from the restart with another address.
    vm = pve.vm("web")
    vm.configure(ipconfig0="ip=10.8.8.8/24")
    web(block("cpu", cores=2)).apply()
    assert tofu.attributes("terraform_data.copy")["output"]["value"] == "10.8.8.8"
    assert tofu.attributes(f"{BPG}.web")["address"] == "10.8.8.8"


def test_an_import_gives_a_configuration_that_works(project):
    with Site(put_front_before(project, "bpg", upstream_provider("bpg"))) as site:
        vm = site.pve.add_vm(150, "old")
        configure(project, f'import {{\nto = {BPG}.old\nid = "pve1/150"\n}}')
        project.run("plan", "-generate-config-out=made.tf", status=None)
        made = project.folder / "made.tf"
        assert re.search(r'timeout += "15m"', made.read_text())
        assert "disabled" not in made.read_text()

        made.write_text(bpg("old", AGENT + "lifecycle { ignore_changes = all }", source=None))
        project.apply()
        old = project.attributes(f"{BPG}.old")
        assert old["address"] == old["ipv4_addresses"][1][0] == vm.dhcp_address()
        assert not writes(site.pve)


def test_a_teammate_without_guestip_shares_the_state(tofu, pve):
    configure(tofu, bpg("web", AGENT)).apply()
    tofu.assert_no_changes(env=ALONE)
    tofu.apply(env=ALONE)
    assert "address" not in tofu.attributes(f"{BPG}.web")

    tofu.assert_no_changes()
    tofu.apply("-refresh-only")
    assert tofu.attributes(f"{BPG}.web")["address"] == pve.vm("web").dhcp_address()


def test_a_state_from_before_bpg_had_wait_for_ip_disabled_causes_no_restart(tofu, pve):
    agent = "agent {\nenabled = true\nwait_for_ip { ipv4 = true }\n}\n"
    configure(tofu, bpg("web", agent)).apply()
    path = tofu.folder / "terraform.tfstate"
    state = json.loads(path.read_text())
    attributes = state["resources"][0]["instances"][0]["attributes"]
    attributes["agent"][0]["wait_for_ip"] = [{"ipv4": True, "ipv6": False}]
    path.write_text(json.dumps(state))

    tofu.assert_no_changes()
    seen = len(pve.requests)
    configure(tofu, bpg("web", agent + 'description = "no restart"')).apply()
    assert not re.search("agent|reboot|shutdown", str(writes(pve, seen)))
    stored = tofu.attributes(f"{BPG}.web")["agent"][0]["wait_for_ip"]
    assert stored == [{"disabled": False, "ipv4": True, "ipv6": False}]


def test_bad_rules_and_refused_arguments_fail_at_validate_and_point_at_their_lines(tofu, pve):
    text = bpg("web", block("network_device", wait_for_ipv4=[["10.0.0.0/33"]]))
    text += bpg("db", block("ready", port=70000))
    text += 'provider "proxmox" {\nfingerprint = "AB"\nca_file = "ca.pem"\n}'
    lines = text.splitlines()

    found = {
        lines[each["range"]["start"]["line"] - 1].split()[0]: each["detail"]
        for each in configure(tofu, text).diagnostics()
    }
    assert "SSL_CERT_FILE" in found["fingerprint"]
    assert "SSL_CERT_FILE" in found["ca_file"]

    text = text[: text.index('provider "proxmox"')]
    found = {
        lines[each["range"]["start"]["line"] - 1].split()[0]: each["detail"]
        for each in configure(tofu, text).diagnostics()
    }
    assert "10.0.0.0/33" in found["wait_for_ipv4"]
    assert "65535" in found["port"]


def test_each_provider_block_uses_its_own_server_credentials_and_trust(tofu, site, tmp_path):
    first = site.pve
    with Site(Project(tofu.program, tmp_path / "other", {})) as other:
        second = other.pve
        site.log_in(
            SSL_CERT_FILE=first.ca_file,
            PROXMOX_VE_API_TOKEN=first.token,
            PM_API_URL=second.url,
            PM_TLS_INSECURE="true",
        )
        text = block('provider "proxmox"', endpoint=f"{first.url}/api2/json")
        text += block(
            'provider "proxmox"',
            alias="second",
            endpoint=second.url,
            api_token="",
            username=second.username,
            password=second.password,
            insecure=True,
        )
        text += bpg("a", AGENT + RULE)
        text += bpg("b", f"provider = proxmox.second\nvm_id = 222\n{AGENT}{RULE}")

        assert "Warning" not in flowed(configure(tofu, text).apply())
        assert tofu.attributes(f"{BPG}.a")["address"] == first.vm("a").dhcp_address()
        assert tofu.attributes(f"{BPG}.b")["address"] == second.vm("b").dhcp_address()
        assert not any("authorization" in request.headers for request in second.requests)
        assert all(first.token in request.headers["authorization"] for request in first.requests)


def test_the_manuals_example(tofu, pve):
    example = blocks(ROOT / "docs/terraform/use.md", "hcl")[0]
    configure(tofu, example.text).apply()
    assert tofu.outputs() == {"address": pve.vm("web").dhcp_address()}
