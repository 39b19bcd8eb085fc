/* Frames for tests, written byte by byte from the RFCs, with none of the parser's structures. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define GUEST "52:54:00:2e:06:6f"
#define STRANGER "52:54:00:2e:06:70"

enum {
    TRANSACTION = 0x12345678
};

typedef enum {
    ARP_REQUEST,
    ARP_REPLY,
    DHCP,
    NDP,
    TCP,
} FrameKind;

typedef struct {
    FrameKind kind;
    const char *sender; /* the source MAC */
    int tags;           /* VLAN tags */

    const char *source; /* ARP's sender, DHCP's ciaddr, IPv6's source; unset is all zero */
    const char *target; /* ARP's and NDP's target, DHCP's yiaddr */
    const char *about;  /* ARP's sender MAC, DHCP's chaddr; by default GUEST */

    int type;              /* DHCP's message type; ICMPv6's type */
    const char *requested; /* DHCP's option 50 */
    bool overloaded;       /* DHCP's options are in the file field */
    bool ip_options;
    bool fragment;
    bool routed;  /* an IPv6 hop limit of 254 */
    bool unicast; /* to the guest alone */
} FrameSpec;

GByteArray *frame_build(const FrameSpec *spec);
