/* Reading the public host keys of a guest's SSH server. */
#pragma once

#include "core/observation.h"
#include "hypervisors/agent/guest-files.h"

/* Returns an observation of TOPIC_HOST_KEYS, from the ECDSA, RSA and Ed25519 .pub files. Private
 * keys are never read. Fails with REASON_NO_HOST_KEYS if none of the files holds a key. */
Observation *host_keys_from_files(GuestFiles *files, GError **error);
