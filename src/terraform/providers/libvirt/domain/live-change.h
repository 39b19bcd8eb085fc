/* What an edit means for a guest that runs: nothing, devices to plug, or a restart. */
#pragma once

#include "terraform/plugin/call.h"
#include "terraform/providers/libvirt/domain/change.h"
#include "util/xml.h"

/* Adds to change->pending what the guest lacks of the edit from one <domain> to the other. */
void live_change_add(const TfCall *call, DomainChange *change, const xmlNode *before,
                     const xmlNode *after);

/* Whether a NIC that the resource waits for is to be plugged in. */
bool live_change_plugs_awaited_nic(const DomainChange *change);
/* Whether the guest has to let go of a device. */
bool live_change_unplugs(const DomainChange *change);
