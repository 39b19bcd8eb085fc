"""The Proxmox simulator has the quirks of pveproxy, which is Proxmox's HTTP server."""

import http.client
import ssl
from contextlib import closing

import pytest

CONFIG = "/nodes/pve1/qemu/100/config"


@pytest.fixture
def send(pve, api):
    """Sends raw bodies, on one connection for as long as the server keeps it."""
    tls = ssl.create_default_context(cafile=pve.ca_file)
    with closing(http.client.HTTPSConnection("127.0.0.1", pve.port, context=tls)) as connection:

        def exchange(method, path, body=None, **headers):
            connection.request(method, f"/api2/json{path}", body, api.headers | headers)
            response = connection.getresponse()
            response.read()
            return response.status, response.reason

        yield exchange


def test_a_connection_ends_after_100_requests_or_an_error(pve, send):
    for _ in range(101):
        send("GET", "/version")
    send("GET", "/nothing")
    send("GET", "/version")
    assert [request.connection for request in pve.requests] == [1] * 100 + [2, 2, 3]


def test_a_form_is_cut_at_a_semicolon_and_at_a_second_equals_sign(pve, send):
    vm = pve.add_vm(100)
    assert send("PUT", CONFIG, "description=a=b;name=new") == (200, "OK")
    assert (vm.config["description"], vm.name) == ("a", "new")


def test_a_body_is_refused_on_delete_and_when_too_large(send):
    assert send("DELETE", CONFIG, "a=1") == (501, "Unexpected content for method 'DELETE'")
    assert send("PUT", CONFIG, "a" * (513 << 10)) == (501, "for data too large")


def test_an_upload_takes_all_that_follows_the_file_for_its_content(pve, send):
    content = '--x\r\nContent-Disposition: form-data; name="content"\r\n\r\niso\r\n'
    file = '--x\r\nContent-Disposition: form-data; name="filename"; filename="a.iso"\r\n\r\nCD\r\n'
    upload = ("POST", "/nodes/pve1/storage/local/upload")
    headers = {"Content-Type": "multipart/form-data; boundary=x"}
    assert send(*upload, f"{file}{content}--x--", **headers)[0] == 400
    assert send(*upload, f"{content}{file}--x--", **headers)[0] == 200
    pve.wait_until(lambda: all(task.exit_status for task in pve.tasks.values()))
    assert pve.file("local:iso/a.iso").read_text() == "CD"
