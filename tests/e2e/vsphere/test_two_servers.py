"""A password goes only to the server that its own family of variables names.

One family is VSPHERE_*, as the Terraform provider reads them, and the other is govc's GOVC_*.
"""

import pytest

from sim.vsphere.scripted import Reply, Scripted, fault
from support.outcomes import assert_ready, assert_unready


def logins(server):
    calls = [call for method, call in server.calls if method == "Login"]
    return [(call.findtext("{*}userName"), call.findtext("{*}password")) for call in calls]


def test_one_run_on_both(server, client, authority):
    with Scripted(authority) as other:
        server.add("web", "192.0.2.10/24")
        other.add("db", "192.0.2.11/24")
        client.uri = "vsphere://"
        client.env = {
            "VSPHERE_SERVER": f"127.0.0.1:{server.port}",
            "VSPHERE_USER": "one",
            "VSPHERE_PASSWORD": "first",
            "GOVC_URL": f"https://127.0.0.1:{other.port}/sdk",
            "GOVC_USERNAME": "two",
            "GOVC_PASSWORD": "second",
        }
        assert client.run("get", "web", f"vsphere://127.0.0.1:{other.port}#db").returncode == 0
        assert (logins(server), logins(other)) == ([("one", "first")], [("two", "second")])


@pytest.mark.parametrize(
    ("url", "more", "login"),
    [
        ("a@vsphere.local:p%2F:w@{host}", {}, ("a@vsphere.local", "p/:w")),
        ("https://a:old@{host}/sdk", {"GOVC_PASSWORD": "new"}, ("a", "new")),
    ],
)
def test_a_login_within_govc_url(server, client, url, more, login):
    server.add("web", "192.0.2.10/24")
    client.uri = "vsphere://"
    client.env |= {"GOVC_URL": url.format(host=f"127.0.0.1:{server.port}"), **more}
    assert_ready(client.run("get", "web"), "192.0.2.10")
    assert logins(server) == [login]


def test_a_family_that_names_another_server_gives_nothing(server, client):
    client.env["VSPHERE_SERVER"] = "127.0.0.1:1"
    message = assert_unready(client.run("wait", "web"), "failed", "denied")["message"]
    assert "VSPHERE_SERVER names another server" in message and server.calls == []


@pytest.mark.parametrize("url", ["", "http://127.0.0.1:{port}", "a:hunter2/x@127.0.0.1:{port}"])
def test_an_address_that_cannot_be_used(server, client, url):
    client.uri = "vsphere://"
    client.env["GOVC_URL"] = url.format(port=server.port)
    message = assert_unready(client.run("wait", "web"), "failed", "unreachable")["message"]
    assert "GOVC_URL" in message and "hunter2" not in message and server.calls == []


@pytest.mark.parametrize(
    "reply",
    [
        fault("SystemError", "x" * 294 + "hunter2&secret"),
        Reply("<html><title>" + "x" * 94 + "hunter2&amp;secret</title>"),
        Reply("<a>hunter2&secret;</a>"),
    ],
    ids=["fault", "title", "syntax"],
)
def test_no_part_of_an_echoed_password_is_shown(server, client, reply):
    client.env["VSPHERE_PASSWORD"] = "hunter2&secret"
    server.always["Login"] = reply
    result = client.run("get", "-v", "web")
    output = result.stdout + result.stderr
    assert result.returncode == 3 and "hunt" not in output and "secret" not in output
