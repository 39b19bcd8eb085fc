"""What the front waits for when the real bpg/proxmox creates an LXC container."""

from support.front import configure
from support.proxmox_site import block
from support.terraform import flowed

CONTAINER = "proxmox_virtual_environment_container"


def container(name, **rules):
    return f"""
        resource "{CONTAINER}" "{name}" {{
          node_name = "pve1"
          operating_system {{ template_file_id = "local:vztmpl/debian.tar.zst" }}
          disk {{ datastore_id = "local-lvm" }}
          {block("network_interface", name="eth0", **rules)}
          initialization {{
            hostname = "{name}"
            ip_config {{
              ipv4 {{ address = "dhcp" }}
            }}
          }}
        }}
    """


def test_a_container_is_waited_for_after_bpgs_own_wait_has_ended(tofu, pve):
    text = container("plain") + container("ruled", wait_for_ipv4=[["10.2.0.0/16"]])
    apply = configure(tofu, text).start_apply()
    plain, ruled = pve.wait_running("plain"), pve.wait_running("ruled")
    plain.set_addresses("2001:db8::1/64")
    ruled.set_addresses("10.1.0.9/16")
    for guest in (plain, ruled):
        pattern = f"/lxc/{guest.vmid}/interfaces"
        pve.wait_requests(pattern, len(pve.requests_for(pattern)) + 4)
    plain.set_addresses("169.254.0.7/16", "10.1.0.8/16", "2001:db8::1/64")
    ruled.set_addresses("10.1.0.9/16", "10.2.0.9/16")

    result = apply.finish()
    assert (result.returncode, "Warning" in flowed(result)) == (0, False)

    def addresses():
        found = [tofu.attributes(f"{CONTAINER}.{name}") for name in ("plain", "ruled")]
        return [(each["address"], each["ipv4"]) for each in found]

    expected = [("10.1.0.8", {"eth0": "10.1.0.8"}), ("10.2.0.9", {"eth0": "10.2.0.9"})]
    assert addresses() == expected
    assert "0 changed" in tofu.apply().stdout
    assert addresses() == expected
    tofu.destroy()
    assert {plain.vmid, ruled.vmid}.isdisjoint(pve.guests)


def test_host_keys_are_refused_before_a_container_is_made(tofu, pve):
    asking = container("keys").replace("disk {", "ready { read_host_keys = true }\n disk {")
    result = configure(tofu, asking).start_apply().finish()
    assert result.returncode == 1
    assert "Host keys cannot be read here" in flowed(result)
    assert not pve.requests_for("POST .*/lxc")
