/* The guest's network as the evidence shows it: the sources combined, the interfaces sorted to
 * their NICs, and for each address how far it got. */
#pragma once

#include "core/criteria.h"
#include "core/evidence.h"

/* In rising order: an address keeps the furthest that any condition took it. */
typedef enum {
    /* No rule could take it. */
    OUTCOME_NEVER_USABLE,
    OUTCOME_IGNORED,
    OUTCOME_NOT_VALID, /* its validity says why */
    OUTCOME_OUTRANKED,
    /* It is usable. */
    OUTCOME_NO_GATEWAY,
    OUTCOME_NOT_ON_A_NIC,
    OUTCOME_NOT_SELECTED,
    OUTCOME_LINK_DOWN,
    OUTCOME_BEHIND_USER_NAT,
    OUTCOME_REPEATED,
    OUTCOME_WRONG_FAMILY,
    OUTCOME_REJECTED,
    OUTCOME_NOT_DECLARED,
    OUTCOME_FITS,
} AddressOutcome;

enum {
    FIRST_USABLE_OUTCOME = OUTCOME_NO_GATEWAY,
    NO_NIC = -1,
    NO_RANK = -1
};

/* The library hands these two out as they are, hence their tags. */
typedef struct GuestipInterface GuestInterface;
typedef struct GuestipAddress GuestAddress;

struct GuestipAddress {
    Address address;
    AddressText text;
    AddressValidity validity;
    bool confirmed; /* the guest itself has shown it */
    bool leased;    /* a DHCP server has granted it to its interface's MAC */
    Topic source;
    const GuestInterface *interface;
    AddressOutcome outcome;
    int rank;
};

struct GuestipInterface {
    char *name; /* or NULL */
    bool has_mac;
    Mac mac;
    MacText mac_text;
    const GuestInterface *parent; /* of an alias; else NULL */
    int nic;
    GArray *addresses; /* of GuestAddress */
};

/* Interfaces that count together. */
typedef struct {
    int index; /* of the NIC, or NO_NIC */
    bool has_mac;
    Mac mac;
    bool link_down;
    Reach reach;
    bool counts;           /* for "any" and "all" */
    GArray *declared;      /* of Address, or NULL */
    GArray *forwards;      /* of PortForward, or NULL */
    GPtrArray *interfaces; /* of GuestInterface */
    GPtrArray *candidates; /* of GuestAddress: those that a rule may take, best first */
    bool has_usable;       /* also true of an address that lacks only a gateway */
} Group;

typedef struct {
    GPtrArray *interfaces; /* of GuestInterface */
    GPtrArray *nics;       /* of Group, by index */
    bool nics_are_listed;  /* by the hypervisor or the user, rather than inferred */
    bool has_hypervisor;   /* it is the hypervisor that lists them */
    GTree *by_mac;         /* Mac to a GPtrArray of GuestInterface */
} Guest;

Guest *guest_new(const Criteria *criteria, const Evidence *evidence);
void guest_free(Guest *guest);

/* Each gives a new group, or NULL if the guest reports no such interface. */
Group *guest_group_by_mac(const Guest *guest, const Mac *mac);
Group *guest_group_by_name(const Guest *guest, const char *name);
Group *guest_group_of_interface(const Guest *guest, GuestInterface *interface);
void group_free(void *data);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Group, group_free)

/* Whether a rule may take that address from the group. */
bool group_has_address(const Group *group, const Address *wanted);

/* NULL if there is no such NIC. */
const Group *guest_nic(const Guest *guest, int index);

/* What lies between this host and one of the guest's addresses. */
Reach guest_reach(const Guest *guest, const GuestAddress *address);

static inline GuestAddress *interface_address(const GuestInterface *interface, size_t index)
{
    return &g_array_index(interface->addresses, GuestAddress, index);
}

void address_advance(GuestAddress *address, AddressOutcome outcome);

/* The interface that an alias such as eth0:1 belongs to; any other is its own device. */
const GuestInterface *interface_device(const GuestInterface *interface);

/* NULL if it has none. Loopback and tunnels have a zero MAC, which joins them to nothing. */
const Mac *interface_device_mac(const GuestInterface *interface);
