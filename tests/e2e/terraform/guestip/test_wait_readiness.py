"""The arguments of guestip_wait that ask for more than an address, such as `cloud_init`.

`port` and `ssh` need a real guest, and are tested in test_wait_libvirt.py.
"""

from sim.network import Route, interface, linux
from support.terraform import flowed

MAC = "52:54:00:00:00:01"
RUNNING = {"/run/cloud-init/enabled": ""}
FINISHED = RUNNING | {"/run/cloud-init/result.json": '{"v1": {"errors": []}}'}


def having(address):
    return linux(interface("eth0", MAC, address))


def write_waits(project, **waits):
    """Writes a guestip_wait for each keyword, whose value is an agent and more arguments."""
    template = 'resource "guestip_wait" "{}" {{\nuri = "{.uri}"\n{}\n}}\n'
    return project.write("".join(template.format(name, *wait) for name, wait in waits.items()))


def test_each_option_passes_over_the_first_address(tofu, listen):
    two_nics = [*having("10.0.0.5/24"), interface("eth1", "52:54:00:00:00:02", "192.0.2.7/24")]
    routed = listen("routed", interfaces=two_nics, routes=[Route("eth1", "0.0.0.0/0", "192.0.2.1")])
    moving = listen("moving", interfaces=having("10.0.0.5/24"))
    moving.when_asked(2, interfaces=having("192.0.2.7/24"))
    booting = listen("booting", interfaces=having("10.0.0.5/24"), files=RUNNING)

    apply = write_waits(
        tofu,
        routable=(routed, "routable = true"),
        settle=(moving, 'settle = "500ms"'),
        cloud_init=(booting, "cloud_init = true"),
    ).start_apply()
    booting.wait_asked(1, "guest-file-open")
    booting.set(interfaces=having("192.0.2.7/24"), files=FINISHED)

    assert apply.finish().returncode == 0
    found = [instance["attributes"]["address"] for instance in tofu.instances().values()]
    assert found == ["192.0.2.7"] * 3

    # A refresh does not ask after cloud-init again.
    booting.set(files={})
    tofu.assert_no_changes()


def test_advice_names_terraform_arguments_and_not_command_line_options(tofu, listen):
    agent = listen(interfaces=having("10.0.0.5/24"))
    absent = listen("absent")
    absent.close()
    waits = {"plain": (agent, "cloud_init = true"), "absent": (absent, "")}

    said = flowed(write_waits(tofu, **waits).apply(status=1))
    assert "`cloud_init`" in said
    assert "`await_start = true`" in said
    assert " --" not in said


def test_new_boot_is_stored_for_the_next_wait_which_passes_over_the_old_boot(tofu, listen):
    agent = listen(interfaces=having("10.0.0.5/24"))
    write_waits(tofu, web=(agent, "")).apply()
    write_waits(tofu, web=(agent, "new_boot = true\ntimeout = 2"))
    assert "0 added, 1 changed" in tofu.apply().stdout
    tofu.assert_no_changes()

    said = flowed(tofu.apply("-replace=guestip_wait.web", status=1))
    assert "(old-boot)" in said
    assert "leave `new_boot` out" in said
