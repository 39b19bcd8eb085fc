/* cloud-init's power_state module reboots the guest just after cloud-init has written that it has
 * finished. No status file announces that, so it is worked out from the configuration. */
#pragma once

#include "hypervisors/agent/guest-files.h"

#include <stdbool.h>

/* Whether the guest is about to go down. seen_for is how many seconds ago we first saw cloud-init
 * finished in this boot; it stands in for the guest's own record where that is missing. */
bool power_change_is_due(GuestFiles *files, double seen_for);
