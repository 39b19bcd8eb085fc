/* Parses the Ethernet and IPv4 headers of a frame, and hands it to the parser for its protocol. */
#include "wire/frame.h"

#include "wire/protocols.h"

#include <linux/if_ether.h>

bool ethernet_read_header(Bytes *frame, EthernetHeader *header)
{
    VlanTags *tags = &header->tags;

    *tags = (VlanTags){ 0 };
    if (!bytes_skip(frame, sizeof(Mac)) || !bytes_read(frame, &header->source, sizeof(Mac)))
        return false;

    while (true) {
        Bytes rest = *frame;
        if (!bytes_read(&rest, &header->type, sizeof header->type))
            return false;

        header->type = g_ntohs(header->type);
        if (header->type != ETH_P_8021Q && header->type != ETH_P_8021AD)
            return bytes_skip(frame, sizeof header->type);
        if (tags->size == sizeof tags->bytes ||
            !bytes_read(frame, tags->bytes + tags->size, VLAN_TAG_SIZE))
            return false;
        tags->size += VLAN_TAG_SIZE;
    }
}

bool ipv4_read_header(Bytes *packet, int protocol, struct iphdr *ip)
{
    if (!bytes_read(packet, ip, sizeof *ip) || ip->version != 4 || ip->protocol != protocol ||
        (g_ntohs(ip->frag_off) & (IP_MF | IP_OFFMASK)))
        return false;

    const size_t size = (size_t)ip->ihl * 4;
    return size >= sizeof *ip && bytes_skip(packet, size - sizeof *ip);
}

bool frame_read(const void *data, size_t size, const Mac *mac, FrameDirection direction,
                FrameEvent *event)
{
    Bytes frame = { data, size };
    EthernetHeader header;

    if (!ethernet_read_header(&frame, &header))
        return false;

    /* A frame from the guest with another source MAC comes from a container or VM inside it. A
     * frame to the guest with the guest's own source MAC was reflected or forged. Neither
     * counts. */
    if (mac_equal(&header.source, mac) != (direction == FROM_GUEST))
        return false;

    *event = (FrameEvent){ .tags = header.tags };
    switch (header.type) {
    case ETH_P_ARP:
        return arp_read(frame, mac, direction, event);
    case ETH_P_IP:
        return dhcp_read(frame, mac, direction, event);
    case ETH_P_IPV6:
        return ndp_read(frame, direction, event);
    default:
        return false;
    }
}
