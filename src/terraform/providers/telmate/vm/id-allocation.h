/* Chooses the id of a new VM whose configuration gives none. */
#pragma once

#include "terraform/providers/telmate/api-context.h"

/* Gives the lowest free id, or a random one if the provider has random_vm_ids, or 0 on failure. No
 * other resource of this provider gets the same id, but another client may still take it. */
int64_t vm_id_allocate(ApiContext *context, GError **error);
