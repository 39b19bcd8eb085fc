/* Checks that a new DHCP reservation takes nothing away from another guest. */
#pragma once

#include "terraform/providers/libvirt/network/read.h"
#include "terraform/providers/libvirt/reservations/editor.h"

/* Makes room for an entry with the NIC's MAC, that address and *name, since libvirt allows each of
 * the three only once. A conflicting entry is removed if this project made it and no other domain
 * has its MAC. Any other entry with the MAC or the address is an error. If such an entry has only
 * the name, *name becomes NULL, and the new entry goes without one. */
bool conflicts_resolve_entries(const ReservationEditor *editor, const Subnet *subnet,
                               const char *address, const char **name, GError **error);

/* Fails if another guest has a lease on the address, since that guest would lose it at its next
 * renewal. */
bool conflicts_check_lease(const ReservationEditor *editor, const char *address, GError **error);
