"""A secret goes only to the cluster that its own family of variables names.

One family is PROXMOX_VE_*, as bpg's provider reads them, and the other is Telmate's PM_*.
"""

import pytest


def pm_token(pve):
    token_id, secret = pve.token.split("=")
    return {"PM_API_TOKEN_ID": token_id, "PM_API_TOKEN_SECRET": secret}


def headers_seen(pve, name):
    return {request.headers.get(name) for request in pve.requests}


def test_one_run_on_both(cluster):
    a, b = cluster(), cluster()
    a.add_vm(100, "web")
    b.add_vm(101, "db")
    b.token = b.access.add_token("lab@pve!other")
    a.env |= {"PROXMOX_VE_ENDPOINT": a.url, "PM_API_URL": f"{b.url}/api2/json", **pm_token(b)}
    a.env["PM_HTTP_HEADERS"] = "X-Key,for-b"

    words = ["wait", "--insecure", "proxmox://#web", f"{b.uri}#db"]
    assert a.guestip(*words, env=a.env).returncode == 0
    for pve, key in (a, None), (b, "for-b"):
        assert headers_seen(pve, "authorization") == {f"PVEAPIToken={pve.token}"}
        assert headers_seen(pve, "x-key") == {key}


def test_the_family_that_names_the_server_comes_before_a_token_that_names_none(pve):
    pve.add_vm(100, "web")
    pve.env = {"PROXMOX_VE_API_TOKEN": "other@pve!ci=elsewhere", "PM_API_URL": pve.url}
    pve.env |= {"PM_USER": pve.username, "PM_PASS": pve.password}
    assert pve.address("web") == "10.1.0.100"
    assert headers_seen(pve, "authorization") == {None}


@pytest.mark.parametrize(
    "endpoint", ["https://127.0.0.1:1", "{url}/other", "https://localhost:{port}", "nonsense"]
)
def test_a_family_that_names_another_server_gives_nothing(pve, endpoint):
    pve.env["PROXMOX_VE_ENDPOINT"] = endpoint.format(url=pve.url, port=pve.port)
    assert "PROXMOX_VE_ENDPOINT names another server" in pve.failure("denied", "web")
    assert pve.connections == 0


def test_an_address_from_one_family_takes_no_credentials_from_the_other(pve):
    pve.uri = "proxmox://"
    pve.env["PM_API_URL"] = pve.url
    assert "PROXMOX_VE_ENDPOINT is not set" in pve.failure("denied", "web")
    assert pve.connections == 0


def test_a_login_is_not_pieced_together_from_two_families(pve):
    pve.env = {"PROXMOX_VE_USERNAME": pve.username, "PM_PASS": pve.password}
    assert "no password" in pve.failure("denied", "web")
    assert pve.connections == 0


def test_headers_stay_with_their_familys_credentials(pve):
    pve.add_vm(100, "web")
    pve.env |= {"PROXMOX_VE_ENDPOINT": pve.url, "PM_HTTP_HEADERS": "X-Key,k", "PM_USER": "a@pve"}
    assert pve.address("web") == "10.1.0.100"
    assert headers_seen(pve, "x-key") == {None}


def test_no_variable_switches_the_certificate_check_off(pve):
    pve.trust = []
    pve.env |= {"PROXMOX_VE_INSECURE": "true", "PM_TLS_INSECURE": "true"}
    pve.failure("untrusted", "web")
    assert not pve.requests
