/* Parses the frames with which a guest answers a question about an address. */
#include "wire/protocols.h"
#include "wire/question.h"

#include <linux/if_ether.h>
#include <netinet/icmp6.h>
#include <netinet/ip6.h>
#include <netinet/ip_icmp.h>

/* A guest that sends a request from an address holds it. One that only replies for it may be a
 * proxy. */
static bool read_arp(Bytes packet, Answer *answer)
{
    FrameEvent event;

    if (!arp_read(packet, &answer->mac, FROM_GUEST, &event))
        return false;
    answer->kind = event.kind == FRAME_ADDRESS_USED ? ANSWER_REPLY : ANSWER_ARP;
    answer->address = event.address;
    return true;
}

static bool read_icmp(Bytes *packet, struct iphdr *ip, struct icmphdr *icmp)
{
    return ipv4_read_header(packet, IPPROTO_ICMP, ip) && bytes_read(packet, icmp, sizeof *icmp);
}

/* A guest that is a router forwards other machines' echo replies too, so only those that carry
 * ECHO_MARK count. A "time exceeded" shows that the guest tried to forward our echo request. */
static bool read_echo_answer(Bytes packet, Answer *answer)
{
    struct iphdr ip;
    struct icmphdr icmp;

    if (!read_icmp(&packet, &ip, &icmp))
        return false;

    if (icmp.type == ICMP_ECHOREPLY) {
        answer->kind = ANSWER_REPLY;
        answer->address = address_from_bytes(FAMILY_IPV4, &ip.saddr);
    } else if (icmp.type == ICMP_TIME_EXCEEDED && read_icmp(&packet, &ip, &icmp)) {
        answer->kind = ANSWER_FORWARDED;
        answer->address = address_from_bytes(FAMILY_IPV4, &ip.daddr);
    } else {
        return false;
    }
    return g_ntohl(icmp.un.gateway) == ECHO_MARK;
}

/* An answer to a multicast solicitation always carries a MAC. Only the address's owner sets the
 * Override flag in it, and a proxy does not (RFC 4861, section 7.2.4). */
static bool read_advertisement(Bytes packet, Answer *answer)
{
    struct ip6_hdr ip;
    struct nd_neighbor_advert advertisement;
    struct nd_opt_hdr option;
    Bytes message;

    if (!ndp_read_header(packet, &ip, &message) ||
        !bytes_read(&message, &advertisement, sizeof advertisement) ||
        advertisement.nd_na_type != ND_NEIGHBOR_ADVERT ||
        !(advertisement.nd_na_flags_reserved & ND_NA_FLAG_SOLICITED) ||
        !bytes_read(&message, &option, sizeof option) ||
        option.nd_opt_type != ND_OPT_TARGET_LINKADDR)
        return false;

    const bool is_owner = advertisement.nd_na_flags_reserved & ND_NA_FLAG_OVERRIDE;
    answer->kind = is_owner ? ANSWER_REPLY : ANSWER_FORWARDED;
    answer->address = address_from_bytes(FAMILY_IPV6, &advertisement.nd_na_target);
    return true;
}

bool answer_read(const void *data, size_t size, Answer *answer)
{
    Bytes frame = { data, size };
    EthernetHeader header;

    if (!ethernet_read_header(&frame, &header))
        return false;

    *answer = (Answer){ .mac = header.source };
    switch (header.type) {
    case ETH_P_ARP:
        return read_arp(frame, answer);
    case ETH_P_IP:
        return read_echo_answer(frame, answer);
    case ETH_P_IPV6:
        return read_advertisement(frame, answer);
    default:
        return false;
    }
}
