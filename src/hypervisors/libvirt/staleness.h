/* Whether a lease belongs to the guest's present boot, for when the guest cannot be asked. A lease
 * outlives reboots, and even the VM, so a new VM with an old MAC has one before it has run. */
#pragma once

#include "core/observation.h"

/* Times are microseconds since the epoch, on the hypervisor's clock. */
typedef struct {
    int64_t start;  /* the boot began no earlier, unless it is continued; 0 if nothing tells */
    bool continued; /* the guest may have been restored or migrated since it booted */
    int64_t now;
} BootEstimate;

typedef struct {
    Mac mac;
    Address address;
    int64_t expiry;     /* seconds since the epoch; 0 is never */
    int64_t lease_time; /* seconds; 0 if unknown */

    AddressValidity validity;
    bool certain; /* the validity is known from what we watched, and needs no clock */
} Lease;

/* nic_is_silent: the NIC has not sent one frame since QEMU started. */
AddressValidity libvirt_lease_classify(const Lease *lease, const BootEstimate *boot,
                                       bool nic_is_silent);

/* Sorts one NIC's leases, the newest first. Of those that count, it leaves the newest of each
 * family, and supersedes the others. */
void libvirt_leases_keep_newest(GArray *leases);

/* The leases that were seen during one boot. */
typedef struct LeaseHistory LeaseHistory;

LeaseHistory *libvirt_lease_history_new(void);
void libvirt_lease_history_free(LeaseHistory *history);

/* Takes note of all of a NIC's leases, and settles those that it can. One that is new or renewed
 * since the NIC's last review is of this boot. At its first, they are stale if the guest has only
 * just begun to boot. */
void libvirt_lease_history_review(LeaseHistory *history, const Mac *mac, GArray *leases,
                                  bool just_booted);

/* Remembers that a reviewed lease is stale, until it is renewed. */
void libvirt_lease_history_mark_stale(LeaseHistory *history, const Lease *lease);
