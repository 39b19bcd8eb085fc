"""Ports of a real guest behind the NAT of a libvirt host that is reached by ssh."""

from support.outcomes import assert_ready, assert_unready


def test_ports_are_tried_and_joined_through_the_host(lab, guestip):
    host = lab.ssh_host()
    guest = lab.guest("web", agent="off", channel=None)  # libvirt would log in again for an agent
    address = guest.ipv4()
    guestip.prefix = list(host.prefix)

    logins = host.logins()
    waiting = guestip.start("wait", "--ssh", "--format=json", f"{host.uri}#web")
    waiting.wait_for_stderr("port-closed")
    guest.run("start_ssh")
    assert_ready(waiting.finish(), address)
    assert host.logins() - logins == 2, "libvirt's own, and one for all that is tried from there"

    closed = guestip("get", "-t60", "--port=81", "--format=json", f"{host.uri}#web")
    assert "Connection refused" in assert_unready(closed, "not-ready", "port-closed")["message"]
    assert guestip("connect", f"{host.uri_with_key_file}#web.vm").stdout == "SSH-2.0-lab\n"
