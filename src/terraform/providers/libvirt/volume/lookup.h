/* Finding pools and volumes, for every resource that is one or uses one. */
#pragma once

#include "hypervisors/libvirt/connect/open.h"
#include "terraform/plugin/call.h"
#include "util/xml.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(virStoragePool, virStoragePoolFree)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(virStorageVol, virStorageVolFree)

/* These blame the attribute at path, which gives the name or key, if there is no such thing. The
 * pool has been started and refreshed. */
virStoragePool *storage_open_pool(TfCall *call, virConnect *connection, const char *path);
virStorageVol *storage_find_volume(TfCall *call, virConnect *connection, const char *key,
                                   const char *path);

/* Makes libvirt look at the pool's files again, and starts the pool if it is stopped. */
bool storage_refresh(TfCall *call, virStoragePool *pool);

/* The pool's directory, also while it is stopped. It is "" for a pool that has none. */
char *storage_pool_path(TfCall *call, virStoragePool *pool);

xmlDoc *storage_describe(TfCall *call, virStorageVol *volume);

/* The volume key in an id of the form "KEY" or "KEY;UUID". */
char *storage_key_in(const char *id);

/* The volume with that key, once its pool has been started and refreshed. It gives NULL without a
 * failure only if no pool has such a volume. */
virStorageVol *storage_look_up(TfCall *call, virConnect *connection, const char *key);
