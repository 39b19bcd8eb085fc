/* The guest's network interfaces and their addresses, after the sources have been combined. Each
 * address also records why it was or was not reported, so that a message can explain it. */
#pragma once

#include "core/observation.h"

/* The first test that an address failed, in the order in which they are applied. If several
 * conditions examine an address, it keeps the latest test that it reached. */
typedef enum {
    /* No rule can take the address. */
    OUTCOME_NEVER_USABLE, /* It is loopback, multicast or the like. */
    OUTCOME_IGNORED,      /* The user asked to ignore it. */
    OUTCOME_NOT_VALID,    /* Its source doubts it, for the cause in GuestAddress.validity. */
    OUTCOME_OUTRANKED,    /* A more reliable source gives the NIC another address. */

    /* The address is usable. */
    OUTCOME_NO_GATEWAY,      /* The request demands a default route, and its interface has none. */
    OUTCOME_NOT_ON_A_NIC,    /* It is on an interface such as a container's bridge. */
    OUTCOME_NOT_SELECTED,    /* No condition selects its NIC. */
    OUTCOME_LINK_DOWN,       /* The hypervisor has set its NIC's link down. */
    OUTCOME_BEHIND_USER_NAT, /* Its NIC cannot be reached from outside, and another can. */
    OUTCOME_REPEATED,        /* Another interface of the same NIC has it too. */
    OUTCOME_WRONG_FAMILY,    /* No rule is for its family. */
    OUTCOME_REJECTED,        /* No rule of its family accepts it. */
    OUTCOME_NOT_DECLARED,    /* The hypervisor's settings give the NIC another address. */
    OUTCOME_FITS,            /* It meets a rule. */
} AddressOutcome;

enum {
    FIRST_USABLE_OUTCOME = OUTCOME_NO_GATEWAY,
    NO_NIC = -1,
    NO_RANK = -1
};

/* These are the opaque GuestipInterface and GuestipAddress of guestip.h. */
typedef struct GuestipInterface GuestInterface;
typedef struct GuestipAddress GuestAddress;

struct GuestipAddress {
    Address address;
    AddressText text;
    AddressValidity validity;
    bool confirmed; /* The guest itself has shown that it holds the address. */
    bool leased;    /* A DHCP server has granted it to its interface's MAC. */
    Topic source;
    const GuestInterface *interface;
    AddressOutcome outcome;
    int rank; /* among the addresses of its NIC, where 0 is the best; or NO_RANK */
};

struct GuestipInterface {
    char *name; /* NULL if the source knows no names */
    bool has_mac;
    Mac mac;
    MacText mac_text;
    const GuestInterface *parent; /* eth0 for the alias eth0:1, and otherwise NULL */
    int nic;                      /* the index of the NIC that has its MAC, or NO_NIC */
    GArray *addresses;            /* of GuestAddress */
};

static inline GuestAddress *interface_address(const GuestInterface *interface, size_t index)
{
    return &g_array_index(interface->addresses, GuestAddress, index);
}

/* Returns the parent of an alias such as eth0:1, and any other interface itself. */
const GuestInterface *interface_device(const GuestInterface *interface);

/* Returns the MAC of that device, or NULL if it has none. Loopback and tunnels report a MAC of
 * zeros, which counts as none so that they are not taken for one NIC. */
const Mac *interface_device_mac(const GuestInterface *interface);

/* Records that the address has reached this test, unless it has reached a later one already. */
void address_advance(GuestAddress *address, AddressOutcome outcome);

/* Tells whether the address has passed the tests that do not depend on a condition. */
bool address_is_candidate(const GuestAddress *address);
