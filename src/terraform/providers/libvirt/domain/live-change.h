/* Works out what an edit means for a running guest: nothing, devices to plug in or out, or a
 * restart. */
#pragma once

#include "terraform/plugin/call.h"
#include "terraform/providers/libvirt/domain/change.h"
#include "util/xml.h"

/* Adds to change->pending the parts of an edit that the running guest lacks. `before` and `after`
 * are the <domain> elements that the old and the new configuration would define. */
void live_change_add(const TfCall *call, DomainChange *change, const xmlNode *before,
                     const xmlNode *after);

/* Whether a NIC that the resource waits for is to be plugged in. */
bool live_change_plugs_awaited_nic(const DomainChange *change);

/* Whether the guest has to release a disk or a NIC. */
bool live_change_unplugs(const DomainChange *change);
