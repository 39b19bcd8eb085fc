/* From 24.2, cloud-init writes its result.json even when a shutdown ends it halfway, as happens
 * when it reboots for a package upgrade or a script runs "reboot". The next boot does the rest. */
#pragma once

#include "hypervisors/agent/guest-files.h"
#include "util/json-input.h"

/* Whether the result with this list of errors comes from a run that was ended halfway. */
bool cloud_init_was_interrupted(GuestFiles *files, json_object *errors);
