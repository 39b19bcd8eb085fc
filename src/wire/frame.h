/* Parses one Ethernet frame, and tells what it says about the addresses of a guest's NIC. This does
 * no I/O and keeps no state. DAD is IPv6's duplicate address detection. */
#pragma once

#include "util/address.h"
#include "util/mac.h"

typedef enum {
    FROM_GUEST,
    TO_GUEST,
} FrameDirection;

typedef enum {
    /* In a frame from the guest: */
    FRAME_ADDRESS_USED,     /* it sends from the address, or announces it */
    FRAME_ADDRESS_ANSWERED, /* it answers for the address, which may be another machine's */
    FRAME_DAD_PROBE,        /* it asks whether anyone else has this IPv6 address */
    FRAME_DHCP_REQUEST,     /* it asks for the address, or for any if that is 0.0.0.0 */
    FRAME_DHCP_RELEASE,     /* it releases or declines the address */

    /* In a frame to the guest: */
    FRAME_DHCP_ACK,
    FRAME_DHCP_NAK,
    FRAME_DAD_CONFLICT, /* another machine has this IPv6 address, or wants it too */
} FrameEventKind;

enum {
    MAX_VLAN_TAGS = 2,
    VLAN_TAG_SIZE = 4,
};

/* A frame's VLAN tags, as the bytes that stand between its MACs and its EtherType. */
typedef struct {
    uint8_t bytes[MAX_VLAN_TAGS * VLAN_TAG_SIZE];
    uint8_t size;
} VlanTags;

typedef struct {
    FrameEventKind kind;
    Address address;
    uint32_t transaction; /* DHCP's transaction id */
    uint32_t lease_time;  /* of an ACK, in seconds; 0 if the lease is endless */
    bool is_firmware;     /* of a DHCP request: it is for booting from the network */
    VlanTags tags;
} FrameEvent;

/* Parses a frame, which may be any bytes at all. Returns false if it is malformed, or says nothing
 * about the NIC with that MAC. */
bool frame_read(const void *data, size_t size, const Mac *mac, FrameDirection direction,
                FrameEvent *event);
