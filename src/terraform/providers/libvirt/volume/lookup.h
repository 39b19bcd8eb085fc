/* Finding pools and volumes, for every resource that is one or uses one. */
#pragma once

#include "hypervisors/libvirt/connect/open.h"
#include "terraform/plugin/call.h"
#include "util/xml.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(virStoragePool, virStoragePoolFree)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(virStorageVol, virStorageVolFree)

/* Returns the pool that the state's attribute at `path` names, started and refreshed. */
virStoragePool *storage_open_pool(TfCall *call, virConnect *connection, const char *path);

/* Like storage_look_up(), but a missing volume is an error about the attribute at `path`. */
virStorageVol *storage_find_volume(TfCall *call, virConnect *connection, const char *key,
                                   const char *path);

/* Makes libvirt look at the pool's files again, and starts the pool if it is stopped. */
bool storage_refresh(TfCall *call, virStoragePool *pool);

/* Returns the pool's directory, also while the pool is stopped. It is "" for a pool that has
 * none. */
char *storage_pool_path(TfCall *call, virStoragePool *pool);

xmlDoc *storage_describe(TfCall *call, virStorageVol *volume);

/* Returns the volume key in an id of the form "KEY" or "KEY;UUID". */
char *storage_key_in(const char *id);

/* Returns the volume with that key, or NULL without a failure if no pool has it. If libvirt does
 * not know the key, the pools that may hold the volume are first started and refreshed. */
virStorageVol *storage_look_up(TfCall *call, virConnect *connection, const char *key);
