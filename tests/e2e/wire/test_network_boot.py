"""Real firmware: iPXE takes a lease, answers for it, and finds nothing to boot."""

import json

from lab.domain import domain_xml
from lab.tools import virsh
from support.offload import offloads_checksums

NETWORK_BOOT = "<type arch='x86_64' machine='pc'>hvm</type><boot dev='network'/>"
NIC = "<interface type='network'><source network='default'/><model type='virtio'/></interface>"


def test_lease_of_ipxe_is_never_reported(lab, guestip):
    guest = lab.guest("pxe", start=False)
    xml = domain_xml(
        guest.name, guest.uuid, guest.console.path, boot=NETWORK_BOOT, nics=[], devices=NIC
    )
    virsh("define", "/dev/stdin", input=xml)
    watching = guestip.start("watch", "pxe")
    watching.wait_for_stdout("not-running")

    guest.start()
    watching.wait_for_stdout("its firmware's")
    results = [json.loads(line) for line in watching.stdout.splitlines()]
    assert all(result["status"] != "ready" for result in results)

    # Without CAP_NET_RAW, this is the sign by which guestip knows firmware.
    assert not offloads_checksums(guest)
