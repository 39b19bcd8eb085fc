/* One boot of a guest: when it began, and what was seen of its leases. libvirt has no call for the
 * start of a boot, so that is pieced together. Counted, and for any thread. */
#pragma once

#include "hypervisors/libvirt/activity.h"
#include "hypervisors/libvirt/domain-xml.h"
#include "hypervisors/libvirt/host.h"
#include "hypervisors/libvirt/staleness.h"

typedef struct LibvirtBoot LibvirtBoot;

/* witnessed: an event says that it begins just now. */
LibvirtBoot *libvirt_boot_new(bool witnessed);
LibvirtBoot *libvirt_boot_ref(LibvirtBoot *boot);
void libvirt_boot_unref(LibvirtBoot *boot);

/* These two block. */
BootEstimate libvirt_boot_estimate(LibvirtBoot *boot, virDomain *handle, const DomainDef *domain);
ActivitySample libvirt_boot_sample_activity(const LibvirtBoot *boot, virDomain *handle,
                                            const DomainDef *domain);

/* libvirt_lease_history_review() and libvirt_lease_history_mark_stale(), on this boot's history. */
void libvirt_boot_review_leases(LibvirtBoot *boot, const Mac *mac, GArray *leases);
void libvirt_boot_mark_lease_stale(LibvirtBoot *boot, const Lease *lease);

/* Blocks. When the guest's balloon driver last loaded, in seconds since the epoch; 0 if unknown. */
int64_t libvirt_read_balloon_time(virDomain *handle, const DomainDef *domain);

/* Blocks. Whether the NIC has certainly sent nothing since QEMU started. */
bool libvirt_nic_is_silent(virDomain *handle, const DomainNic *nic);
