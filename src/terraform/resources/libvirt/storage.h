/* Finding, creating and deleting volumes, for every resource that is one or uses one. */
#pragma once

#include "terraform/resources/libvirt/host.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(virStoragePool, virStoragePoolFree)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(virStorageVol, virStorageVolFree)

#define VOLUME_NAME_ATTRIBUTE \
    { \
        "name", &tf_string, TF_REQUIRED | TF_REPLACES, \
            .doc = "The volume's name, which no other volume of the pool may have." \
    }
#define VOLUME_POOL_ATTRIBUTE \
    { \
        "pool", &tf_string, TF_OPTIONAL | TF_REPLACES, .default_text = "default", \
                                                       .doc = "The name of the storage pool." \
    }

/* These blame the attribute at path, which gives the name or key, if there is no such thing. The
 * pool has been started and refreshed. */
virStoragePool *storage_open_pool(TfCall *call, virConnect *connection, const char *path);
virStorageVol *storage_find_volume(TfCall *call, virConnect *connection, const char *key,
                                   const char *path);

/* Makes libvirt look at the pool's files again. */
bool storage_refresh(TfCall *call, virStoragePool *pool);

/* Fails if the pool has a volume of that name. */
bool storage_check_name(TfCall *call, virStoragePool *pool, const char *name);

/* A <volume> with the resource's name. */
xmlDoc *storage_definition(const TfCall *call, const char *format, int64_t capacity);

/* Creates the volume as the resource's stylesheet leaves it. From then on it is in the state. */
virStorageVol *storage_create(TfCall *call, virStoragePool *pool, xmlDoc *definition);

/* Takes that back. If it cannot, the volume stays in the state, tainted. */
void storage_abandon(TfCall *call, virStorageVol *volume);

/* The resource's own volume, whose name and pool it puts in the state. If that is gone, it says
 * so with tf_gone(), and gives NULL without failing. */
virStorageVol *storage_read(TfCall *call, virConnect *connection);

/* The delete handler of every resource that is a volume. */
bool storage_delete(TfCall *call, GError **error);

/* The volume key in an id of the form "KEY" or "KEY;UUID". */
char *storage_key_in(const char *id);
