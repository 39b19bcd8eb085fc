/* Judges whether a DHCP lease belongs to the guest's present boot, for use when the guest cannot be
 * asked. libvirt keeps a lease after the guest reboots, and even after the VM is deleted, so a new
 * VM with an old MAC has a lease before it has ever run.
 *
 * A lease of this boot shows only that the address was granted. The guest may take it a moment
 * later, so such a lease is never more than presumed. */
#pragma once

#include "core/observation.h"

/* When the guest booted, as far as can be told. Times are microseconds since the epoch. */
typedef struct {
    int64_t start;  /* 0 if nothing tells */
    bool continued; /* the guest may have been restored or migrated since, with its leases */
    int64_t now;
} BootEstimate;

typedef struct {
    Mac mac;
    Address address;
    int64_t expiry;     /* seconds since the epoch; 0 is never */
    int64_t lease_time; /* seconds; 0 if unknown */

    AddressValidity validity;
    bool certain; /* the LeaseHistory has set the validity, so the age is not needed */
} Lease;

/* Judges a lease by its age. It is presumed if it was granted or renewed in this boot, stale if
 * before, and undated if that cannot be told. nic_is_silent says that the NIC has sent no frame
 * since QEMU started. */
AddressValidity libvirt_lease_classify(const Lease *lease, const BootEstimate *boot,
                                       bool nic_is_silent);

/* Sorts one NIC's leases by validity, and then by latest expiry. Only the first of each address
 * family keeps a validity that counts; later ones become superseded. */
void libvirt_leases_keep_newest(GArray *leases);

/* The leases that were seen during one boot. */
typedef struct LeaseHistory LeaseHistory;

LeaseHistory *libvirt_lease_history_new(void);
void libvirt_lease_history_free(LeaseHistory *history);

/* Records all of a NIC's leases, and sets the validity of those that need no clock. A lease that is
 * new or renewed since the NIC's last review belongs to this boot. At the first review all are
 * stale if just_booted, since the guest has had no time to ask for one. */
void libvirt_lease_history_review(LeaseHistory *history, const Mac *mac, GArray *leases,
                                  bool just_booted);

/* Remembers that a reviewed lease is stale, until it is renewed. */
void libvirt_lease_history_mark_stale(LeaseHistory *history, const Lease *lease);
