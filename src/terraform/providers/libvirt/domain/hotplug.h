/* Changing the disks and NICs of a guest while it runs. */
#pragma once

#include "hypervisors/libvirt/connect/open.h"
#include "terraform/plugin/call.h"
#include "terraform/providers/libvirt/domain/pending.h"

/* Makes each pending device in the guest what the stored definition says, and takes it off the list
 * of pending changes. If the guest does not release a device, this succeeds with pending->restart
 * set. */
bool hotplug_apply(TfCall *call, virDomain *domain, PendingChanges *pending);
