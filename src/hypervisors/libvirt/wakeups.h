/* Signs, on this host, that a lease or a neighbour entry has appeared, for which libvirt has no
 * event. They only hasten a look: where one cannot be had, polling finds the same a little later.
 */
#pragma once

#include "hypervisors/libvirt/workers.h"
#include "wire/netlink.h"

typedef struct {
    void (*leases_changed)(const char *bridge, void *data);
    void (*neighbour_changed)(const Neighbour *neighbour, void *data);
    void *data;
} WakeupListener;

typedef struct Wakeups Wakeups;

Wakeups *wakeups_new(Loop *loop, Workers *workers, const WakeupListener *listener);
void wakeups_free(Wakeups *wakeups);

/* Each does nothing once it has succeeded. */
void wakeups_follow_leases(Wakeups *wakeups);
void wakeups_follow_neighbours(Wakeups *wakeups);
