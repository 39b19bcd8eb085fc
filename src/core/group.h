/* A group is the guest's interfaces that a condition treats as one. Usually they are all those that
 * have one NIC's MAC, such as eth0 and a VLAN or bridge on top of it. All the addresses that meet a
 * condition come from one group. */
#pragma once

#include "core/interface.h"

typedef struct {
    /* What is known of the NIC. */
    int index; /* NO_NIC if the interfaces belong to none */
    bool has_mac;
    Mac mac;
    bool link_down;
    Reach reach;
    bool counts;      /* The selectors "any" and "all" include this NIC. */
    GArray *declared; /* as in Nic, or NULL */
    GArray *forwards; /* as in Nic, or NULL */

    GPtrArray *interfaces; /* of GuestInterface */
    GPtrArray *candidates; /* of GuestAddress: those that a rule may take, the best first */
    bool has_usable;       /* It has a candidate, or an address that lacks only a gateway. */
} Group;

/* Makes a group of the interfaces, taking over that list, and ranks their addresses. What is known
 * of the NIC is copied from `like`. */
Group *group_new(const Group *like, GPtrArray *interfaces);
void group_free(void *data);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Group, group_free)

/* Tells whether the address is one of the group's candidates. */
bool group_has_address(const Group *group, const Address *wanted);
