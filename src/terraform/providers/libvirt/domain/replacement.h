/* Decides whether an edit replaces a domain. Few edits do, and nothing that happens on the host
 * does. */
#pragma once

#include "terraform/plugin/call.h"
#include "terraform/providers/libvirt/domain/change.h"

/* Plans no change of `coreos_ignition`, and so no replacement, if the new id stands for the same
 * file as the old one. */
void replacement_keep_ignition(TfCall *call, const DomainChange *change);

/* Asks for a replacement if the name, the architecture or the system disk is new both to the state
 * and to the domain itself. Returns whether the domain is replaced, which a new Ignition file
 * causes too. */
bool replacement_plan(TfCall *call, const DomainChange *change);

/* For the plan of a new domain. Terraform does not tell a provider about `-replace` or a taint: it
 * just plans a new domain while the old one still exists. If the domain of that name has moved one
 * of the configured disks to another file, whose data the new domain would lack, this makes the
 * apply fail before anything is deleted. */
bool replacement_check_new_domain(TfCall *call);
