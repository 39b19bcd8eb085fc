"""The front before small providers that use Terraform's SDK version 2, and so plugin protocol 5.

They have the schemas of Telmate/proxmox or bpg/proxmox, but make no VM. Each test adds its VMs to
the simulated cluster, and the provider reports the `vmid` in its configuration as created.

The "switch" is the argument with which the front turns a provider's own wait off, such as Telmate's
`define_connection_info`. A small provider logs the value that it got with each call.
"""

import json
import os

import pytest

from sim.proxmox import Boot, Proxmox
from support.front import ALONE, configure
from support.proxmox_site import BPG, LATE, SILENT, TELMATE, block, seen_twice_more
from support.terraform import flowed

NIC = block("network", id=0)
OUTPUTS = ("default_ipv4_address", "default_ipv6_address", "ssh_host", "ssh_port")


@pytest.fixture
def pve():
    with Proxmox(time_scale=0.01) as pve:
        yield pve


def log_in(project, pve):
    token_id, _, secret = pve.token.partition("=")
    project.environment |= {
        "PM_API_URL": f"{pve.url}/api2/json",
        "PM_API_TOKEN_ID": token_id,
        "PM_API_TOKEN_SECRET": secret,
        "PM_TLS_INSECURE": "1",
    }


@pytest.fixture
def calls(tofu, pve, use_small):
    log_in(tofu, pve)
    return use_small(tofu, "telmate", "telmate-3")


def vm(name, vmid, body=NIC, **arguments):
    return block(f'resource "{TELMATE}" "{name}"', vmid=vmid, **arguments)[:-2] + body + "}\n"


def outputs(project, name):
    return [project.attributes(f"{TELMATE}.{name}")[output] for output in OUTPUTS]


def test_a_vms_life(project, pve, use_small):
    calls = use_small(project, "telmate", "telmate-3")
    log_in(project, pve)
    web = pve.add_vm(100, "web", net3=f"virtio={pve.new_mac()},bridge=vmbr0")

    def apply(description, **rules):
        nics = block("network", id=3, **rules) + NIC
        text = vm("web", 100, nics, agent=1, skip_ipv6=True, description=description)
        configure(project, text).apply()
        return project.attributes(f"{TELMATE}.web")

    assert apply("a")["addresses"] == [web.dhcp_address()]
    ruled = apply("a", wait_for_ipv4=[["private"]])
    assert ruled["waited_for_ipv4"] == [[web.dhcp_address(3)], [web.dhcp_address()]]
    assert not calls("update")
    assert apply("b", wait_for_ipv4=[["private"]]) == ruled | {"description": "b"}
    assert outputs(project, "web") == [web.dhcp_address(), "", web.dhcp_address(), "22"]
    assert ruled["define_connection_info"] is True

    project.destroy()
    assert [len(calls(name)) for name in ("create", "update", "delete")] == [1, 1, 1]
    assert not any(call["switch"] for call in calls("create", "read", "update"))


