/* Decides whether the addresses that vSphere holds for a VM may be older than the guest's.
 *
 * vSphere keeps a VM's last addresses while it is off or being customized, and they have no time
 * stamp. VMware Tools looks at the guest's network every 30 s, and reports only changes. So after a
 * reboot or a customization the addresses count as stale until Tools reports them anew, or until it
 * has run for 30 s without changing them. */
#pragma once

#include "hypervisors/vsphere/vm-record.h"

/* Applies the new values in an ObjectUpdate to the record, and sets its staleness by what changed.
 */
void vsphere_staleness_apply_changes(VsphereVmRecord *record, const xmlNode *update);

/* Starts or ends the time for which the addresses are stale. Call it after each update, and when
 * the record's stale_until has come. */
void vsphere_staleness_advance(VsphereVmRecord *record, int64_t now);

/* Tells whether a guest customization is pending, running, or too recent for its addresses to be
 * known. */
bool vsphere_customization_may_replace_addresses(const VsphereVmRecord *record);
bool vsphere_customization_has_failed(const VsphereVmRecord *record);
