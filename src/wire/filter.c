/* Socket filters in classic BPF. Each is written as a list of steps with labels, which
 * attach_steps() turns into jump offsets. The kernel drops a frame if a step reads past its end. */
#include "wire/filter.h"

#include "wire/protocols.h"

#include <linux/filter.h>
#include <linux/if_ether.h>
#include <net/if_arp.h>
#include <netinet/icmp6.h>
#include <netinet/ip.h>
#include <netinet/ip6.h>
#include <netinet/ip_icmp.h>
#include <netinet/udp.h>
#include <sys/socket.h>

typedef enum {
    NEXT, /* as a target, the step that follows; as a step's label, none */
    ONE_TAG,
    PROTOCOL,
    ARP,
    IPV6,
    ADVERTISEMENT,
    SOLICITATION,
    IF_FROM_GUEST,
    ACCEPT,
    DROP,
    N_LABELS,
} Label;

typedef struct {
    uint16_t code;
    uint32_t operand;
    Label if_true;
    Label if_false;
    Label label;
} Step;

/* LOAD reads at an offset in the frame; LOAD_PAST adds X, the size of the headers that vary. */
#define LOAD(size, offset) .code = BPF_LD | (size) | BPF_ABS, .operand = (offset)
#define LOAD_PAST(size, offset) .code = BPF_LD | (size) | BPF_IND, .operand = (offset)
#define DO(operation, value) .code = (operation), .operand = (value)
#define IF(test, value, yes, no) \
    .code = BPF_JMP | (test), .operand = (value), .if_true = (yes), .if_false = (no)

enum {
    SOURCE_MAC = offsetof(struct ethhdr, h_source),
    TYPE = offsetof(struct ethhdr, h_proto),
    PAYLOAD = sizeof(struct ethhdr),
    CLIENT_MAC = PAYLOAD + sizeof(struct udphdr) + DHCP_CLIENT_MAC_OFFSET,
    ICMP_TYPE = PAYLOAD + sizeof(struct ip6_hdr),
};

/* Skips up to two VLAN tags. It leaves their size in register X, and goes on at the label PROTOCOL
 * with the frame's EtherType in the accumulator. */
// clang-format off
#define STEP_OVER_VLAN_TAGS \
    { DO(BPF_LDX | BPF_IMM, 0) }, \
    { LOAD(BPF_H, TYPE) }, \
    { IF(BPF_JEQ, ETH_P_8021Q, ONE_TAG, NEXT) }, \
    { IF(BPF_JEQ, ETH_P_8021AD, ONE_TAG, PROTOCOL) }, \
    { .label = ONE_TAG, DO(BPF_LDX | BPF_IMM, VLAN_TAG_SIZE) }, \
    { LOAD_PAST(BPF_H, TYPE) }, \
    { IF(BPF_JEQ, ETH_P_8021Q, NEXT, PROTOCOL) }, \
    { DO(BPF_LDX | BPF_IMM, 2 * VLAN_TAG_SIZE) }, \
    { LOAD_PAST(BPF_H, TYPE) }
// clang-format on

static bool attach_steps(int socket_fd, const Step *steps, size_t count)
{
    g_autofree struct sock_filter *code = g_new(struct sock_filter, count);
    size_t places[N_LABELS] = { 0 };

    for (size_t i = 0; i < count; i++)
        places[steps[i].label] = i;

    for (size_t i = 0; i < count; i++) {
        places[NEXT] = i + 1;
        code[i] = (struct sock_filter){
            .code = steps[i].code,
            .k = steps[i].operand,
            .jt = places[steps[i].if_true] - places[NEXT],
            .jf = places[steps[i].if_false] - places[NEXT],
        };
    }

    const struct sock_fprog program = { .len = count, .filter = code };
    return setsockopt(socket_fd, SOL_SOCKET, SO_ATTACH_FILTER, &program, sizeof program) == 0;
}

