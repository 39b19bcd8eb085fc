/* The readers behind frame_read(), each given what follows the header that names its protocol. */
#pragma once

#include "wire/bytes.h"
#include "wire/frame.h"

enum {
    MAX_VLAN_TAGS = 2,
    VLAN_TAG_SIZE = 4,
    DHCP_SERVER_PORT = 67,
    DHCP_CLIENT_PORT = 68,
    DHCP_CLIENT_MAC_OFFSET = 28,
};

bool arp_read(Bytes packet, const Mac *mac, Direction direction, Sighting *sighting);
bool dhcp_read(Bytes ipv4_packet, const Mac *mac, Direction direction, Sighting *sighting);
bool ndp_read(Bytes ipv6_packet, Direction direction, Sighting *sighting);
