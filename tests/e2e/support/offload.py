"""Reads and sets checksum offload on a guest's tap device. QEMU sets it as the guest asks."""

import ctypes
import fcntl
import socket
import struct

SIOCETHTOOL = 0x8946
ETHTOOL_GTXCSUM = 0x16
ETHTOOL_STXCSUM = 0x17


def call_ethtool(guest, command, value=0):
    tap = guest.virsh("domiflist").split()[0]
    setting = (ctypes.c_uint32 * 2)(command, value)
    with socket.socket(type=socket.SOCK_DGRAM) as handle:
        request = struct.pack("16sP16x", tap.encode(), ctypes.addressof(setting))
        fcntl.ioctl(handle, SIOCETHTOOL, request)
    return bool(setting[1])


def offloads_checksums(guest):
    return call_ethtool(guest, ETHTOOL_GTXCSUM)


def set_checksum_offload(guest, is_on):
    call_ethtool(guest, ETHTOOL_STXCSUM, is_on)
