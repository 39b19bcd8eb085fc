/* The id that a Linux guest makes anew at each boot. */
#pragma once

#include "core/observation.h"
#include "hypervisors/agent/guest-files.h"

/* NULL if the guest has none. */
const char *guest_boot_id(GuestFiles *files);

/* Fails with REASON_UNSUPPORTED if the guest has none. */
Observation *boot_id_from_files(GuestFiles *files, GError **error);
