/* The guest's default routes. */
#pragma once

#include "core/observation.h"
#include "hypervisors/agent/guest-files.h"
#include "util/json-input.h"

/* From the answer to guest-network-get-route. */
Observation *routes_from_reply(json_object *list, GError **error);

/* From Linux's tables, for agents before 9.1. */
Observation *routes_from_files(GuestFiles *files, GError **error);
