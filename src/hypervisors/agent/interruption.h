/* Recognising a run of cloud-init that a shutdown ended halfway.
 *
 * From version 24.2, cloud-init writes its result.json even then, for example when it reboots after
 * a package upgrade, or when a script runs `reboot`. Such a result does not mean that the guest is
 * ready, since the next boot does the rest of the work. */
#pragma once

#include "hypervisors/agent/guest-files.h"
#include "util/json-input.h"

/* Whether the run was ended halfway. errors is the list of that name in its result.json. */
bool cloud_init_was_interrupted(GuestFiles *files, json_object *errors);
