/* The public keys of a guest's SSH server. */
#pragma once

#include "core/observation.h"
#include "hypervisors/agent/guest-files.h"

/* Reads only the public files. Fails with REASON_NO_HOST_KEYS if none of them holds a key. */
Observation *host_keys_from_files(GuestFiles *files, GError **error);
