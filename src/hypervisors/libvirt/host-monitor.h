/* Signs, on this host, that a lease or a neighbour entry has appeared, for which libvirt has no
 * event. They only hasten a look: where one cannot be had, polling finds the same a little later.
 */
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

/* Each does nothing once it has succeeded. */
void libvirt_host_monitor_follow_leases(HostMonitor *monitor);
void libvirt_host_monitor_follow_neighbours(HostMonitor *monitor);
