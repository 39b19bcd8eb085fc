/* IPv6 neighbour discovery (RFC 4861) and its check for duplicates (RFC 4862). That check covers
 * every way of getting an address, DHCPv6 included, and is all that an idle guest shows. */
#include "wire/protocols.h"

#include <netinet/icmp6.h>
#include <netinet/ip6.h>

static bool sight(Sighting *sighting, SightingKind kind, const struct in6_addr *address)
{
    sighting->kind = kind;
    sighting->address = address_from_bytes(FAMILY_IPV6, address);
    return !address_unusable_kind(&sighting->address);
}

static bool read_solicitation(const struct ip6_hdr *ip, const struct in6_addr *target,
                              Direction direction, Sighting *sighting)
{
    if (IN6_IS_ADDR_UNSPECIFIED(&ip->ip6_src))
        return sight(sighting, direction == FROM_GUEST ? SIGHTING_PROBE : SIGHTING_OBJECTION,
                     target);
    return direction == FROM_GUEST && sight(sighting, SIGHTING_USE, &ip->ip6_src);
}

static bool read_advertisement(const struct ip6_hdr *ip, const struct in6_addr *target,
                               Direction direction, Sighting *sighting)
{
    if (direction == TO_GUEST)
        return sight(sighting, SIGHTING_OBJECTION, target);

    /* A proxy answers for others from an address of its own. */
    const bool is_own = IN6_ARE_ADDR_EQUAL(&ip->ip6_src, target);
    return sight(sighting, is_own ? SIGHTING_USE : SIGHTING_ANSWER, target);
}

bool ndp_read_header(Bytes ipv6_packet, struct ip6_hdr *ip, Bytes *message)
{
    return bytes_read(&ipv6_packet, ip, sizeof *ip) && ip->ip6_vfc >> 4 == 6 &&
           ip->ip6_nxt == IPPROTO_ICMPV6 && ip->ip6_hlim == ON_LINK_HOP_LIMIT &&
           bytes_take(&ipv6_packet, g_ntohs(ip->ip6_plen), message);
}

bool ndp_read(Bytes ipv6_packet, Direction direction, Sighting *sighting)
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
        return direction == FROM_GUEST && sight(sighting, SIGHTING_USE, &ip.ip6_src);
    case ND_NEIGHBOR_SOLICIT:
        return bytes_read(&message, &target, sizeof target) &&
               read_solicitation(&ip, &target, direction, sighting);
    case ND_NEIGHBOR_ADVERT:
        return bytes_read(&message, &target, sizeof target) &&
               read_advertisement(&ip, &target, direction, sighting);
    default:
        return false;
    }
}
