/* What is known of one boot of a guest: when it began, and which leases were seen during it.
 *
 * libvirt has no call that tells when a guest booted. So the time comes from the boot's event if we
 * received that, and otherwise from the guest's balloon driver, which reports to QEMU as it loads.
 * Between a reset and that report, a boot whose event we missed looks like the boot before it.
 *
 * A LibvirtBoot is reference-counted, and any thread may use it. */
#pragma once

#include "hypervisors/libvirt/activity.h"
#include "hypervisors/libvirt/domain-xml.h"
#include "hypervisors/libvirt/host.h"
#include "hypervisors/libvirt/staleness.h"

typedef struct LibvirtBoot LibvirtBoot;

/* Pass true if an event says that the boot is beginning at this moment. */
LibvirtBoot *libvirt_boot_new(bool begins_now);
LibvirtBoot *libvirt_boot_ref(LibvirtBoot *boot);
void libvirt_boot_unref(LibvirtBoot *boot);

/* Estimates when the boot began. This may call libvirt, and so may block. */
BootEstimate libvirt_boot_estimate(LibvirtBoot *boot, virDomain *handle, const DomainDef *domain);

/* Reads how many frames the guest has received, and when it booted. This blocks. */
ActivitySample libvirt_boot_sample_activity(const LibvirtBoot *boot, virDomain *handle,
                                            const DomainDef *domain);

/* These apply libvirt_lease_history_review() and libvirt_lease_history_mark_stale() to the leases
 * of this boot, under a lock. */
void libvirt_boot_review_leases(LibvirtBoot *boot, const Mac *mac, GArray *leases);
void libvirt_boot_mark_lease_stale(LibvirtBoot *boot, const Lease *lease);

/* Reads when the guest's balloon driver last loaded, in seconds since the epoch, or gives 0 if that
 * is unknown. This blocks. */
int64_t libvirt_read_balloon_time(virDomain *handle, const DomainDef *domain);

/* Whether it is certain that the NIC has sent no frame since QEMU started. This blocks. */
bool libvirt_nic_is_silent(virDomain *handle, const DomainNic *nic);
