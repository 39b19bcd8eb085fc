/* Builds the frames that ask a guest whether it holds an address. */
#include "wire/question.h"

#include "wire/protocols.h"

#include <netinet/icmp6.h>
#include <netinet/if_ether.h>
#include <netinet/ip.h>
#include <netinet/ip6.h>
#include <netinet/ip_icmp.h>

#define APPEND(frame, value) g_byte_array_append((frame), (const void *)&(value), sizeof(value))

/* A network's lowest address names the network itself, so no machine uses it. */
static Address lowest_in_network(const Address *address)
{
    uint32_t bits = 0;

    memcpy(&bits, address->bytes, sizeof bits);
    bits &= g_htonl(UINT32_MAX << (32 - address->prefix));
    return address_from_bytes(FAMILY_IPV4, &bits);
}

static Address link_local_of(const Mac *mac)
{
    const uint64_t halves[2] = { GUINT64_TO_BE(UINT64_C(0xfe80) << 48),
                                 GUINT64_TO_BE(mac_to_eui64(mac)) };
    return address_from_bytes(FAMILY_IPV6, halves);
}

QuestionSender question_anonymous_sender(const Question *question, bool second_choice)
{
    /* RFC 3927 reserves 169.254.0.0/24, so no machine uses this address. */
    static const uint8_t reserved[4] = { 169, 254, 0, 254 };
    const Address *wanted = &question->address;
    QuestionSender sender = { question->mac, address_from_bytes(FAMILY_IPV4, reserved) };

    /* This is the MAC that libvirt gives the host's end of the NIC, so a bridge keeps the answer
     * to itself. */
    sender.mac.bytes[0] = question->mac.bytes[0] == 0xfe ? 0xfa : 0xfe;

    if (wanted->family == FAMILY_IPV6) {
        sender.address = link_local_of(&sender.mac);
    } else if (second_choice && wanted->prefix >= 8 && wanted->prefix <= 30) {
        const Address lowest = lowest_in_network(wanted);
        if (!address_equal(&lowest, wanted) && !address_unusable_kind(&lowest))
            sender.address = lowest;
    }
    return sender;
}

static uint32_t sum_words(const void *data, size_t size)
{
    const uint8_t *bytes = data;
    uint32_t sum = 0;

    for (size_t i = 0; i < size; i += 2)
        sum += bytes[i] << 8 | bytes[i + 1];
    return sum;
}

/* Finishes an Internet checksum (RFC 1071), and gives it in network byte order. */
static uint16_t checksum_of(uint32_t sum)
{
    while (sum > UINT16_MAX)
        sum = (sum & UINT16_MAX) + (sum >> 16);
    return g_htons((uint16_t)~sum);
}

static GByteArray *begin_frame(const Question *question, const QuestionSender *sender,
                               const VlanTags *tags, uint16_t type)
{
    GByteArray *frame = g_byte_array_new();

    type = g_htons(type);
    APPEND(frame, question->mac);
    APPEND(frame, sender->mac);
    g_byte_array_append(frame, tags->bytes, tags->size);
    return APPEND(frame, type);
}

static GByteArray *arp_request(const Question *question, const QuestionSender *sender,
                               const VlanTags *tags)
{
    GByteArray *frame = begin_frame(question, sender, tags, ETH_P_ARP);
    struct ether_arp arp = {
        .arp_hrd = g_htons(ARPHRD_ETHER),
        .arp_pro = g_htons(ETHERTYPE_IP),
        .arp_hln = sizeof arp.arp_sha,
        .arp_pln = sizeof arp.arp_spa,
        .arp_op = g_htons(ARPOP_REQUEST),
    };

    memcpy(arp.arp_sha, sender->mac.bytes, sizeof arp.arp_sha);
    memcpy(arp.arp_spa, sender->address.bytes, sizeof arp.arp_spa);
    memcpy(arp.arp_tpa, question->address.bytes, sizeof arp.arp_tpa);
    return APPEND(frame, arp);
}

/* The solicitation goes to the address's solicited-node multicast group. Only then does the answer
 * say whether it comes from the owner or from a proxy (RFC 4861, section 7.2.4). */
static GByteArray *neighbour_solicitation(const Question *question, const QuestionSender *sender,
                                          const VlanTags *tags)
{
    GByteArray *frame = begin_frame(question, sender, tags, ETH_P_IPV6);
    struct {
        struct nd_neighbor_solicit header;
        struct nd_opt_hdr option;
        Mac mac;
    } message = {
        .header.nd_ns_type = ND_NEIGHBOR_SOLICIT,
        .option = { ND_OPT_SOURCE_LINKADDR, 1 },
        .mac = sender->mac,
    };
    struct ip6_hdr ip = {
        .ip6_flow = g_htonl(UINT32_C(6) << 28),
        .ip6_plen = g_htons(sizeof message),
        .ip6_nxt = IPPROTO_ICMPV6,
        .ip6_hlim = ON_LINK_HOP_LIMIT,
        .ip6_dst.s6_addr = { 0xff, 0x02, [11] = 0x01, 0xff },
    };

    memcpy(&message.header.nd_ns_target, question->address.bytes, sizeof(struct in6_addr));
    memcpy(&ip.ip6_src, sender->address.bytes, sizeof ip.ip6_src);
    memcpy(ip.ip6_dst.s6_addr + 13, question->address.bytes + 13, 3);
    message.header.nd_ns_cksum = checksum_of(
        sum_words(&ip.ip6_src, sizeof ip.ip6_src) + sum_words(&ip.ip6_dst, sizeof ip.ip6_dst) +
        sizeof message + IPPROTO_ICMPV6 + sum_words(&message, sizeof message));

    APPEND(frame, ip);
    return APPEND(frame, message);
}

GByteArray *question_frame(const Question *question, const QuestionSender *sender,
                           const VlanTags *tags)
{
    return question->address.family == FAMILY_IPV4 ? arp_request(question, sender, tags)
                                                   : neighbour_solicitation(question, sender, tags);
}

GByteArray *question_echo_frame(const Question *question, const QuestionSender *sender,
                                const VlanTags *tags)
{
    GByteArray *frame = begin_frame(question, sender, tags, ETH_P_IP);
    struct icmphdr echo = { .type = ICMP_ECHO, .un.gateway = g_htonl(ECHO_MARK) };
    struct iphdr ip = {
        .version = 4,
        .ihl = sizeof ip / 4,
        .tot_len = g_htons(sizeof ip + sizeof echo),
        .ttl = 1,
        .protocol = IPPROTO_ICMP,
    };

    memcpy(&ip.saddr, sender->address.bytes, sizeof ip.saddr);
    memcpy(&ip.daddr, question->address.bytes, sizeof ip.daddr);
    ip.check = checksum_of(sum_words(&ip, sizeof ip));
    echo.checksum = checksum_of(sum_words(&echo, sizeof echo));

    APPEND(frame, ip);
    return APPEND(frame, echo);
}
