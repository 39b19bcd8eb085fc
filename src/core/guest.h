/* The guest's network as the evidence shows it: which interfaces it has, and which NIC each belongs
 * to. A NIC is a network card as the hypervisor lists it, and an interface is what the guest's
 * system makes of one, or creates by itself. They are matched by their MACs. */
#pragma once

#include "core/criteria.h"
#include "core/evidence.h"
#include "core/group.h"

typedef struct {
    GPtrArray *interfaces; /* of GuestInterface */
    GPtrArray *nics;       /* of Group, by rising index */
    bool nics_are_listed;  /* The hypervisor or the user lists the NICs, so they are no guess. */
    bool has_hypervisor;   /* It is the hypervisor that lists them. */
    GTree *by_mac;         /* from a Mac to a GPtrArray of the GuestInterfaces that have it */
} Guest;

Guest *guest_new(const Criteria *criteria, const Evidence *evidence);
void guest_free(Guest *guest);

/* Each returns a new group, or NULL if the guest reports no such interface. A name includes its
 * aliases, so "eth0" also takes eth0:1. */
Group *guest_group_by_mac(const Guest *guest, const Mac *mac);
Group *guest_group_by_name(const Guest *guest, const char *name);
Group *guest_group_of_interface(const Guest *guest, GuestInterface *interface);

/* Returns the NIC with that index, or NULL if there is none. */
const Group *guest_nic(const Guest *guest, int index);

/* Tells what lies between this host and one of the guest's addresses, such as a NAT. */
Reach guest_reach(const Guest *guest, const GuestAddress *address);