bool filter_attach_for_nic(int socket_fd, const Mac *mac)
{
    const uint8_t *byte = mac->bytes;
    const uint32_t mac_head = (uint32_t)byte[0] << 24 | byte[1] << 16 | byte[2] << 8 | byte[3];
    const uint32_t mac_tail = byte[4] << 8 | byte[5];

    const Step steps[] = {
        STEP_OVER_VLAN_TAGS,
        { .label = PROTOCOL, IF(BPF_JEQ, ETH_P_ARP, IF_FROM_GUEST, NEXT) },
        { IF(BPF_JEQ, ETH_P_IPV6, IPV6, NEXT) },
        { IF(BPF_JEQ, ETH_P_IP, NEXT, DROP) },

        /* Of DHCP, pass what the guest sends to a server, and the replies that name it as the
         * client. */
        { LOAD_PAST(BPF_B, PAYLOAD + offsetof(struct iphdr, protocol)) },
        { IF(BPF_JEQ, IPPROTO_UDP, NEXT, DROP) },
        { LOAD_PAST(BPF_H, PAYLOAD + offsetof(struct iphdr, frag_off)) },
        { IF(BPF_JSET, IP_MF | IP_OFFMASK, DROP, NEXT) },
        { LOAD_PAST(BPF_B, PAYLOAD) },
        { DO(BPF_ALU | BPF_AND, 0x0f) },
        { DO(BPF_ALU | BPF_MUL, 4) },
        { DO(BPF_ALU | BPF_ADD | BPF_X, 0) },
        { DO(BPF_MISC | BPF_TAX, 0) },
        { LOAD_PAST(BPF_H, PAYLOAD + offsetof(struct udphdr, dest)) },
        { IF(BPF_JEQ, DHCP_SERVER_PORT, IF_FROM_GUEST, NEXT) },
        { IF(BPF_JEQ, DHCP_CLIENT_PORT, NEXT, DROP) },
        { LOAD_PAST(BPF_W, CLIENT_MAC) },
        { IF(BPF_JEQ, mac_head, NEXT, DROP) },
        { LOAD_PAST(BPF_H, CLIENT_MAC + 4) },
        { IF(BPF_JEQ, mac_tail, ACCEPT, DROP) },

        /* Of NDP, pass what the guest sends, and the two messages that can make its duplicate
         * address detection fail: an advertisement to a multicast group, and a solicitation from
         * ::. */
        { .label = IPV6, LOAD_PAST(BPF_B, PAYLOAD + offsetof(struct ip6_hdr, ip6_nxt)) },
        { IF(BPF_JEQ, IPPROTO_ICMPV6, NEXT, DROP) },
        { LOAD_PAST(BPF_B, ICMP_TYPE) },
        { IF(BPF_JEQ, ND_NEIGHBOR_ADVERT, ADVERTISEMENT, NEXT) },
        { IF(BPF_JEQ, ND_NEIGHBOR_SOLICIT, SOLICITATION, NEXT) },
        { IF(BPF_JEQ, ND_ROUTER_SOLICIT, IF_FROM_GUEST, NEXT) },
        { IF(BPF_JEQ, ND_ROUTER_ADVERT, IF_FROM_GUEST, DROP) },
        { .label = ADVERTISEMENT, LOAD_PAST(BPF_B, PAYLOAD + offsetof(struct ip6_hdr, ip6_dst)) },
        { IF(BPF_JEQ, 0xff, ACCEPT, IF_FROM_GUEST) },
        { .label = SOLICITATION, LOAD_PAST(BPF_W, PAYLOAD + offsetof(struct ip6_hdr, ip6_src)) },
        { IF(BPF_JEQ, 0, ACCEPT, IF_FROM_GUEST) },

        { .label = IF_FROM_GUEST, LOAD(BPF_W, SOURCE_MAC) },
        { IF(BPF_JEQ, mac_head, NEXT, DROP) },
        { LOAD(BPF_H, SOURCE_MAC + 4) },
        { IF(BPF_JEQ, mac_tail, ACCEPT, DROP) },

        { .label = ACCEPT, DO(BPF_RET, UINT32_MAX) },
        { .label = DROP, DO(BPF_RET, 0) },
    };
    return attach_steps(socket_fd, steps, G_N_ELEMENTS(steps));
}

bool filter_attach_for_answers(int socket_fd)
{
    const Step steps[] = {
        STEP_OVER_VLAN_TAGS,
        { .label = PROTOCOL, IF(BPF_JEQ, ETH_P_ARP, ARP, NEXT) },
        { IF(BPF_JEQ, ETH_P_IPV6, IPV6, NEXT) },
        { IF(BPF_JEQ, ETH_P_IP, NEXT, DROP) },

        /* Our echo request has no IP options, so neither has its answer. */
        { LOAD_PAST(BPF_B, PAYLOAD + offsetof(struct iphdr, protocol)) },
        { IF(BPF_JEQ, IPPROTO_ICMP, NEXT, DROP) },
        { LOAD_PAST(BPF_B, PAYLOAD + sizeof(struct iphdr)) },
        { IF(BPF_JEQ, ICMP_TIME_EXCEEDED, ACCEPT, NEXT) },
        { LOAD_PAST(BPF_W, PAYLOAD + sizeof(struct iphdr) + offsetof(struct icmphdr, un)) },
        { IF(BPF_JEQ, ECHO_MARK, ACCEPT, DROP) },

        { .label = ARP, LOAD_PAST(BPF_H, PAYLOAD + offsetof(struct arphdr, ar_op)) },
        { IF(BPF_JEQ, ARPOP_REPLY, ACCEPT, DROP) },

        { .label = IPV6, LOAD_PAST(BPF_B, PAYLOAD + offsetof(struct ip6_hdr, ip6_nxt)) },
        { IF(BPF_JEQ, IPPROTO_ICMPV6, NEXT, DROP) },
        { LOAD_PAST(BPF_B, ICMP_TYPE) },
        { IF(BPF_JEQ, ND_NEIGHBOR_ADVERT, ACCEPT, DROP) },

        { .label = ACCEPT, DO(BPF_RET, UINT32_MAX) },
        { .label = DROP, DO(BPF_RET, 0) },
    };
    return attach_steps(socket_fd, steps, G_N_ELEMENTS(steps));
}
