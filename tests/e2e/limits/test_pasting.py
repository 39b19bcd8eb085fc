"""Credentials and fingerprints as they arrive from "$(cat FILE)", or from a web page."""

import pytest

from sim.proxmox import Proxmox
from support.outcomes import assert_ready


def through_a_shell(data):
    """Command substitution drops NUL bytes and final line feeds."""
    return data.replace(b"\0", b"").rstrip(b"\n")


SAVED = {
    "bom-crlf": lambda text: through_a_shell(f"{text}\r\n".encode("utf-8-sig")),
    "utf-16-le": lambda text: through_a_shell(f"\ufeff{text}\r\n".encode("utf-16-le")),
    "utf-16-be": lambda text: through_a_shell(f"\ufeff{text}\r\n".encode("utf-16-be")),
}
PASTED = {
    "spaces": lambda text: f" \t{text} \n".encode(),
    "web-page": lambda text: f"\u00a0{text}\u200b\u00a0".encode(),
}
FORMS = SAVED | PASTED


@pytest.fixture
def pve(guestip):
    with Proxmox(time_scale=0.01) as cluster:
        cluster.add_vm(100, "web")
        guestip.environment["GUESTIP_URI"] = f"proxmox://127.0.0.1:{cluster.port}"
        yield cluster


def wait(guestip, *options, **env):
    return guestip("wait", "--format=json", *options, "web", env=env)


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_token_and_fingerprint(guestip, pve, form):
    trust = ["--fingerprint", form(pve.fingerprint)]
    name, secret = map(form, pve.token.split("="))
    assert_ready(wait(guestip, *trust, PROXMOX_VE_API_TOKEN=form(pve.token)), "10.1.0.100")
    in_parts = wait(guestip, *trust, PM_API_TOKEN_ID=name, PM_API_TOKEN_SECRET=secret)
    assert_ready(in_parts, "10.1.0.100")


@pytest.mark.parametrize("form", SAVED.values(), ids=SAVED)
def test_password_keeps_its_spaces_and_nothing_else(guestip, pve, form):
    pve.access.add_user("root@pam", " with spaces ")
    login = {"PM_USER": form("root@pam"), "PM_PASS": form(" with spaces ")}
    assert_ready(wait(guestip, "--ca-file", pve.ca_file, **login), "10.1.0.100")
