/* Reading the guest's default routes. Each function returns an observation of TOPIC_ROUTES. */
#pragma once

#include "core/observation.h"
#include "hypervisors/agent/guest-files.h"
#include "util/json-input.h"

/* Reads the reply to guest-network-get-route, which agents have from QEMU 9.1. */
Observation *routes_from_reply(json_object *list, GError **error);

/* Reads Linux's tables in /proc/net, for when that command cannot be used. Fails with
 * REASON_UNSUPPORTED in other guests. */
Observation *routes_from_files(GuestFiles *files, GError **error);