def test_what_telmates_settings_wait_for(tofu, pve, calls):
    drive = NIC + block("disk", type="cloudinit")
    tree = NIC + 'disks {\nide {\nide2 {\ncloudinit { storage = "local" }\n}\n}\n}\n'
    static = "ip=10.3.0.5/24,gw=10.3.0.1,ip6=fd00::5/64"
    cases = {
        "static": (SILENT, tree, {"ipconfig0": static}),
        "driveless": (Boot(), NIC, {"agent": 1, "ipconfig0": static, "skip_ipv6": True}),
        "quiet": (SILENT, drive, {"agent": 1, "define_connection_info": False}),
        "off": (SILENT, drive, {"agent": 1, "power_state": "stopped"}),
        "both": (LATE, drive, {"agent": 1, "ipconfig0": "ip=dhcp,ip6=dhcp"}),
        "six": (LATE, drive, {"agent": 1, "skip_ipv4": True}),
        "grace": (LATE, NIC, {"agent": 1}),
        "silent": (SILENT, NIC, {"agent": 1, "agent_timeout": 1}),
    }
    vms, text = {}, ""
    for vmid, (name, (boot, body, arguments)) in enumerate(cases.items(), 100):
        vms[name] = pve.add_vm(vmid, name, guest=boot)
        text += vm(name, vmid, body, **arguments)

    apply = configure(tofu, text).start_apply()
    vms["both"].set_addresses("10.0.0.1/8")
    vms["six"].set_addresses("10.0.0.2/8")
    for name in ("both", "six"):
        seen_twice_more(vms[name])
    vms["both"].set_addresses("10.0.0.1/8", "2001:db8::1/64")
    vms["six"].set_addresses("2001:db8::2/64")
    vms["grace"].set_addresses("10.0.0.3/8")

    result = apply.finish()
    assert (result.returncode, flowed(result).count("Warning:")) == (0, 1)
    assert "Timed out waiting for an address" in flowed(result)
    leased = vms["driveless"].dhcp_address()
    assert {name: outputs(tofu, name) for name in cases} == {
        "static": ["10.3.0.5", "fd00::5", "10.3.0.5", "22"],
        "driveless": [leased, "", leased, "22"],
        "quiet": ["", "", "", ""],
        "off": ["", "", "", ""],
        "both": ["10.0.0.1", "2001:db8::1", "10.0.0.1", "22"],
        "six": ["", "2001:db8::2", "2001:db8::2", "22"],
        "grace": ["10.0.0.3", "", "10.0.0.3", "22"],
        "silent": ["", "", "", "22"],
    }
    assert tofu.attributes(f"{TELMATE}.static")["addresses"] == ["10.3.0.5", "fd00::5"]
    tofu.assert_no_changes()


def test_a_bpg_with_no_switch_gets_a_time_out_that_has_passed(tofu, pve, use_small):
    calls = use_small(tofu, "bpg", "old-bpg")
    tofu.environment |= {
        "PROXMOX_VE_ENDPOINT": pve.url,
        "PROXMOX_VE_API_TOKEN": pve.token,
        "SSL_CERT_FILE": pve.ca_file,
    }
    web = pve.add_vm(100, "web")
    body = block("agent", enabled=True) + block("network_device", wait_for_ipv4=[["private"]])
    configure(tofu, f'resource "{BPG}" "web" {{\nvmid = 100\n{body}}}')

    assert "Warning" not in flowed(tofu.apply()) + flowed(tofu.assert_no_changes())
    assert [call["switch"] for call in calls("create", "read")] == ["1ns", "1ns"]
    found = tofu.attributes(f"{BPG}.web")
    assert (found["ipv4_addresses"][1], found["agent"][0]["timeout"]) == (
        [web.dhcp_address()],
        "15m",
    )


def test_a_version_that_lacks_the_switch_is_passed_through_with_one_warning(tofu, pve, use_small):
    use_small(tofu, "telmate", "telmate-without-switch")
    log_in(tofu, pve)
    said = flowed(configure(tofu, vm("a", 100, agent=1) + vm("b", 101)).run("plan", "-out=plan"))
    assert (said.count("Warning:"), "similar warning" in said) == (1, False)
    assert "proxmox_vm_qemu lacks `define_connection_info`" in said

    tofu.run("apply", "plan")
    assert "address" not in tofu.attributes(f"{TELMATE}.a")
    assert not pve.requests
    schemas = [tofu.run("providers", "schema", "-json", env=env) for env in ({}, ALONE)]
    assert json.loads(schemas[0].stdout) == json.loads(schemas[1].stdout)


def test_a_login_that_guestip_cannot_share_leaves_the_wait_to_the_provider(tofu, pve, calls):
    del tofu.environment["PM_API_TOKEN_ID"]
    provider = block('provider "proxmox"', pm_otp="123456")
    said = flowed(configure(tofu, provider + vm("web", 100, agent=1)).apply())
    assert "The wait was left to the provider" in said
    assert calls("create") == [{"call": "create", "switch": True}]

    configure(tofu, provider + vm("web", 100, block("network", id=0, wait_for_ip=[[]]), agent=1))
    assert "Use an API token" in flowed(tofu.run("plan", status=1))
    assert not pve.requests


