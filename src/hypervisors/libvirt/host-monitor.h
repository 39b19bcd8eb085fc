/* Watches this host for new DHCP leases and neighbour entries, for which libvirt has no events. A
 * notification only brings the next look forward. Where none can be had, polling finds the same
 * change a little later. */
#pragma once

#include "loop/workers.h"
#include "wire/netlink.h"

typedef struct {
    void (*leases_changed)(const char *bridge, void *data);
    void (*neighbour_changed)(const Neighbour *neighbour, void *data);
    void *data;
} HostMonitorListener;

typedef struct HostMonitor HostMonitor;

HostMonitor *libvirt_host_monitor_new(Loop *loop, Workers *workers,
                                      const HostMonitorListener *listener);
void libvirt_host_monitor_free(HostMonitor *monitor);

/* Starts to watch libvirt's lease files, unless that is being done already. */
void libvirt_host_monitor_follow_leases(HostMonitor *monitor);

/* Gives this host's neighbour table as an array of Neighbour, and starts to watch it. All VMs share
 * one copy, which is valid until the loop next runs. That copy gains a new entry at once, but can
 * keep a deleted one for a second, and can have an entry twice. Fails with a PASSING_ERROR. */
const GArray *libvirt_host_monitor_neighbours(HostMonitor *monitor, GError **error);
