"""How guestip_wait reads and stores a guest's SSH host keys, against a scripted agent."""

import json

from sim.network import interface, linux
from support.ssh_keys import make_key

WEB = "guestip_wait.web"


def wait_for(agent, arguments=""):
    return f'resource "guestip_wait" "web" {{\n  uri = "{agent.uri}"\n{arguments}\n}}\n'


def having(address):
    return linux(interface("eth0", "52:54:00:2e:06:6f", address))


def test_keys_are_read_on_request_and_then_kept(tofu, listen, tmp_path):
    key = make_key(tmp_path / "key")
    files = {"/etc/ssh/ssh_host_ed25519_key.pub": f"{key} root@web\n"}
    agent = listen(interfaces=having("10.0.0.5/24"), files=files)
    tofu.write(wait_for(agent)).apply()
    assert tofu.attributes(WEB)["host_keys"] == []

    earlier = tofu.state()
    for name in ("host_keys", "read_host_keys"):
        del earlier["resources"][0]["instances"][0]["attributes"][name]
    tofu.assert_reads(json.dumps(earlier))

    tofu.write(wait_for(agent, "read_host_keys = true")).apply()
    assert tofu.attributes(WEB)["host_keys"] == [key]

    agent.set(interfaces=having("10.0.0.6/24"), files={})
    tofu.apply()
    assert (tofu.attributes(WEB)["address"], tofu.attributes(WEB)["host_keys"]) == (
        "10.0.0.6",
        [key],
    )