def test_a_provider_with_trust_arguments_of_its_own_keeps_them(tofu, pve, use_small):
    use_small(tofu, "telmate", "telmate-with-trust")
    log_in(tofu, pve)
    web = pve.add_vm(100, "web")
    provider = block('provider "proxmox"', ca_file="its own")
    configure(tofu, provider + vm("web", 100, agent=1, skip_ipv6=True)).apply()
    assert outputs(tofu, "web")[0] == web.dhcp_address()


def test_a_refresh_warns_of_an_untrusted_server_and_keeps_the_addresses(tofu, pve, calls):
    web = pve.add_vm(100, "web")
    configure(tofu, vm("web", 100, agent=1, skip_ipv6=True)).apply()

    said = flowed(tofu.apply("-refresh-only", env={"PM_TLS_INSECURE": "false"}))
    assert ("(untrusted)" in said, "SSL_CERT_FILE" in said) == (True, True)
    assert "`fingerprint`" not in said
    assert outputs(tofu, "web")[0] == web.dhcp_address()


def test_certificates_are_checked_by_default_only_if_that_version_does(tofu, pve, calls):
    web = pve.add_vm(100, "web")
    text = vm("web", 100, agent=1, skip_ipv6=True)
    del tofu.environment["PM_TLS_INSECURE"]
    lax = {"SMALL_PROVIDER_INSECURE": "1"}

    configure(tofu, text).apply(env=lax)
    assert tofu.attributes(f"{TELMATE}.web")["ssh_host"] == web.dhcp_address()

    assert "certificate" in flowed(tofu.run("plan"))
    assert "certificate" in flowed(tofu.run("plan", env=lax | {"PM_TLS_INSECURE": "false"}))
    configure(tofu, text + block('provider "proxmox"', pm_tls_insecure=False))
    assert "certificate" in flowed(tofu.run("plan", env=lax))


def test_the_providers_failures_come_through(tofu, pve, calls):
    configure(tofu, vm("web", 100, agent=1, trouble="error in create"))
    assert "an error that the test asked for" in flowed(tofu.apply(status=1))
    assert tofu.is_tainted(f"{TELMATE}.web")
    assert not pve.requests


def test_a_panic_loses_no_vm_that_the_front_is_waiting_for(tofu, pve, calls):
    web = pve.add_vm(100, "web", guest=LATE)
    gate = 'provisioner "local-exec" { command = "cat gate" }'
    os.mkfifo(tofu.folder / "gate")
    text = vm("web", 100, agent=1, skip_ipv6=True)
    text += f'resource "terraform_data" "gate" {{\n{gate}\n}}\n'
    text += vm("db", 101, "depends_on = [terraform_data.gate]\n", trouble="panic in create")
    apply = configure(tofu, text).start_apply("-json")
    web.agent.wait_asked(2)
    (tofu.folder / "gate").write_text("")
    apply.wait_for_stdout("apply_errored")
    web.bring_up(4)

    assert "Plugin did not respond" in flowed(apply.finish())
    assert outputs(tofu, "web")[0] == web.dhcp_address()
    assert f"{TELMATE}.db" not in tofu.instances()


def test_the_providers_output_and_ctrl_c_pass_through(tofu, pve, calls):
    text = vm("loud", 100, trouble="output in create")
    text += vm("hung", 101, f"depends_on = [{TELMATE}.loud]\n", trouble="hang in create")
    apply = configure(tofu, text).start_apply(env={"TF_LOG": "warn"})
    apply.wait_for_stderr("hanging")
    tofu.interrupt(apply)

    said = flowed(apply.finish())
    assert "the end of the output" in said
    assert "Error: stopped" in said
