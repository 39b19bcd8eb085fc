/* What one Ethernet frame says about a NIC's addresses. No I/O, and no state. */
#pragma once

#include "util/address.h"
#include "util/mac.h"

typedef enum {
    FROM_GUEST,
    TO_GUEST,
} FrameDirection;

typedef enum {
    /* From the guest */
    FRAME_ADDRESS_USED,     /* it speaks from the address, or announces it */
    FRAME_ADDRESS_ANSWERED, /* it answers for the address, which may be another interface's */
    FRAME_DAD_PROBE,        /* it asks whether anyone else has this IPv6 address */
    FRAME_DHCP_REQUEST,     /* it asks a DHCP server, for the address unless that is 0.0.0.0 */
    FRAME_DHCP_RELEASE,     /* it declines or releases the address */

    /* To the guest */
    FRAME_DHCP_ACK,
    FRAME_DHCP_NAK,
    FRAME_DAD_CONFLICT, /* someone else has this IPv6 address, or wants it too */
} FrameEventKind;

enum {
    MAX_VLAN_TAGS = 2,
    VLAN_TAG_SIZE = 4,
};

/* As they stand in a frame, between its MACs and its type. */
typedef struct {
    uint8_t bytes[MAX_VLAN_TAGS * VLAN_TAG_SIZE];
    uint8_t size;
} VlanTags;

typedef struct {
    FrameEventKind kind;
    Address address;
    uint32_t transaction; /* DHCP's */
    uint32_t lease_time;  /* of a grant, in seconds; 0 if it does not end */
    bool is_firmware;     /* of a request: it is for booting from the network */
    VlanTags tags;
} FrameEvent;

/* Takes any bytes. False for a frame that is malformed, or says nothing about the NIC with mac. */
bool frame_read(const void *data, size_t size, const Mac *mac, FrameDirection direction,
                FrameEvent *event);
