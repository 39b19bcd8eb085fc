/* Foreseeing a reboot that cloud-init has been told to make.
 *
 * cloud-init's power_state module reboots the guest just after cloud-init has recorded that it has
 * finished. No status file announces that, so it is worked out from the configuration. */
#pragma once

#include "hypervisors/agent/guest-files.h"

#include <stdbool.h>

/* Whether the guest is about to reboot or power off. seen_for is how many seconds ago we first saw
 * that cloud-init had finished in this boot. It is used if the guest has no record of when the
 * module ran. */
bool power_change_is_due(GuestFiles *files, double seen_for);
