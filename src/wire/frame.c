/* Ethernet: whose frame it is, and which protocol it holds. */
#include "wire/frame.h"

#include "wire/protocols.h"

#include <linux/if_ether.h>

/* The type that follows the VLAN tags, which the kernel strips only from some frames. */
static bool read_type(Bytes *frame, uint16_t *type)
{
    for (int tags = 0; tags <= MAX_VLAN_TAGS; tags++) {
        if (!bytes_read(frame, type, sizeof *type))
            return false;

        *type = g_ntohs(*type);
        if (*type != ETH_P_8021Q && *type != ETH_P_8021AD)
            return true;
        if (!bytes_skip(frame, VLAN_TAG_SIZE - sizeof *type))
            return false;
    }
    return false;
}

bool frame_read(const void *data, size_t size, const Mac *mac, Direction direction,
                Sighting *sighting)
{
    Bytes frame = { data, size };
    Mac source;
    uint16_t type = 0;

    if (!bytes_skip(&frame, sizeof(Mac)) || !bytes_read(&frame, &source, sizeof source) ||
        !read_type(&frame, &type))
        return false;

    /* Another MAC from the guest is a container or VM inside it. Its own MAC on the way to it is an
     * echo, or a forgery. */
    if (mac_equal(&source, mac) != (direction == FROM_GUEST))
        return false;

    *sighting = (Sighting){ 0 };
    switch (type) {
    case ETH_P_ARP:
        return arp_read(frame, mac, direction, sighting);
    case ETH_P_IP:
        return dhcp_read(frame, mac, direction, sighting);
    case ETH_P_IPV6:
        return ndp_read(frame, direction, sighting);
    default:
        return false;
    }
}
