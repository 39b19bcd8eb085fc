"""The resource guestip_wait on vSphere. Its provider keeps one session for a whole run."""

import pytest

from sim.vsphere.values import TOOLS_RUNNING, net
from support.terraform import Project, find_program


@pytest.fixture
def tofu(tmp_path, environment):
    project = Project(find_program("tofu"), tmp_path / "tofu", environment)
    yield project
    project.close()


def write_two_waits(tofu, client, first, second):
    tofu.environment |= client.env
    tofu.write(f"""
        provider "guestip" {{
          uri     = "{client.uri}"
          ca_file = "{client.trust[1]}"
        }}
        resource "guestip_wait" "first" {{ vm = "{first}" }}
        resource "guestip_wait" "second" {{
          vm         = "{second}"
          depends_on = [guestip_wait.first]
        }}
    """)


def addresses(tofu):
    return [tofu.attributes(f"guestip_wait.{name}")["address"] for name in ("first", "second")]


def test_apply_and_an_empty_plan(vcsim, tofu):
    for index, name in enumerate(vcsim.names):
        vcsim.report(vcsim.vm(name), f"192.0.2.1{index}/24")
    write_two_waits(tofu, vcsim.client, *vcsim.names)
    tofu.apply()
    assert addresses(tofu) == ["192.0.2.10", "192.0.2.11"]
    tofu.assert_no_changes()


def test_a_vm_that_the_poll_has_not_yet_announced(server, client, tofu):
    server.slow_to_tell = True
    web = server.add("web")
    write_two_waits(tofu, client, "web", "db")
    applying = tofu.start_apply()
    server.wait_until(lambda: server.count("ModifyListView"))
    server.add("db", "192.0.2.11/24")
    server.set(
        web, {"guest.toolsRunningStatus": TOOLS_RUNNING, "guest.net": net(["192.0.2.10/24"])}
    )

    assert applying.finish().returncode == 0
    assert addresses(tofu) == ["192.0.2.10", "192.0.2.11"]
    assert server.count("Login") == 1
