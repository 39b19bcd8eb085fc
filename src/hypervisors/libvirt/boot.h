/* One boot of a guest: when it began, and what was seen of its leases. libvirt has no call for the
 * start of a boot, so that is pieced together. Counted, and for any thread. */
#pragma once

#include "hypervisors/libvirt/domain-xml.h"
#include "hypervisors/libvirt/host.h"
#include "hypervisors/libvirt/liveness.h"
#include "hypervisors/libvirt/staleness.h"

typedef struct Boot Boot;

/* witnessed: an event says that it begins just now. */
Boot *boot_new(bool witnessed);
Boot *boot_ref(Boot *boot);
void boot_unref(Boot *boot);

/* These two block. */
BootClues boot_clues(Boot *boot, virDomain *handle, const Domain *domain);
LivenessSample boot_sample_liveness(const Boot *boot, virDomain *handle, const Domain *domain);

/* lease_history_review() and lease_history_mark_stale(), on this boot's history. */
void boot_review_leases(Boot *boot, const Mac *mac, GArray *leases);
void boot_mark_lease_stale(Boot *boot, const Lease *lease);

/* Blocks. When the guest's balloon driver last loaded, in seconds since the epoch; 0 if unknown. */
int64_t read_balloon_stamp(virDomain *handle, const Domain *domain);

/* Blocks. Whether the NIC has certainly sent nothing since QEMU started. */
bool nic_is_silent(virDomain *handle, const DomainNic *nic);
