/* The readers behind frame_read(), each given what follows the header that names its protocol. */
#pragma once

#include "wire/bytes.h"
#include "wire/frame.h"

#include <netinet/ip.h>
#include <netinet/ip6.h>

enum {
    ON_LINK_HOP_LIMIT = 255, /* any less, and an IPv6 packet has crossed a router */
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

/* These three leave what follows the header. A fragment, or another protocol, gives false. */
bool ethernet_read_header(Bytes *frame, EthernetHeader *header);
bool ipv4_read_header(Bytes *packet, int protocol, struct iphdr *ip);
bool ndp_read_header(Bytes ipv6_packet, struct ip6_hdr *ip, Bytes *message);

bool arp_read(Bytes packet, const Mac *mac, FrameDirection direction, FrameEvent *event);
bool dhcp_read(Bytes ipv4_packet, const Mac *mac, FrameDirection direction, FrameEvent *event);
bool ndp_read(Bytes ipv6_packet, FrameDirection direction, FrameEvent *event);
