/* The few edits for which a domain is replaced. */
#pragma once

#include "terraform/plugin/call.h"
#include "terraform/providers/libvirt/domain/change.h"

/* Plans no change of `coreos_ignition` where it stands for the same file as before. */
void replacement_keep_ignition(TfCall *call, const DomainChange *change);

/* Asks for a replacement if the name, the architecture, the Ignition file or the system disk is new
 * both to the state and to the domain itself. Returns whether it did. */
bool replacement_plan(TfCall *call, const DomainChange *change);
