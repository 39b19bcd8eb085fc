/* Loading back ends on demand, so that nobody pays for, or needs, another system's libraries. */
#pragma once

#include "hypervisors/backend.h"

/* A module is never unloaded: threads that it left blocked may still run its code. */
const Backend *modules_load_backend(const char *name, GError **error);
