"""Lists near the limit on a reply's size, with memory capped."""

import json

import pytest

pytestmark = pytest.mark.plain


def row(vmid, node="pve1"):
    names = {"id": f"qemu/{vmid}", "name": f"vm-{vmid}", "node": node}
    return names | {"type": "qemu", "vmid": vmid, "status": "running"}


def serve_list(pve, rows):
    body = json.dumps({"data": rows}).encode()
    pve.faults.send("/cluster/resources", b"HTTP/1.1 200 OK\r\n\r\n" + body, times=None)
    return len(body)


def test_a_list_of_15_mb(pve):
    pve.guestip.prefix = ["prlimit", f"--data={160 << 20}"]
    pve.add_vm(100, "vm-100")
    assert serve_list(pve, [row(vmid) for vmid in range(100, 145_000)]) > 15_000_000
    assert pve.address("vm-100") == "10.1.0.100"
    assert "limit of 20000" in pve.failure("unsupported", "-t", "100", verb="list")


def test_too_many_nodes(pve):
    serve_list(pve, [row(100 + n, f"node{n}") for n in range(257)])
    assert "256 nodes" in pve.not_ready("bad-reply", "*")
