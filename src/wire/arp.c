/* Parses ARP (RFC 826, RFC 5227), in which a guest gives one of its addresses as the sender's. */
#include "wire/protocols.h"

#include <netinet/if_ether.h>

static bool is_ipv4_over_ethernet(const struct ether_arp *arp)
{
    return g_ntohs(arp->arp_hrd) == ARPHRD_ETHER && g_ntohs(arp->arp_pro) == ETHERTYPE_IP &&
           arp->arp_hln == sizeof arp->arp_sha && arp->arp_pln == sizeof arp->arp_spa;
}

bool arp_read(Bytes packet, const Mac *mac, FrameDirection direction, FrameEvent *event)
{
    struct ether_arp arp;

    if (direction != FROM_GUEST || !bytes_read(&packet, &arp, sizeof arp) ||
        !is_ipv4_over_ethernet(&arp) || memcmp(arp.arp_sha, mac->bytes, sizeof mac->bytes) != 0)
        return false;

    const int operation = g_ntohs(arp.arp_op);
    if (operation != ARPOP_REQUEST && operation != ARPOP_REPLY)
        return false;

    const bool announces = memcmp(arp.arp_spa, arp.arp_tpa, sizeof arp.arp_spa) == 0;
    event->kind =
        operation == ARPOP_REQUEST || announces ? FRAME_ADDRESS_USED : FRAME_ADDRESS_ANSWERED;
    event->address = address_from_bytes(FAMILY_IPV4, arp.arp_spa);

    /* This leaves out ARP probes. They come from 0.0.0.0, and ask about an address that the guest
     * has not taken yet. */
    return !address_unusable_kind(&event->address);
}
