"""Creating, refreshing, importing and interrupting a guestip_wait, against a scripted agent."""

import json
import os
import select
import shutil
import signal
from pathlib import Path

from sim.network import interface, linux
from support.process import PATIENCE, Process
from support.terraform import flowed

WEB = "guestip_wait.web"
REPLACE = {WEB: ["delete", "create"]}


def having(*addresses):
    return linux(interface("eth0", "52:54:00:2e:06:6f", *addresses))


def wait_for(uri, arguments=""):
    return f'resource "guestip_wait" "web" {{\n  uri = "{uri}"\n{arguments}\n}}\n'


def test_apply_waits_then_plans_nothing_and_destroys(project, listen):
    agent = listen(interfaces=having("169.254.7.7/16"))
    agent.when_asked(3, interfaces=having("169.254.7.7/16", "10.0.0.5/24"))
    provisioner = 'provisioner "local-exec" { command = "echo ${self.address} > seen" }'
    project.write(wait_for(agent.uri, provisioner)).apply()

    web = project.attributes(WEB)
    assert (web["address"], web["addresses"]) == ("10.0.0.5", ["10.0.0.5"])
    assert (web["ipv4_address"], web["ipv6_address"]) == ("10.0.0.5", None)
    assert web["confirmed"] is True
    assert web["interfaces"][1] == {
        "name": "eth0",
        "mac": "52:54:00:2e:06:6f",
        "nic": 0,
        "addresses": ["169.254.7.7", "10.0.0.5"],
        "prefixes": [16, 24],
    }
    assert (project.folder / "seen").read_text() == "10.0.0.5\n"

    project.assert_no_changes()
    project.destroy()
    assert project.instances() == {}


def test_refresh_keeps_what_holds_and_follows_what_changed(tofu, listen):
    agent = listen(interfaces=having("10.0.0.5/24"))
    tofu.write(wait_for(agent.uri) + 'output "all" { value = guestip_wait.web }').apply()

    agent.set(interfaces=having("10.0.0.4/24", "10.0.0.5/24"))
    tofu.assert_no_changes()

    agent.set(interfaces=having("10.0.0.6/24"))
    assert "0 added, 0 changed, 0 destroyed" in tofu.apply().stdout
    assert tofu.outputs()["all"]["address"] == "10.0.0.6"

    agent.set(interfaces=having("169.254.7.7/16"))
    assert tofu.plan() == {WEB: ["create"]}

    # A plan stores nothing, so the state still has 10.0.0.6. It stays while the guest is silent or
    # out of reach.
    agent.set(hung=True)
    assert "Warning" not in tofu.assert_no_changes().stdout

    os.unlink(agent.uri.removeprefix("qga://"))
    assert "could not be checked" in tofu.assert_no_changes().stdout


def test_triggers_and_rules_wait_again_but_a_timeout_does_not(project, listen):
    agent = listen(interfaces=having("10.0.0.5/24"))
    kept = 'triggers = { "a.b" = 1 }\n'
    project.write(wait_for(agent.uri, kept)).apply()

    project.write(wait_for(agent.uri, 'triggers = { "a.b" = 2 }'))
    assert project.plan() == REPLACE
    project.write(wait_for(agent.uri, kept + "network_device {}"))
    assert project.plan() == REPLACE

    project.write(wait_for(agent.uri, kept + 'timeout = "1m"'))
    assert "0 added, 1 changed" in project.apply().stdout
    assert project.attributes(WEB)["address"] == "10.0.0.5"


def test_arguments_may_be_unknown_at_plan_time(project, listen):
    agent = listen(interfaces=having("10.0.0.5/24", "192.168.1.5/24"))
    project.write(f"""
        resource "terraform_data" "late" {{
          input = {{ uri = "{agent.uri}", block = "192.168.0.0/16", time = "1m", nics = [0] }}
        }}
        locals {{ late = terraform_data.late.output }}
        provider "guestip" {{ insecure = local.late.time == "" }}
        resource "guestip_wait" "web" {{
          uri     = local.late.uri
          timeout = local.late.time
          network_device {{ wait_for_ipv4 = [[local.late.block]] }}
        }}
        data "guestip_wait" "web" {{
          uri = local.late.uri
          dynamic "network_device" {{
            for_each = local.late.nics
            content {{ nic = network_device.value }}
          }}
        }}
        output "picked" {{ value = provider::guestip::pick([guestip_wait.web.address], []) }}
    """)
    project.apply()
    assert project.outputs() == {"picked": "192.168.1.5"}
    assert project.attributes("data.guestip_wait.web")["waited_for_ipv4"] == [["10.0.0.5"]]
    project.assert_no_changes()


def test_the_data_source_waits_at_each_read(project, listen):
    agent = listen(interfaces=having("10.0.0.5/24"))
    project.write(f'data "guestip_wait" "web" {{ uri = "{agent.uri}" }}').apply()
    assert project.attributes("data.guestip_wait.web")["address"] == "10.0.0.5"

    agent.set(interfaces=having())
    agent.when_asked(4, interfaces=having("10.0.0.6/24"))
    project.apply()
    assert project.attributes("data.guestip_wait.web")["address"] == "10.0.0.6"


def test_import(project, listen):
    agent = listen(interfaces=having("169.254.7.7/16"))
    project.write(wait_for(agent.uri))
    assert "rules-unmet" in flowed(project.run("import", WEB, agent.uri, status=1))

    agent.set(interfaces=having("10.0.0.5/24"))
    project.run("import", WEB, agent.uri)
    assert project.attributes(WEB)["address"] == "10.0.0.5"
    project.assert_no_changes()


