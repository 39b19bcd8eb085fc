/* Parses IPv6 neighbour discovery (RFC 4861) and duplicate address detection (RFC 4862). A guest
 * checks every new address for duplicates, even one from DHCPv6, so DHCPv6 needs no parser. That
 * check is also all that an idle guest sends. */
#include "wire/protocols.h"

#include <netinet/icmp6.h>
#include <netinet/ip6.h>

static bool set_event(FrameEvent *event, FrameEventKind kind, const struct in6_addr *address)
{
    event->kind = kind;
    event->address = address_from_bytes(FAMILY_IPV6, address);
    return !address_unusable_kind(&event->address);
}

static bool read_solicitation(const struct ip6_hdr *ip, const struct in6_addr *target,
                              FrameDirection direction, FrameEvent *event)
{
    if (IN6_IS_ADDR_UNSPECIFIED(&ip->ip6_src))
        return set_event(event, direction == FROM_GUEST ? FRAME_DAD_PROBE : FRAME_DAD_CONFLICT,
                         target);
    return direction == FROM_GUEST && set_event(event, FRAME_ADDRESS_USED, &ip->ip6_src);
}

static bool read_advertisement(const struct ip6_hdr *ip, const struct in6_addr *target,
                               FrameDirection direction, FrameEvent *event)
{
    if (direction == TO_GUEST)
        return set_event(event, FRAME_DAD_CONFLICT, target);

    /* A proxy answers for others from an address of its own. */
    const bool is_own = IN6_ARE_ADDR_EQUAL(&ip->ip6_src, target);
    return set_event(event, is_own ? FRAME_ADDRESS_USED : FRAME_ADDRESS_ANSWERED, target);
}

bool ndp_read_header(Bytes ipv6_packet, struct ip6_hdr *ip, Bytes *message)
{
    return bytes_read(&ipv6_packet, ip, sizeof *ip) && ip->ip6_vfc >> 4 == 6 &&
           ip->ip6_nxt == IPPROTO_ICMPV6 && ip->ip6_hlim == ON_LINK_HOP_LIMIT &&
           bytes_take(&ipv6_packet, g_ntohs(ip->ip6_plen), message);
}

bool ndp_read(Bytes ipv6_packet, FrameDirection direction, FrameEvent *event)
{
    struct ip6_hdr ip;
    struct icmp6_hdr icmp;
    struct in6_addr target;
    Bytes message;

    if (!ndp_read_header(ipv6_packet, &ip, &message) || !bytes_read(&message, &icmp, sizeof icmp) ||
        icmp.icmp6_code != 0)
        return false;

    switch (icmp.icmp6_type) {
    case ND_ROUTER_SOLICIT:
    case ND_ROUTER_ADVERT:
        return direction == FROM_GUEST && set_event(event, FRAME_ADDRESS_USED, &ip.ip6_src);
    case ND_NEIGHBOR_SOLICIT:
        return bytes_read(&message, &target, sizeof target) &&
               read_solicitation(&ip, &target, direction, event);
    case ND_NEIGHBOR_ADVERT:
        return bytes_read(&message, &target, sizeof target) &&
               read_advertisement(&ip, &target, direction, event);
    default:
        return false;
    }
}
