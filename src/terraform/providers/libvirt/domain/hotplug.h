/* Changing the disks and NICs of a guest while it runs. */
#pragma once

#include "hypervisors/libvirt/connect/open.h"
#include "terraform/plugin/call.h"
#include "terraform/providers/libvirt/domain/pending.h"

/* Makes the pending devices what the stored definition says, and takes them off the note. If the
 * guest does not let go of one, this succeeds with pending->restart set. */
bool hotplug_apply(TfCall *call, virDomain *domain, Pending *pending);