def test_a_state_of_schema_version_0_gives_an_empty_plan(project):
    """The file must never be edited: every later release has to read it as it is."""
    stored = Path(__file__).with_name("version-0.tfstate")
    shutil.copy(stored, project.folder / "terraform.tfstate")
    rules = 'network_device {\n wait_for_ipv4 = [["!link"]]\n wait_for_ipv6 = [["link"]]\n}'
    project.write(
        wait_for("qga:///nonexistent/web", f'triggers = {{ image = "1" }}\n{rules}')
        + 'output "waited" { value = guestip_wait.web.waited_for_ipv6 }'
    )
    project.assert_no_changes()


def test_a_timeout_explains_itself(project, listen):
    hostile = interface("br0\x1b[2J", "02:00:00:00:00:01", "169.254.1.1/16")
    agent = listen(interfaces=[*having("169.254.7.7/16"), hostile])
    result = project.write(wait_for(agent.uri, 'timeout = "3500ms"')).apply(status=1)

    assert "Timed out waiting for an address" in result.stderr
    assert "rules-unmet" in result.stderr
    assert "169.254.7.7" in result.stderr
    assert "\x1b" not in result.stderr
    assert project.instances() == {}


def test_the_first_ctrl_c_ends_a_wait(project, listen):
    agent = listen(interfaces=having())
    apply = project.write(wait_for(agent.uri, "timeout = 0")).start_apply()
    agent.wait_asked(1)
    project.interrupt(apply)

    result = apply.finish()
    assert result.returncode == 1
    assert "The wait for an address was interrupted" in result.stderr
    assert project.instances() == {}


def test_sigterm_to_the_provider_ends_its_call_with_a_reply(tofu, listen):
    agent = listen(interfaces=having())
    apply = tofu.write(wait_for(agent.uri, "timeout = 0")).start_apply()
    agent.wait_asked(1)
    (pid,) = tofu.provider_pids(apply)
    os.kill(pid, signal.SIGTERM)

    result = apply.finish()
    assert result.returncode == 1
    assert "The wait for an address was interrupted" in result.stderr
    assert "did not respond" not in result.stderr


def test_a_wait_under_nohup_outlasts_a_logout(tofu, listen):
    agent = listen(interfaces=having())
    tofu.write(wait_for(agent.uri)).run("init")
    apply = Process(
        ["nohup", tofu.program, "apply", "-auto-approve"],
        cwd=tofu.folder,
        env=tofu.environment,
        start_new_session=True,
    )
    tofu.processes.append(apply)
    agent.wait_asked(1)
    os.killpg(apply.pid, signal.SIGHUP)

    agent.when_asked(3, interfaces=having("10.0.0.5/24"))
    assert apply.finish().returncode == 0
    assert tofu.attributes(WEB)["address"] == "10.0.0.5"


def test_no_process_outlives_a_killed_cli(project, listen):
    agent = listen(interfaces=having())
    apply = project.write(wait_for(agent.uri, "timeout = 0")).start_apply()
    agent.wait_asked(1)
    (pid,) = project.provider_pids(apply)

    with open(os.pidfd_open(pid)) as provider:
        apply.send_signal(signal.SIGKILL)
        assert select.select([provider], [], [], PATIENCE)[0]


def test_two_vms_with_one_address_get_a_warning(tofu, listen):
    web, clone = (listen(name, interfaces=having("10.0.0.5/24")) for name in ("web", "clone"))
    template = 'resource "guestip_wait" "each" {{\ncount = 2\nuri = {}[count.index]\n}}'

    twice = template.format(f'["{web.uri}", "{web.uri}"]')
    assert "Warning" not in tofu.write(twice).apply().stdout
    tofu.destroy()

    tofu.write(template.format(f'["{web.uri}", "{clone.uri}"]'))
    for result in (tofu.apply(), tofu.assert_no_changes()):
        assert "10.0.0.5 is the address of both" in flowed(result)

    clone.set(interfaces=having("10.0.0.6/24"))
    assert "Warning" not in tofu.apply().stdout


def test_a_refresh_exchanges_a_second_best_for_the_address_that_came_later(tofu, listen):
    """With no rule, a wait takes an IPv6 address as second best after 30 s without IPv4.

    The test saves that time by editing the state. The wait that has a rule keeps its address.
    """
    agent = listen(interfaces=having("2001:db8::5/64"))
    either = wait_for(agent.uri, "network_device { wait_for_ip = [[]] }")
    tofu.write(either + either.replace('"web"', '"ruled"')).apply()
    state = tofu.state()
    (web,) = (each for each in state["resources"] if each["name"] == "web")
    web["instances"][0]["attributes"] |= {"network_device": [], "waited_for_ip": []}
    tofu.write(json.dumps(state), "terraform.tfstate")
    tofu.write(wait_for(agent.uri) + either.replace('"web"', '"ruled"')).assert_no_changes()

    agent.set(interfaces=having("2001:db8::5/64", "10.0.0.5/24"))
    assert "0 added, 0 changed, 0 destroyed" in tofu.apply().stdout
    assert tofu.attributes(WEB)["address"] == "10.0.0.5"
    assert tofu.attributes("guestip_wait.ruled")["address"] == "2001:db8::5"


def test_a_refresh_confirms_the_addresses_in_a_state_that_lacks_confirmed(tofu, listen):
    tofu.write(wait_for(listen(interfaces=having("10.0.0.5/24")).uri)).apply()
    state = tofu.state()
    for name in ("confirmed", "new_boot"):
        del state["resources"][0]["instances"][0]["attributes"][name]

    tofu.assert_reads(json.dumps(state))
    assert tofu.attributes(WEB)["confirmed"] is True
