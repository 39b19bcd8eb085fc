"""The wire source follows a NIC that is plugged in, a reboot, and a restart of the VM."""


def test_nic_plugged_in_later(web, listen):
    listener = listen(web)
    mac = "52:54:00:2e:06:70"
    web.virsh("attach-interface", "bridge", "br0", "--model", "virtio", "--mac", mac)
    listener.process.wait_for_stderr(f": wire: .*{mac}")
    web.run("until [ -e /sys/class/net/eth1 ]; do sleep 0.1; done; start_dhcp eth1")

    (match,) = listener.until_ready()["matches"]
    assert (match["nic"], match["address"]) == (1, web.ipv4("eth1"))


def announce(guest, address):
    guest.run(f"ip link set eth0 up; ip address add {address}/24 dev eth0; ping -c 1 192.0.2.1")


def all_seen(result):
    interfaces = result["interfaces"]
    return [each["address"] for interface in interfaces for each in interface["addresses"]]


def test_each_boot_starts_afresh_and_a_new_device_is_followed(web, listen):
    listener = listen(web)
    announce(web, "192.0.2.200")
    listener.until_reported("192.0.2.200")

    web.reboot()
    announce(web, "192.0.2.201")
    assert "192.0.2.200" not in all_seen(listener.until_reported("192.0.2.201"))

    web.destroy()
    web.start()
    announce(web, "192.0.2.202")
    assert "192.0.2.201" not in all_seen(listener.until_reported("192.0.2.202"))
