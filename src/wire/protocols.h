/* The parsers for single protocols, which only the files of this folder use. */
#pragma once

#include "wire/bytes.h"
#include "wire/frame.h"

#include <netinet/ip.h>
#include <netinet/ip6.h>

enum {
    ON_LINK_HOP_LIMIT = 255, /* an IPv6 packet with any less has crossed a router */
    ECHO_MARK = 0x67756970,  /* the identifier and sequence number of our echo requests */
    DHCP_SERVER_PORT = 67,
    DHCP_CLIENT_PORT = 68,
    DHCP_CLIENT_MAC_OFFSET = 28,
};

typedef struct {
    Mac source;
    VlanTags tags;
    uint16_t type;
} EthernetHeader;

/* Each of these reads one header, and leaves what follows it in *frame, *packet or *message. They
 * return false for a fragment, and for another protocol than the one that is asked for. */
bool ethernet_read_header(Bytes *frame, EthernetHeader *header);
bool ipv4_read_header(Bytes *packet, int protocol, struct iphdr *ip);
bool ndp_read_header(Bytes ipv6_packet, struct ip6_hdr *ip, Bytes *message);

/* These do frame_read()'s work for one protocol. Each is given what follows the Ethernet header. */
bool arp_read(Bytes packet, const Mac *mac, FrameDirection direction, FrameEvent *event);
bool dhcp_read(Bytes ipv4_packet, const Mac *mac, FrameDirection direction, FrameEvent *event);
bool ndp_read(Bytes ipv6_packet, FrameDirection direction, FrameEvent *event);
