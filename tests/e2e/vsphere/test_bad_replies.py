"""SOAP faults, replies that are not SOAP, and the handling of credentials."""

import socket

import pytest

from sim.vsphere.scripted import Reply, answer, fault
from sim.vsphere.values import TOOLS_RUNNING, net
from sim.vsphere.vcsim import PASSWORD, USER
from support.outcomes import assert_ready, assert_unready

POLL = "WaitForUpdatesEx"
GOOD = answer(POLL, "<version>1</version>").body
BAD_REPLIES = {
    "html": (Reply("<!DOCTYPE html><html><title>Sign in</title>"), "bad-reply", "Sign in"),
    "redirect": (Reply("", 302, {"Location": "/ui"}), "bad-reply", "redirect"),
    "starting": (Reply("no healthy upstream", 503), "unreachable", "503"),
    "empty": (Reply(""), "bad-reply", "XML"),
    "truncated": (Reply(GOOD[:-30]), "bad-reply", "well-formed"),
    "oversized": (Reply(GOOD + " " * (16 << 20)), "bad-reply", "16 MiB"),
    "another answer": (answer("Logout"), "bad-reply", POLL),
    "no version": (answer(POLL, ""), "bad-reply", "version"),
    "unknown fault": (fault("SystemError", "disk\nfull"), "unreachable", "SystemError"),
}


@pytest.mark.parametrize("name", BAD_REPLIES)
def test_a_bad_reply_gets_its_reason(server, client, name):
    server.always[POLL], reason, words = BAD_REPLIES[name]
    assert words in assert_unready(client.run("get", "web"), "not-ready", reason)["message"]


@pytest.mark.parametrize(
    "reply",
    [
        fault("NotAuthenticated"),
        fault("InvalidCollectorVersion"),
        fault("RequestCanceled"),
        Reply(GOOD[:-30]),
        Reply(GOOD[:-30], headers={"Content-Length": len(GOOD), "Connection": "close"}),
    ],
    ids=["expired", "version", "cancelled", "truncated", "cut off"],
)
def test_a_wait_outlives_one_failed_poll(server, client, reply):
    vm = server.add("web")
    waiting = client.start("wait", "web")
    waiting.wait_for_stderr("agent-silent")
    server.replies[POLL].append(reply)
    server.add("another")
    server.wait_until(lambda: not server.replies[POLL])
    server.set(vm, {"guest.toolsRunningStatus": TOOLS_RUNNING, "guest.net": net(["192.0.2.10/24"])})
    assert_ready(waiting.finish(), "192.0.2.10")


def test_another_vm_that_is_half_made_or_half_deleted(server, client):
    missing = '<path>name</path><fault><fault xsi:type="ManagedObjectNotFound"/></fault>'
    update = '<kind>enter</kind><obj type="VirtualMachine">vm-99</obj>'
    page = (
        f"<filterSet><objectSet>{update}<missingSet>{missing}</missingSet></objectSet></filterSet>"
    )
    server.replies[POLL].append(
        answer(POLL, f"<version>0</version>{page}<truncated>true</truncated>")
    )
    server.add("web", "192.0.2.10/24")
    assert_ready(client.run("get", "web"), "192.0.2.10")


def test_entities_are_neither_read_nor_fetched(server, client, tmp_path):
    secret = tmp_path / "file"
    secret.write_text("file-content")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        doctype = f'<!DOCTYPE s:Envelope SYSTEM "{url}" [<!ENTITY e SYSTEM "{secret.as_uri()}">]>'
        server.always[POLL] = Reply(doctype + fault("SystemError", "@").body.replace("@", "&e;"))
        message = assert_unready(client.run("get", "web"), "not-ready", "bad-reply")["message"]
        assert "DOCTYPE" in message and "file-content" not in message
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_a_missing_privilege_is_named(server, client):
    server.always["CreateContainerView"] = fault("NoPermission", privilegeId="System.View")
    assert "System.View" in assert_unready(client.run("wait", "web"), "failed", "denied")["message"]


def test_a_refused_login_is_tried_once(server, client):
    server.always["Login"] = fault("InvalidLogin")
    results = client.run("wait", "a", "b", "c").json_lines()
    assert [vm["reason"] for vm in results] == ["denied"] * 3
    assert server.count("Login") == 1


def test_credentials_stay_text_and_secret(server, client):
    password = f"a\r{PASSWORD}"
    client.env = {"GOVC_USERNAME": USER, "GOVC_PASSWORD": password}
    server.add("web", "192.0.2.10/24")
    assert_ready(client.run("get", "web"), "192.0.2.10")
    login = dict(server.calls)["Login"]
    assert (login.findtext("{*}userName"), login.findtext("{*}password")) == (USER, password)

    client.env["GOVC_PASSWORD"] = "hunter2&"
    server.always["Login"] = fault("SystemError", "cannot read hunter2&")
    result = client.run("get", "-v", "web")
    assert "cannot read" in result.stdout and "hunter2" not in result.stdout + result.stderr


@pytest.mark.parametrize("password", ["", "a\x01b"], ids=["none", "control character"])
def test_unusable_credentials_are_not_sent(server, client, password):
    client.env["VSPHERE_PASSWORD"] = password
    assert_unready(client.run("wait", "web"), "failed", "denied")
    assert server.calls == []


def test_an_untrusted_server_gets_no_request(server, client):
    client.trust = []
    assert_unready(client.run("wait", "web"), "failed", "untrusted")
    assert server.calls == []
