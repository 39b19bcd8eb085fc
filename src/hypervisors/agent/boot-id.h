/* Reading the random id that a Linux guest makes at each boot. A new id proves a reboot. */
#pragma once

#include "core/observation.h"
#include "hypervisors/agent/guest-files.h"

/* Returns the text of the id's file, or NULL if the guest has none, as on Windows. */
const char *guest_boot_id(GuestFiles *files);

/* Returns an observation of TOPIC_BOOT_ID. Fails with REASON_UNSUPPORTED if the guest has no id. */
Observation *boot_id_from_files(GuestFiles *files, GError **error);
